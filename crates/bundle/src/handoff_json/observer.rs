//! What a `handoff.json` needs beyond the brief, gathered as the events go by. Every list has a limit.

use std::collections::BTreeSet;

use baton_agents::Agent;
use baton_session::text::{fingerprint, one_line};
use baton_session::{
    Action, Body, CheckStatus, CommandRun, Event, NoticeKind, Outcome, Plan, PlanChange, PlanStatus,
    ToolCall, programs,
};
use jiff::Timestamp;

use super::failures::{Cause, Failures, failed, last_words};
use super::latest::Latest;
use super::line;
use super::needs::{MAX_NAME, MAX_NAMES, Needs};
use super::schema::Execution;

const MAX_PLAN: usize = 2_000;

/// Is shown each live event once, in order and already redacted.
#[derive(Debug, Default)]
pub struct Observer {
    /// The session's directory.
    cwd: Option<String>,
    plan: Plan,
    /// Plan items, each with the event that marked it done.
    pub(super) completed: Latest<(String, usize), 200>,
    /// Paths as recorded, each with its last change.
    pub(super) changes: Latest<(String, usize), 50>,
    /// The latest run of each test or build.
    pub(super) checks: Latest<CheckRun, 20>,
    pub(super) failures: Failures,
    programs: BTreeSet<String>,
    /// Each with the agent that must have made the call, if the naming is not distinctive.
    mcp_servers: BTreeSet<(String, Option<&'static str>)>,
    pub(super) has_more_needs: bool,
    pub(super) last_call: Execution,
    pub(super) last_request: Option<usize>,
    pub(super) last_plan_change: Option<usize>,
    /// The last event behind which files may have changed.
    pub(super) last_disturbance: Option<usize>,
}

#[derive(Debug)]
pub(super) struct CheckRun {
    pub event: usize,
    pub command: String,
    pub ran: CommandRun,
}

impl Observer {
    pub fn new(cwd: Option<&str>) -> Self {
        Self { cwd: cwd.map(str::to_owned), ..Self::default() }
    }

    /// `position` counts from 1, as `baton show --events` does.
    pub fn see(&mut self, position: usize, event: &Event) {
        match &event.body {
            Body::Prompt(_) => self.last_request = Some(position),
            Body::Reply { .. } => self.failures.resolve(position, |cause| *cause == Cause::Model),
            Body::Tool(call) => self.call(position, event.at, call),
            Body::Notice { notice, content } => match notice {
                NoticeKind::Task | NoticeKind::Quoted => self.last_request = Some(position),
                NoticeKind::RateLimited | NoticeKind::Error => {
                    self.failures.fail(position, event.at, line(&content.text), Cause::Model);
                }
                NoticeKind::Shell => self.last_disturbance = Some(position),
                NoticeKind::Handoff => {
                    // The calls so far were another agent's.
                    self.mcp_servers.retain(|(_, caller)| caller.is_none());
                    self.last_disturbance = Some(position);
                }
                NoticeKind::Message
                | NoticeKind::Attachment
                | NoticeKind::Summary
                | NoticeKind::Trust
                | NoticeKind::Peer
                | NoticeKind::Interrupted
                | NoticeKind::Info => {}
            },
            Body::Reasoning { .. } | Body::Compaction { .. } => {}
        }
    }

    /// What the calls so far have used, in a session of `agent`.
    pub fn needs(&self, agent: Option<&str>) -> Needs {
        let used = self.mcp_servers.iter().filter(|(_, caller)| caller.is_none() || *caller == agent);
        let servers: BTreeSet<&String> = used.map(|(server, _)| server).collect();
        Needs {
            programs: self.programs.iter().cloned().collect(),
            mcp_servers: servers.into_iter().cloned().collect(),
        }
    }

