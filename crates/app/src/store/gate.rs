//! The gate, which checks an entry's claim that work is done, and the dispatch that it guards.

use std::collections::BTreeMap;
use std::path::PathBuf;

use baton_agents::Agent;
use baton_store::{
    Dispatch, Dispatched, EntryCheck, EntrySigner, Error, Gate, Promoted, RunOptions, StepOutcome,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Approval, RunReport, StoreClient, StoreReport, failure, not_one_match};
use crate::{AppError, CheckedReport, ErrorCode};

pub struct GateRequest<'a> {
    pub entry: String,
    /// Run the entry's validation commands, and its session's last test or build, again.
    pub rerun: bool,
    /// Where commands and agents run, if not in the session's directory.
    pub cwd: Option<PathBuf>,
    pub approval: Approval<'a>,
}

pub struct DispatchRequest<'a> {
    pub gate: GateRequest<'a>,
    /// The next agent's prompt.
    pub task: String,
    pub role: Option<String>,
    pub parent: Option<String>,
    /// The agent to start. With none, only the envelope is made.
    pub live: Option<Agent>,
}

/// The gate's report, with the stamp that it led to.
#[derive(Serialize, JsonSchema)]
pub struct Promotion {
    /// Whether the entry was promoted.
    pub ok: bool,
    /// `VERIFIED` or `FORCED`. It is null if the entry was not promoted.
    pub promoted_gate: Option<&'static str>,
    /// The gate's own verdict: `VERIFIED` or `REJECTED`.
    pub verdict: &'static str,
    pub session: String,
    pub id: String,
    pub project: String,
    /// Whether each check passed.
    pub checks: BTreeMap<EntryCheck, bool>,
    /// Why checks failed.
    pub reasons: Vec<String>,
    /// What could not be judged.
    pub notes: Vec<String>,
    pub signed: bool,
    pub signer: Option<EntrySigner>,
    /// The commands that were run again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rerun: Vec<StepOutcome>,
}

impl From<Promoted> for Promotion {
    fn from(Promoted { promoted_gate, gate }: Promoted) -> Self {
        let Gate { ok, verdict, session, id, project, checks, reasons, notes, signed, signer, rerun } = gate;
        Self {
            ok,
            promoted_gate,
            verdict,
            session,
            id,
            project,
            checks,
            reasons,
            notes,
            signed,
            signer,
            rerun,
        }
    }
}

impl StoreClient<'_> {
    pub fn verify_gate(&self, request: &GateRequest<'_>) -> Result<CheckedReport<RunReport<Gate>>, AppError> {
        self.through_gate(request, |options| {
            let gate = self.store.gate(&request.entry, request.rerun.then_some(options))?;
            Ok(CheckedReport {
                failure: self.rejection(request, &gate, ErrorCode::Rejected, "is rejected"),
                report: gate,
            })
        })
    }

    /// With `force`, an entry that the gate rejects is stamped as forced.
    pub fn promote(
        &mut self,
        request: &GateRequest<'_>,
        force: bool,
    ) -> Result<CheckedReport<RunReport<Promotion>>, AppError> {
        self.writable()?;
        self.through_gate(request, |options| {
            let promoted = self.store.promote(&request.entry, force, request.rerun.then_some(options))?;
            let failure = self.rejection(request, &promoted.gate, ErrorCode::Rejected, "was not promoted");
            Ok(CheckedReport { report: promoted.into(), failure })
        })
    }

    pub fn dispatch(
        &mut self,
        request: DispatchRequest<'_>,
    ) -> Result<CheckedReport<RunReport<StoreReport<Dispatched>>>, AppError> {
        let DispatchRequest { gate, task, role, parent, live } = request;
        if task.trim().is_empty() {
            return Err(
                AppError::usage("the task is empty").hint("say with --task what the next agent is to do")
            );
        }
        if live.is_some() {
            self.writable()?;
            self.app.refuse_inside_agent("store dispatch --live")?;
        }
        let dispatch = Dispatch { task, role, parent, rerun: gate.rerun, live };
        self.through_gate(&gate, |options| {
            let dispatched = self.store.dispatch(&gate.entry, &dispatch, options)?;
            let failure = self.dispatch_failure(&gate, &dispatched);
            Ok(StoreReport::outcome(dispatched, failure))
        })
    }

    fn through_gate<T>(
        &self,
        request: &GateRequest<'_>,
        run: impl FnOnce(&RunOptions<'_>) -> Result<CheckedReport<T>, Error>,
    ) -> Result<CheckedReport<RunReport<T>>, AppError> {
        if request.rerun {
            self.app.refuse_inside_agent("store --rerun")?;
        }
        let approver = self.approver(&request.approval);
        approver
            .conclude(approver.with_options(request.cwd.as_deref(), |options| run(&options)), not_one_match)
    }

    /// `None` if the gate lets the entry through.
    fn rejection(
        &self,
        request: &GateRequest<'_>,
        gate: &Gate,
        code: ErrorCode,
        outcome: &str,
    ) -> Option<AppError> {
        let error =
            failure(code, &format!("{} {outcome}", gate.id), gate.reasons.iter().filter(|_| !gate.ok))?;
        let has_failed = |check| gate.checks.get(&check) == Some(&false);
        Some(if has_failed(EntryCheck::Contract) {
            let file = self.store.brief_path(&gate.project, &gate.id);
            error.hint(format!("add a `NAME: text` line for each to the end of {}", file.display()))
        } else if has_failed(EntryCheck::Session) && !request.rerun {
            error.hint("--rerun runs the checks again; if they pass now, that counts instead of the session")
        } else {
            error
        })
    }

    fn dispatch_failure(&self, request: &GateRequest<'_>, dispatched: &Dispatched) -> Option<AppError> {
        match dispatched {
            Dispatched::GateRejected { gate } => {
                self.rejection(request, gate, ErrorCode::Failed, "is rejected")
            }
            Dispatched::Dispatched { resumed, run, checkpoint, .. } if run.exit_code != Some(0) => {
                let last_line = run.output.trim().lines().next_back().unwrap_or("it printed nothing");
                let summary =
                    format!("{} failed, and what it did is in {}", resumed.agent, checkpoint.saved.id);
                failure(ErrorCode::Failed, &summary, [last_line])
            }
            Dispatched::DryRun { .. } | Dispatched::Dispatched { .. } => None,
        }
    }
}
