//! The evidence gate, and the dispatch that it guards.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_app::{AppError, ErrorCode};
use baton_store::runtime::RunOptions;
use baton_store::{self, Dispatched, EntryCheck, Error, Gate, Store};

use super::approval::{Approval, refusal};
use super::{HANDOFF, one_match, report, unless_none};
use crate::Context;
use crate::args::agent_parser;

/// Check a handoff's evidence contract, and hold it against the session
///
/// The contract is seven lines that you add to HANDOFF.md: RESULT, WHAT_CHANGED, VALIDATION, EVIDENCE,
/// BLOCKERS, RISKS and FOLLOW_UP, each followed by a colon. `RESULT: DONE` is rejected if the last test
/// or build failed, or if files changed after it. A rejection exits with 6.
#[derive(Debug, clap::Args)]
pub struct VerifyGate {
    #[command(flatten)]
    judged: Judged,
    /// Where to run the commands [default: the session's directory]
    #[arg(long, value_name = "DIR", requires = "rerun")]
    cwd: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
struct Judged {
    #[arg(help = HANDOFF)]
    handoff: String,
    /// Run the commands in VALIDATION, and the session's last test or build, again
    #[arg(long)]
    rerun: bool,
    #[command(flatten)]
    approval: Approval,
}

/// Stamp a handoff as verified, if it passes the gate
#[derive(Debug, clap::Args)]
pub struct Promote {
    #[command(flatten)]
    gate: VerifyGate,
    /// Stamp it as forced if its contract is rejected
    #[arg(long)]
    force: bool,
}

/// Give a handoff that passes the gate to the next agent, with a task
///
/// It prints the envelope and starts nothing, unless you give --live. Then the agent gets the handoff
/// as a session of its own and runs headless, with its own permission settings. What it does is stored
/// as a new handoff.
#[derive(Debug, clap::Args)]
pub struct Dispatch {
    #[command(flatten)]
    judged: Judged,
    /// The next agent's prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: String,
    /// Its role, for the envelope [default: implementation-agent]
    #[arg(long)]
    role: Option<String>,
    /// The id of the parent task [default: handoff:ID]
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Start the agent, and wait for it
    #[arg(long, requires = "agent")]
    pub live: bool,
    /// The agent to start
    #[arg(long = "in", value_name = "AGENT", ignore_case = true, value_parser = agent_parser())]
    agent: Option<Agent>,
    /// Where it works [default: the session's directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Has no effect: baton starts the agent itself
    #[arg(long, value_name = "DIR", hide = true)]
    broker: Option<PathBuf>,
}

impl Judged {
    fn judge<T>(
        &self,
        context: &Context,
        cwd: Option<PathBuf>,
        judge: impl FnOnce(&str, &RunOptions<'_>) -> Result<T, Error>,
    ) -> Result<T, AppError> {
        if self.rerun {
            context.app.refuse_inside_agent("store --rerun")?;
        }
        let judged = self.approval.with(context, cwd, |how| judge(&self.handoff, &how));
        judged.map_err(|error| refusal(context, error, one_match))
    }

    /// Fails unless the gate lets it through.
    fn require(&self, store: &Store<'_>, gate: &Gate, kind: ErrorCode, what: &str) -> Result<(), AppError> {
        let reasons = gate.reasons.iter().filter(|_| !gate.ok).cloned();
        let has_failed = |check| gate.checks.get(&check) == Some(&false);
        unless_none(kind, &format!("{} {what}", gate.id), reasons).map_err(|error| {
            if has_failed(EntryCheck::Contract) {
                let file = store.brief_path(&gate.project, &gate.id);
                error.hint(format!("add a `NAME: text` line for each to the end of {}", file.display()))
            } else if has_failed(EntryCheck::Session) && !self.rerun {
                error.hint("--rerun runs its checks again, and their passing outweighs the session")
            } else {
                error
            }
        })
    }
}

pub fn verify(
    context: &Context,
    store: &Store<'_>,
    VerifyGate { judged, cwd }: &VerifyGate,
) -> Result<(), AppError> {
    let gate =
        judged.judge(context, cwd.clone(), |name, how| store.gate(name, judged.rerun.then_some(how)))?;
    report(context, gate.ok, &gate)?;
    judged.require(store, &gate, ErrorCode::Rejected, "is rejected")
}

pub fn promote(context: &Context, store: &Store<'_>, args: &Promote) -> Result<(), AppError> {
    let VerifyGate { judged, cwd } = &args.gate;
    let promoted = judged.judge(context, cwd.clone(), |name, how| {
        store.promote(name, args.force, judged.rerun.then_some(how))
    })?;
    report(context, promoted.gate.ok, &promoted)?;
    judged.require(store, &promoted.gate, ErrorCode::Rejected, "was not promoted")
}

pub fn dispatch(context: &Context, store: &Store<'_>, args: &Dispatch) -> Result<(), AppError> {
    if args.task.trim().is_empty() {
        return Err(AppError::usage("the task is empty").hint("say with --task what the next agent is to do"));
    }
    if args.broker.is_some() {
        context.ui.warn(&["--broker has no effect; --live --in AGENT starts the agent itself".to_owned()]);
    }
    if args.live {
        context.app.refuse_inside_agent("store dispatch --live")?;
    } else if args.agent.is_some() {
        context.ui.warn(&["no agent is started without --live".to_owned()]);
    }
    let request = baton_store::Dispatch {
        task: args.task.clone(),
        role: args.role.clone(),
        parent: args.parent.clone(),
        rerun: args.judged.rerun,
        live: args.agent.filter(|_| args.live),
    };
    let dispatched =
        args.judged.judge(context, args.cwd.clone(), |name, how| store.dispatch(name, &request, how))?;
    let outcome = match &dispatched {
        Dispatched::GateRejected { gate } => {
            args.judged.require(store, gate, ErrorCode::Failed, "is rejected")
        }
        Dispatched::Dispatched { resumed, run, checkpoint, .. } if run.exit_code != Some(0) => {
            let said = run.output.trim().lines().next_back().unwrap_or("it printed nothing").to_owned();
            let what = format!("{} failed, and what it did is in {}", resumed.agent, checkpoint.saved.id);
            unless_none(ErrorCode::Failed, &what, [said])
        }
        Dispatched::DryRun { .. } | Dispatched::Dispatched { .. } => Ok(()),
    };
    report(context, outcome.is_ok(), &dispatched)?;
    outcome
}
