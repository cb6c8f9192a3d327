//! The user's approval of commands, which no file can give.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use baton_session::text::is_unprintable;
use baton_store::{Decision, Error, PolicyVerdict, RunOptions};

use super::{RunReport, StoreClient, StoreReport};
use crate::prompter::confirm_if_possible;
use crate::{App, AppError, CheckedReport, Prompter};

/// How commands come to be allowed, and who watches them.
pub struct Approval<'a> {
    /// The only policy to use. By default it is the user's, made stricter by the project's.
    pub policy: Option<PathBuf>,
    /// The user has approved in advance. That overrides no denial, and counts for nothing inside an agent.
    pub yes: bool,
    pub on_event: Box<dyn Fn(RunEvent<'_>) + 'a>,
}

/// What the front end must show at once.
pub enum RunEvent<'a> {
    /// One line for a command that is about to be approved or refused. It must be shown whole.
    NeedsApproval(&'a str),
    /// The caller is an agent, which cannot approve.
    CannotApprove(&'a AppError),
    /// It may take long, and its output is kept back.
    Started(&'a str),
}

/// Answers the store's requests for approval during one use case.
pub(super) struct Approver<'a> {
    app: &'a App,
    prompter: &'a dyn Prompter,
    approval: &'a Approval<'a>,
    could_not_ask: Cell<bool>,
}

impl StoreClient<'_> {
    pub(super) fn approver<'a>(&'a self, approval: &'a Approval<'a>) -> Approver<'a> {
        Approver { app: self.app, prompter: self.prompter, approval, could_not_ask: Cell::new(false) }
    }
}

impl Approver<'_> {
    pub fn with_options<T>(&self, cwd: Option<&Path>, run: impl FnOnce(RunOptions<'_>) -> T) -> T {
        run(RunOptions {
            policy: self.approval.policy.clone(),
            cwd: cwd.map(Path::to_owned),
            approve: &|decisions| self.approve(decisions),
            announce: &|what| (self.approval.on_event)(RunEvent::Started(what)),
        })
    }

    /// Shows what is to run, whoever answers.
    pub fn approve(&self, decisions: &[Decision]) -> bool {
        let on_event = &self.approval.on_event;
        decisions.iter().for_each(|decision| on_event(RunEvent::NeedsApproval(&self.describe(decision))));
        if let Err(refusal) = self.app.refuse_inside_agent("store") {
            on_event(RunEvent::CannotApprove(&refusal));
            return false;
        }
        self.approval.yes || {
            let answer = confirm_if_possible(self.prompter, "Run this, with all your permissions?", "--yes");
            self.could_not_ask.set(matches!(answer, Ok(None)));
            matches!(answer, Ok(Some(true)))
        }
    }

    /// A policy's refusal is a result too, so its decision becomes the report.
    pub fn conclude<T>(
        &self,
        result: Result<CheckedReport<T>, Error>,
        convert: fn(Error) -> AppError,
    ) -> Result<CheckedReport<RunReport<T>>, AppError> {
        let decision = match result {
            Ok(CheckedReport { report, failure }) => {
                return Ok(CheckedReport { report: RunReport::Done(report), failure });
            }
            Err(Error::Refused(decision)) => decision,
            Err(other) => return Err(convert(other)),
        };
        let mut failure = convert(Error::Refused(decision.clone()));
        if decision.verdict == PolicyVerdict::NeedsAuth && self.could_not_ask.get() {
            failure = failure.hint("approve it on a terminal, or with --yes");
        }
        let report = RunReport::Refused(Box::new(StoreReport { ok: false, result: *decision }));
        Ok(CheckedReport { report, failure: Some(failure) })
    }

    /// Nothing that the shell gets may be hidden from the person who approves it.
    fn describe(&self, Decision { risk, level, action, target, .. }: &Decision) -> String {
        let place = target.as_ref().map(|target| format!("  (in {})", self.app.tilde(target.as_ref())));
        let (risk, level) = (risk.map_or("", |risk| risk.name()), level.as_deref().unwrap_or_default());
        let visible = |c: char| {
            if is_unprintable(c) || c == '\n' { c.escape_default().collect() } else { c.to_string() }
        };
        format!("{risk} {level:<15}  {action}{}", place.unwrap_or_default()).chars().map(visible).collect()
    }
}
