//! The evidence gate, and the dispatch that it guards.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_app::AppError;
use baton_app::store::{DispatchRequest, GateRequest, StoreClient};

use super::approval::ApprovalArgs;
use super::{ENTRY, print_outcome};
use crate::Context;
use crate::args::agent_parser;

/// Check a store entry's claim that the work is done against what its session ran
///
/// The claim is an evidence contract: seven lines that you add to HANDOFF.md. They start with RESULT,
/// WHAT_CHANGED, VALIDATION, EVIDENCE, BLOCKERS, RISKS and FOLLOW_UP, each followed by a colon.
/// `RESULT: DONE` is rejected if the last test or build failed, or if files changed after it. A rejection
/// exits with 6.
#[derive(Debug, clap::Args)]
pub struct VerifyGateArgs {
    #[command(flatten)]
    gate: GateArgs,
    /// Where to run the commands [default: the session's directory]
    #[arg(long, value_name = "DIR", requires = "rerun")]
    cwd: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
struct GateArgs {
    #[arg(help = ENTRY)]
    entry: String,
    /// Run the commands in VALIDATION, and the session's last test or build, again
    #[arg(long)]
    rerun: bool,
    #[command(flatten)]
    approval: ApprovalArgs,
}

/// Mark a store entry as verified, if it passes `verify-gate`
#[derive(Debug, clap::Args)]
pub struct PromoteArgs {
    #[command(flatten)]
    verify: VerifyGateArgs,
    /// Mark the entry as forced if its contract is rejected
    #[arg(long)]
    force: bool,
}

/// Give a store entry that passes `verify-gate` to the next agent, with a task
///
/// It prints the envelope, which describes the task, and starts nothing unless you give --live. With --live,
/// the agent gets the entry as a session of its own and runs headless, with its own permission settings.
/// What the agent does is kept as a new store entry.
#[derive(Debug, clap::Args)]
pub struct DispatchArgs {
    #[command(flatten)]
    gate: GateArgs,
    /// The next agent's prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: String,
    /// The agent's role, for the envelope [default: implementation-agent]
    #[arg(long)]
    role: Option<String>,
    /// The id of the parent task [default: handoff:ID]
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Start the agent, and wait for it
    #[arg(long, requires = "agent")]
    live: bool,
    /// The agent to start
    #[arg(long = "in", value_name = "AGENT", ignore_case = true, value_parser = agent_parser(Agent::writable()))]
    agent: Option<Agent>,
    /// Where the agent works [default: the session's directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Has no effect: baton starts the agent itself
    #[arg(long, value_name = "DIR", hide = true)]
    broker: Option<PathBuf>,
}

impl GateArgs {
    fn request<'a>(&self, context: &'a Context, cwd: Option<PathBuf>) -> GateRequest<'a> {
        GateRequest {
            entry: self.entry.clone(),
            rerun: self.rerun,
            cwd,
            approval: self.approval.approval(context),
        }
    }
}

pub fn verify(context: &Context, store: &StoreClient<'_>, args: &VerifyGateArgs) -> Result<(), AppError> {
    print_outcome(context, store.verify_gate(&args.gate.request(context, args.cwd.clone()))?)
}

pub fn promote(context: &Context, store: &mut StoreClient<'_>, args: &PromoteArgs) -> Result<(), AppError> {
    let request = args.verify.gate.request(context, args.verify.cwd.clone());
    print_outcome(context, store.promote(&request, args.force)?)
}

pub fn dispatch(context: &Context, store: &mut StoreClient<'_>, args: &DispatchArgs) -> Result<(), AppError> {
    if args.broker.is_some() {
        context.ui.warn(&["--broker has no effect; --live --in AGENT starts the agent itself".to_owned()]);
    }
    if args.agent.is_some() && !args.live {
        context.ui.warn(&["no agent is started without --live".to_owned()]);
    }
    let request = DispatchRequest {
        gate: args.gate.request(context, args.cwd.clone()),
        task: args.task.clone(),
        role: args.role.clone(),
        parent: args.parent.clone(),
        live: args.agent.filter(|_| args.live),
    };
    print_outcome(context, store.dispatch(request)?)
}
