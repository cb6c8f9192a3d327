//! What an agent says to a hook, and what it takes as an answer. The agents that have hooks
//! mostly agree on both shapes, and baton's plugins use the same.

use std::path::PathBuf;

use baton_state::Env;
use serde_json::json;

use super::{Admission, Process, Running};
use crate::Agent;
use crate::read::json::with_parsed;

/// Claude Code and Codex cut a hook's context at about 10,000 bytes. The longest message fits.
const MAX_CONTEXT: usize = 9_000;
const FROM_PLUGINS: &[HookSpec] = &[
    HookSpec::on("TurnStart", HookPhase::TurnStart),
    HookSpec::on("ToolEnd", HookPhase::WithinTurn),
    HookSpec::on("Asking", HookPhase::Asking),
    HookSpec::on("Milestone", HookPhase::Milestone),
    HookSpec::on_error("StopFailure", "rate_limit", HookPhase::RateLimited),
    HookSpec::on("Retry", HookPhase::Retry),
];

/// One entry in an agent's settings, which runs `baton hook`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HookSpec {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    phase: HookPhase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookPhase {
    Opened,
    TurnStart,
    /// A tool has run, so the model is about to be asked again in any case.
    WithinTurn,
    /// A subagent's tool has changed a file. That counts as its parent's edit.
    SubagentEdit,
    /// It asks its user whether a tool may run.
    Asking,
    /// The turn is over, and only the transcript says how it ended.
    TurnEnd,
    RateLimited,
    /// It has waited, and is about to try a request again.
    Retry,
    Closed,
    /// It ends, in an agent whose open sessions are known without that.
    Ending,
    /// It compacts, or a plugin says that it ends. This and the next are wanted only for builds into the store.
    Milestone,
    /// It may be about to compact, which its agent says before every request.
    MayCompact,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookCall {
    agent: Agent,
    event: &'static str,
    pub phase: HookPhase,
    pub session: String,
    pub cwd: Option<String>,
    pub prompt: Option<String>,
    pub transcript: Option<PathBuf>,
    /// The files that the tool has changed, as it names them.
    pub edited: Vec<String>,
    permission_mode: Option<String>,
}

impl HookSpec {
    pub(crate) fn is_for_builds(&self) -> bool {
        matches!(self.phase, HookPhase::Milestone | HookPhase::MayCompact)
    }

    pub(crate) const fn on(event: &'static str, phase: HookPhase) -> Self {
        Self { event, matcher: None, phase }
    }

    /// Only for a failure of this kind.
    pub(crate) const fn on_error(event: &'static str, error: &'static str, phase: HookPhase) -> Self {
        Self { event, matcher: Some(error), phase }
    }
}

impl Agent {
    /// The hooks that its settings need.
    pub(crate) fn hooks(self) -> &'static [HookSpec] {
        self.messenger().hooks()
    }

    /// `None` for most of a subagent's calls, for another agent that runs this one's hooks, for an event that is of no use, and
    /// for anything that is not a hook's input.
    pub fn read_hook(self, input: Vec<u8>) -> Option<HookCall> {
        let from_plugin = if self.messenger().plugin().is_empty() { &[] } else { FROM_PLUGINS };
        with_parsed(input, |input| {
            let spec = self.hooks().iter().chain(from_plugin).find(|spec| {
                spec.event == input.text("hook_event_name")
                    && spec.matcher.is_none_or(|error| error == input.text("error"))
            })?;
            let is_anothers = Self::ALL.iter().any(|agent| agent.0.reader.is_behind_hook(input));
            let action = self.messenger().action(input.text("tool_name"), input.get("tool_input"));
            let action = action.filter(|_| spec.phase == HookPhase::WithinTurn);
            let edited = action.map(|action| action.written_files()).unwrap_or_default();
            let is_subagents = !input.text("agent_id").is_empty();
            let is_wanted = (!is_subagents || !edited.is_empty()) && self.messenger().wants_hook(input);
            (is_wanted && !is_anothers).then_some(HookCall {
                agent: self,
                event: spec.event,
                phase: if is_subagents { HookPhase::SubagentEdit } else { spec.phase },
                edited,
                session: input.string("session_id")?,
                cwd: input.string("cwd"),
                prompt: (spec.phase == HookPhase::TurnStart).then(|| input.text("prompt").to_owned()),
                transcript: input.string("transcript_path").map(PathBuf::from),
                permission_mode: input.string("permission_mode"),
            })
        })?
    }
}

impl HookCall {
    /// The most bytes of context that reach the model whole.
    pub fn max_context(&self) -> usize {
        MAX_CONTEXT
    }

    /// As [`Agent::admission`], for the agent that runs this hook.
    pub fn admission(&self, env: &Env) -> Admission {
        let process = Process::first_non_shell(&Process::ancestors());
        let session =
            Running { id: self.session.clone(), cwd: self.cwd.clone(), process, ..Running::default() };
        self.agent.admission(env, &session, self.permission_mode.as_deref())
    }

    /// The text of the message that started this turn, if the agent's screen does not show it.
    pub fn folded(&self) -> Option<&str> {
        self.agent.messenger().folded(self.prompt.as_deref()?)
    }

    /// The output that shows `notice` to the user, and gives `context` to the model.
    pub fn answer(&self, notice: &str, mut context: String) -> String {
        self.agent.messenger().guard_context(&mut context);
        self.agent.messenger().hook_answer(self.event, notice, &context)
    }

    /// Whether the agent is about to go on by itself, with nobody having asked it to.
    pub fn is_automatic(&self) -> bool {
        self.phase == HookPhase::Retry
            || self.prompt.as_deref().is_some_and(|prompt| self.agent.messenger().is_continuation(prompt))
    }

    /// Whether the agent tells no hook of a usage limit, so that the next prompt is the first chance to help.
    pub fn may_follow_limit(&self) -> bool {
        let tells = |spec: &HookSpec| spec.phase == HookPhase::TurnEnd;
        self.phase == HookPhase::TurnStart
            && self.agent.messenger().plugin().is_empty()
            && !self.agent.hooks().iter().any(tells)
    }

    /// Stops the turn before any request, and shows `reason` to the user.
    pub fn block(&self, reason: &str) -> String {
        let output = json!({ "hookEventName": self.event, "suppressOriginalPrompt": true });
        json!({ "decision": "block", "reason": reason, "hookSpecificOutput": output }).to_string()
    }
}

pub(super) fn usual_answer(event: &str, notice: &str, context: &str) -> String {
    let mut answer = json!({ "systemMessage": notice });
    if !context.is_empty() {
        answer["hookSpecificOutput"] = json!({ "hookEventName": event, "additionalContext": context });
    }
    answer.to_string()
}
