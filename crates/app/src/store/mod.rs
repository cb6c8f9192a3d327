//! The store of signed sessions, and the checks that prove work is done.
//!
//! Its verbs, JSON and exit codes are those of agents-handoff.

mod approval;
mod entries;
mod gate;
mod jobs;
mod policy;

use baton_store::{Config, Decision, Error, Store};
use schemars::JsonSchema;
use serde::Serialize;

pub use approval::{Approval, RunEvent};
pub use entries::{AutoAction, AutoBuilt, ShortBriefs, ShownEntry};
pub use gate::{DispatchRequest, GateRequest, Promotion};
pub use jobs::JobRequest;
pub use policy::PoliciesInForce;

use crate::CheckedReport;
use crate::prompter::confirm_if_possible;
use crate::{App, AppError, ErrorCode, Prompter};

/// The exit code that a shell reports for a process that was killed.
const KILLED: u8 = 137;

/// The store, as the caller may use it. Each method that writes makes sure first that the user has agreed.
pub struct StoreClient<'a> {
    app: &'a App,
    prompter: &'a dyn Prompter,
    store: Store<'a>,
}

/// Which store is used from now on, in a project that names one of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreChoice {
    Project,
    Own,
}

/// The form in which most verbs report.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Report")]
pub struct StoreReport<T> {
    /// Whether the command succeeded.
    pub ok: bool,
    #[serde(flatten)]
    pub result: T,
}

/// The report of a verb that runs commands, or else the decision that kept them from running.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum RunReport<T> {
    Done(T),
    Refused(Box<StoreReport<Decision>>),
}

impl<T> StoreReport<T> {
    fn success(result: T) -> Self {
        Self { ok: true, result }
    }

    fn outcome(result: T, failure: Option<AppError>) -> CheckedReport<Self> {
        CheckedReport { report: Self { ok: failure.is_none(), result }, failure }
    }
}

impl App {
    /// With no `choice`, the user's earlier choice holds.
    pub fn store<'a>(
        &'a self,
        choice: Option<StoreChoice>,
        prompter: &'a dyn Prompter,
    ) -> Result<StoreClient<'a>, AppError> {
        let mut store =
            Store::open(&self.env, &self.settings, Box::new(|request| prompter.passphrase(request)))?;
        store.view = self.agent_view()?.map(Into::into);
        match choice {
            Some(StoreChoice::Project) => {
                self.refuse_inside_agent("store --project-store")?;
                store.choose(true)?;
            }
            Some(StoreChoice::Own) => store.choose(false)?,
            None => store.follow_choice()?,
        }
        tracing::debug!(root = %store.config().root.display(), "opened the store");
        Ok(StoreClient { app: self, prompter, store })
    }
}

impl<'a> StoreClient<'a> {
    pub fn config(&self) -> &Config {
        self.store.config()
    }

    /// Asks before the first write to a store that the project names.
    fn writable(&mut self) -> Result<&Store<'a>, AppError> {
        match self.store.check_writable() {
            Err(error @ Error::NotAgreed { .. }) if !self.app.is_inside_agent() => {
                let question = format!(
                    "This project asks for store entries to be written to {}, where git may commit them.\n\
                     If you say no, they go to baton's own store. Write them to the project's folder?",
                    self.app.tilde(&self.config().root)
                );
                let agrees = confirm_if_possible(self.prompter, question, "--project-store")?;
                self.store.choose(agrees.ok_or(error)?)?;
            }
            writable => writable?,
        }
        Ok(&self.store)
    }
}

/// An error that lists its reasons, if there are any.
fn failure(
    code: ErrorCode,
    summary: &str,
    reasons: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<AppError> {
    let reasons: String = reasons.into_iter().map(|reason| format!("\n  {}", reason.as_ref())).collect();
    (!reasons.is_empty()).then(|| AppError::new(code, format!("{summary}{reasons}")))
}

/// `merge` and the gate's verbs exit with the same code for no match as for several.
fn not_one_match(error: Error) -> AppError {
    const NOT_ONE_MATCH: u8 = 3;
    match error {
        Error::NoMatch { .. } => AppError::from(error).with_exit_code(NOT_ONE_MATCH),
        other => other.into(),
    }
}