    fn call(&mut self, position: usize, at: Option<Timestamp>, call: &ToolCall) {
        self.failures.resolve(position, |cause| *cause == Cause::Model);
        let result = call.result.as_ref();
        let (outcome, exit_code) =
            (result.map(|result| result.outcome), result.and_then(|result| result.exit_code));
        let output = result.map_or("", |result| &result.content.text);
        let subject = call.subject();
        let operation = line(&format!("{}: {}", line(&call.name), line(&subject)));
        let said = |what: &str| format!("{what}{}", last_words(output));

        if call.leaves_untested_work(self.cwd.as_deref()) {
            self.last_disturbance = Some(position);
        }
        let is_script = matches!(call.action, Action::Shell { .. });
        if result.is_some_and(|result| result.confirms_edit(is_script)) {
            for path in call.action.edited_files().iter().map(|path| line(path)) {
                self.changes.items.retain(|(known, _)| *known != path);
                self.changes.push((path, position));
            }
        }
        if let Action::Shell { command, .. } = &call.action {
            if outcome != Some(Outcome::Interrupted) {
                self.note_programs(command, output);
            }
            if let Some(ran) = CommandRun::of(call) {
                let command = line(command);
                if ran.status == CheckStatus::Failed {
                    self.failures.fail(
                        position,
                        at,
                        said(&failed(&command, exit_code)),
                        Cause::Command(ran.clone()),
                    );
                }
                self.note_run(position, command, ran);
            }
        } else {
            let cause = Cause::Tool(fingerprint(&(&call.name, &subject)));
            match outcome {
                Some(Outcome::Failed) => {
                    self.failures.fail(position, at, said(&failed(&operation, None)), cause)
                }
                Some(Outcome::Ok) => self.failures.resolve(position, |earlier| *earlier == cause),
                Some(Outcome::Interrupted | Outcome::Running | Outcome::Unrecorded) | None => {}
            }
            self.note_effects(position, call, outcome);
        }
        let result = outcome.map(|outcome| match outcome {
            Outcome::Ok => "ok",
            Outcome::Failed => "failed",
            Outcome::Interrupted => "interrupted",
            Outcome::Running => "running",
            Outcome::Unrecorded => "unknown",
        });
        self.last_call =
            Execution { last_operation: Some(operation), result, exit_code, changed_files: Vec::new() };
    }

    fn note_effects(&mut self, position: usize, call: &ToolCall, outcome: Option<Outcome>) {
        match &call.action {
            Action::Subagent { .. } => self.last_disturbance = Some(position),
            Action::Plan { change } if outcome != Some(Outcome::Failed) => {
                self.note_plan(position, change, call)
            }
            Action::Other => {
                for (name, caller) in Agent::mcp_servers(call) {
                    let server = (one_line(&line(name), MAX_NAME), caller.map(Agent::name));
                    if self.mcp_servers.len() < MAX_NAMES {
                        self.mcp_servers.insert(server);
                    } else {
                        self.has_more_needs |= !self.mcp_servers.contains(&server);
                    }
                }
            }
            _ => {}
        }
    }

    fn note_plan(&mut self, position: usize, change: &PlanChange, call: &ToolCall) {
        self.last_plan_change = Some(position);
        let change = match change {
            PlanChange::Add { .. } if self.plan.size() >= MAX_PLAN => return,
            PlanChange::Add { text } => PlanChange::Add { text: line(text) },
            PlanChange::Update { id, text, status } => {
                PlanChange::Update { id: id.clone(), text: text.as_deref().map(line), status: *status }
            }
            whole @ PlanChange::Set { .. } => whole.clone(),
        };
        // An item stays done when a later plan no longer lists it, but not when it is opened again.
        for item in self.plan.apply(change, call.result.as_ref()) {
            let text = line(&item.text);
            if item.status != PlanStatus::Completed {
                self.completed.items.retain(|(done, _)| *done != text);
            } else if self.completed.items.iter().all(|(done, _)| *done != text) {
                self.completed.push((text, position));
            }
        }
    }

    /// A program that the shell did not find is not one that the work had.
    fn note_programs(&mut self, command: &str, output: &str) {
        for name in
            programs(&baton_session::as_posix(command)).into_iter().filter(|name| name.len() <= MAX_NAME)
        {
            let absent = || {
                [
                    format!(" {name}: command not found"),
                    format!(" {name}: not found"),
                    format!("not found: {name}"),
                ]
            };
            if self.programs.contains(&name) || absent().iter().any(|sign| output.contains(sign)) {
                continue;
            }
            if self.programs.len() < MAX_NAMES {
                self.programs.insert(name);
            } else {
                self.has_more_needs = true;
            }
        }
    }

    fn note_run(&mut self, event: usize, command: String, ran: CommandRun) {
        let is_repeated = |cause: &Cause| matches!(cause, Cause::Command(earlier) if ran.repeats(earlier));
        match ran.status {
            CheckStatus::Passed => self.failures.resolve(event, is_repeated),
            CheckStatus::Unknown => {
                self.failures
                    .items
                    .iter_mut()
                    .for_each(|failure| failure.is_in_doubt |= is_repeated(&failure.cause));
            }
            CheckStatus::Failed | CheckStatus::Interrupted => {}
        }
        if ran.is_check() {
            self.checks.items.retain(|earlier| !ran.repeats(&earlier.ran));
            self.checks.push(CheckRun { event, command, ran });
        }
    }
}
