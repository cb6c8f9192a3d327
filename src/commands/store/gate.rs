//! The evidence gate, and the dispatch that it guards.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_handoff::store::runtime::{Approve, Decision};
use baton_handoff::store::{self, Dispatched, Error, Live, Rerun, Store};

use super::approval::Approval;
use super::{one_match, report, unless_none};
use crate::Context;
use crate::args::agent_parser;
use crate::commands::refuse_inside_agent;
use crate::error::{CliError, Kind};

/// Check a handoff's evidence contract, and hold it against the session
///
/// The contract is seven lines that you add to HANDOFF.md: RESULT, WHAT_CHANGED, VALIDATION, EVIDENCE,
/// BLOCKERS, RISKS and FOLLOW_UP, each followed by a colon. `RESULT: DONE` is rejected if the last test
/// or build failed, or if files changed after it. A rejection exits with 6.
#[derive(Debug, clap::Args)]
pub struct VerifyGate {
    handoff: String,
    /// Run the commands in VALIDATION, and the session's last test or build, again
    #[arg(long)]
    rerun: bool,
    /// Where to run them [default: the session's directory]
    #[arg(long, value_name = "DIR", requires = "rerun")]
    cwd: Option<PathBuf>,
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
    handoff: String,
    /// The next agent's prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: String,
    /// [default: implementation-agent]
    #[arg(long)]
    role: Option<String>,
    /// The id of the parent task [default: handoff:ID]
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Start the agent, and wait for it
    #[arg(long, requires = "agent")]
    live: bool,
    /// The agent to start
    #[arg(long = "in", value_name = "AGENT", ignore_case = true, value_parser = agent_parser())]
    agent: Option<Agent>,
    /// Where it works [default: the session's directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Use this policy, and no other
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Has no effect: baton starts the agent itself
    #[arg(long, value_name = "DIR", hide = true)]
    broker: Option<PathBuf>,
}

impl VerifyGate {
    fn judge<T>(
        &self,
        context: &Context,
        judge: impl FnOnce(Option<&Rerun<'_>>) -> Result<T, Error>,
    ) -> Result<T, CliError> {
        if self.rerun {
            refuse_inside_agent(context, "store --rerun")?;
        }
        let approve: Approve<'_> = &|decisions: &[Decision]| self.approval.ask(context, decisions);
        let rerun = Rerun { policy: self.approval.policy.clone(), cwd: self.cwd.clone(), approve };
        judge(self.rerun.then_some(&rerun))
            .map_err(|error| super::runtime::refusal(context, error, one_match))
    }
}

pub fn verify(context: &Context, store: &Store<'_>, args: &VerifyGate) -> Result<(), CliError> {
    let gate = args.judge(context, |rerun| store.gate(&args.handoff, rerun))?;
    report(context, gate.ok, &gate)?;
    unless_none(Kind::Rejected, &format!("{} is rejected", gate.id), gate.reasons)
}

pub fn promote(context: &Context, store: &Store<'_>, args: &Promote) -> Result<(), CliError> {
    let promoted = args.gate.judge(context, |rerun| store.promote(&args.gate.handoff, args.force, rerun))?;
    report(context, promoted.gate.ok, &promoted)?;
    let reasons = promoted.gate.reasons.into_iter().filter(|_| promoted.promoted_gate.is_none());
    unless_none(Kind::Rejected, &format!("{} was not promoted", promoted.gate.id), reasons)
}

pub fn dispatch(context: &Context, store: &Store<'_>, args: &Dispatch) -> Result<(), CliError> {
    if args.task.trim().is_empty() {
        return Err(CliError::usage("the task is empty").hint("say with --task what the next agent is to do"));
    }
    if args.broker.is_some() {
        context.ui.warn(&["--broker has no effect; --live --in AGENT starts the agent itself".to_owned()]);
    }
    if args.live {
        refuse_inside_agent(context, "store dispatch --live")?;
    }
    let live = |agent| Live { agent, cwd: args.cwd.clone(), policy: args.policy.clone() };
    let request = store::Dispatch {
        task: args.task.clone(),
        role: args.role.clone(),
        parent: args.parent.clone(),
        live: args.agent.filter(|_| args.live).map(live),
    };
    let dispatched = store
        .dispatch(&args.handoff, &request)
        .map_err(|error| super::runtime::refusal(context, error, one_match))?;
    let (what, reasons) = match &dispatched {
        Dispatched::GateRejected { gate } => (format!("{} is rejected", gate.id), gate.reasons.clone()),
        Dispatched::Dispatched { resumed, run, checkpoint, .. } if run.exit_code != Some(0) => {
            let said = run.output.trim().lines().next_back().unwrap_or("it printed nothing").to_owned();
            (format!("{} failed, and what it did is in {}", resumed.agent, checkpoint.saved.id), vec![said])
        }
        Dispatched::DryRun { .. } | Dispatched::Dispatched { .. } => (String::new(), Vec::new()),
    };
    report(context, reasons.is_empty(), &dispatched)?;
    unless_none(Kind::Failed, &what, reasons)
}
