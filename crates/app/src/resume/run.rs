//! Carrying a plan out, and the command that then starts the agent.

use std::path::Path;
use std::process::Command;

use baton_agents::{Agent, Source};
use baton_bundle::Verdict;
use baton_git::Applied;
use baton_handoff::{ResumeKind, Resumed, whereabouts};
use baton_inbox::ReceivedItems;
use baton_os::process::Process;
use baton_os::shell::Shell;
use schemars::JsonSchema;
use serde::Serialize;

use super::incoming::{IncomingSession, Readiness};
use super::plan::{ResumePlan, Work};
use super::request::ResumeRequest;
use crate::caller::Caller;
use crate::{App, AppError, Prompter};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ResumeReport {
    #[serde(flatten)]
    pub resumed: Resumed,
    /// Present if the session came as a file or from another host.
    #[serde(flatten)]
    pub incoming: Option<IncomingReport>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct IncomingReport {
    /// What checking the bundle showed. Null for an unsigned brief.
    pub bundle: Option<Verdict>,
    pub readiness: Readiness,
    /// Where the code was put. Null if none was applied.
    pub applied: Option<Applied>,
    /// The session came with commits or changes, and nobody asked to apply them.
    #[serde(skip)]
    pub has_unapplied_code: bool,
    /// The user's own branch, if their work from another machine had to go on a new one beside it.
    #[serde(skip)]
    pub branch_to_merge: Option<String>,
}

impl ResumeReport {
    /// The line for a shell, which starts with `cd` unless that shell is known to be in the right directory.
    /// `None` after a dry run that would have written a session.
    pub fn shell_command(&self, shell_dir: Option<&Path>) -> Option<String> {
        let Resumed { command, cwd, .. } = &self.resumed;
        let line =
            Some(Shell::USERS.join(command.iter().map(String::as_str))).filter(|line| !line.is_empty())?;
        match shell_dir == Some(Path::new(cwd)) {
            true => Some(line),
            false => Some(Shell::USERS.in_directory(cwd, &line)),
        }
    }
}

impl App {
    /// An unpacked bundle is gone by the time this returns, so the caller may become the agent.
    pub fn run_resume(&self, plan: ResumePlan, prompter: &dyn Prompter) -> Result<ResumeReport, AppError> {
        if let Some(sender) = plan.incoming().and_then(IncomingSession::sender).filter(|_| plan.will_ask()) {
            let code = if plan.applies_code { ", and apply its code" } else { "" };
            let question = format!("Continue this session from {sender} in {}{code}?", plan.target.label());
            if !prompter.confirm(question.into(), "--yes")? {
                return Err(AppError::declined("nothing was resumed"));
            }
        }
        match plan.work {
            Work::Local(source) => self.resume_local(&source, &plan.request),
            Work::Incoming(incoming) => self.resume_incoming(&incoming, plan.target, &plan.request),
        }
    }

    /// The agent's command, for a process that is about to replace itself with it. That process is recorded as
    /// the session's window. `None` after a dry run that would have written a session.
    pub fn agent_command(&self, report: &ResumeReport) -> Result<Option<Command>, AppError> {
        let Resumed { agent, id, command, cwd, .. } = &report.resumed;
        let (Some(agent), Some(id), [_, arguments @ ..]) = (Agent::named(agent), id, &command[..]) else {
            return Ok(None);
        };
        let mut command = self.env.command_in(&agent.program(&self.env)?, Path::new(cwd));
        command.args(arguments);
        if let Some(own) = Process::find(std::process::id()) {
            whereabouts::record_window(&self.env, agent, id, own);
        }
        Ok(Some(command))
    }

    fn resume_local(&self, source: &Source, request: &ResumeRequest) -> Result<ResumeReport, AppError> {
        let mut resumed = baton_handoff::resume(&self.env, source, &request.options(&self.settings))?;
        // A tool is called from the window that the warning would be about.
        if !matches!(self.caller, Caller::AgentTool(_)) {
            resumed.warnings.extend(self.open_window_warning(&resumed)?);
        }
        if let Some(mut view) = self.agent_view()? {
            match view.describe(&resumed.source) {
                Some(visible) => resumed.source = visible,
                None => source.redact_description(&mut resumed.source),
            }
            resumed.title = resumed.title.filter(|_| resumed.how != ResumeKind::Original);
        }
        Ok(ResumeReport { resumed, incoming: None })
    }

    fn resume_incoming(
        &self,
        incoming: &IncomingSession,
        target: Agent,
        request: &ResumeRequest,
    ) -> Result<ResumeReport, AppError> {
        let applied = incoming.apply(&self.env, request.bundle.apply.as_ref(), request.dry_run)?;
        let resumed = incoming.resume(&self.env, target, request.options(&self.settings), applied.as_ref());
        let resumed = resumed.map_err(|error| match applied.as_ref().filter(|_| !request.dry_run) {
            Some(applied) => {
                error.hint(format!("the code has been applied in {}", self.tilde(&applied.root)))
            }
            None => error,
        })?;
        if incoming.bundle().is_some() && !request.dry_run {
            ReceivedItems(&self.env).note_resumed(Path::new(&incoming.session().path))?;
        }
        let own_branch =
            incoming.code().and_then(|code| code.branch.as_ref()).filter(|_| incoming.sender().is_none());
        let left_branch = applied.as_ref().and_then(|applied| applied.switched_from.clone());
        let incoming = IncomingReport {
            bundle: incoming.bundle().map(|bundle| bundle.verdict.clone()),
            readiness: incoming.readiness().clone(),
            has_unapplied_code: applied.is_none() && incoming.has_changes(),
            branch_to_merge: left_branch.filter(|left| Some(left) == own_branch),
            applied,
        };
        Ok(ResumeReport { resumed, incoming: Some(incoming) })
    }

    /// Two agents in one tree overwrite each other's work.
    fn open_window_warning(&self, Resumed { source, how, .. }: &Resumed) -> Result<Option<String>, AppError> {
        let Some(agent) = Agent::named(&source.agent).filter(|_| whereabouts::is_open(&self.env, source))
        else {
            return Ok(None);
        };
        let (label, name) = (agent.label(), source.short_reference());
        Ok(match how {
            ResumeKind::Original => Some(format!("{name} is already open in another window of {label}")),
            _ if agent.has_hooks(&self.env, &self.launch()?) => None,
            ResumeKind::Copied | ResumeKind::Reused => Some(format!(
                "{name} is still open in {label}; close it, so that only one agent works on the task \
                 (after `baton setup`, baton tells that window that the task has moved on)"
            )),
        })
    }
}
