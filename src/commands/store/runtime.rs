//! The policy, jobs and capabilities.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use baton_app::{AppError, ErrorCode};
use baton_store::runtime::{self, CapabilityHealth, JobStatus, Operation, Performed, PolicyVerdict, Subject};
use baton_store::{Error, Store};
use serde_json::json;

use super::approval::{Approval, refusal};
use super::{report, unless_none};
use crate::Context;
use crate::ui::{inline, style};

/// What a shell reports of a process that was killed.
const KILLED: u8 = 137;

/// Print the permission policy, or ask what it allows
///
/// It governs everything that the store runs. Exits with 0 for ALLOWED, 3 for DENIED and 4 for
/// NEEDS_AUTH. Each decision is logged.
#[derive(Debug, clap::Args)]
pub struct Policy {
    /// [default: evaluate, if there is a --risk]
    #[arg(requires = "risk")]
    verb: Option<PolicyVerb>,
    /// R0 (read) to R4 (irreversible)
    #[arg(long)]
    risk: Option<String>,
    /// The path that is acted on
    #[arg(long, value_name = "PATH", requires = "risk", required_if_eq("op", "read"))]
    target: Option<PathBuf>,
    /// What to run
    #[arg(long, required_if_eq("verb", "run"), requires = "verb")]
    op: Option<Op>,
    /// Node's arguments, split as a shell would split them
    #[arg(long, allow_hyphen_values = true, required_if_eq("op", "spawn"), requires = "op")]
    args: Option<String>,
    #[command(flatten)]
    approval: Approval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum PolicyVerb {
    /// Give the verdict
    Evaluate,
    /// Do --op, if it is allowed
    Run,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Op {
    /// Print the size and hash of --target
    Read,
    /// Run Node for up to 15 s, and exit with its code
    Spawn,
}

#[derive(Debug, clap::Args)]
pub struct Job {
    /// The handoff
    #[arg(long, value_name = "HANDOFF")]
    session: String,
    /// Stop once this many steps have passed
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,
    /// Exit with 137 before this step, to rehearse a kill
    #[arg(long, value_name = "K")]
    fail_at: Option<NonZeroUsize>,
    /// Where to run them [default: the session's directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    #[command(flatten)]
    approval: Approval,
}

/// Probe what a capability-registry.json lists, or what a handoff needs
///
/// Each is healthy, unhealthy or unknown. `check` exits with 1 unless every required one is healthy.
#[derive(Debug, clap::Args)]
pub struct Capabilities {
    verb: CapabilitiesVerb,
    /// Check only this one
    id: Option<String>,
    /// [default: capability-registry.json here, in the store, or beside config.toml]
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
    /// What this handoff, or this handoff.json, needs
    #[arg(long, conflicts_with = "registry")]
    handoff: Option<String>,
    #[command(flatten)]
    approval: Approval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum CapabilitiesVerb {
    /// Probe them, and save the results
    Check,
    /// Show the last results
    List,
}

pub fn policy(context: &Context, store: &Store<'_>, args: &Policy) -> Result<(), AppError> {
    let file = args.approval.policy.as_deref();
    let Some(risk) = &args.risk else {
        let mut policies = store.policies(file)?.into_iter();
        let mut printed = json!(policies.next());
        printed["restricted_by"] = json!(policies.collect::<Vec<_>>());
        return report(context, true, &printed);
    };
    let operation = match args.op.filter(|_| args.verb == Some(PolicyVerb::Run)) {
        None => {
            let decision = store.evaluate(file, risk, args.target.as_deref())?;
            let is_allowed = decision.verdict == PolicyVerdict::Allowed;
            report(context, is_allowed, &decision)?;
            return if is_allowed { Ok(()) } else { Err(Error::Refused(decision.into()).into()) };
        }
        Some(Op::Read) => Operation::Read(args.target.clone().unwrap_or_default()),
        Some(Op::Spawn) => {
            context.app.refuse_inside_agent("store policy run")?;
            let arguments = shlex::split(args.args.as_deref().unwrap_or_default());
            let arguments =
                arguments.ok_or_else(|| AppError::usage("--args has a quote that is not closed"))?;
            Operation::Spawn { arguments, directory: args.target.clone() }
        }
    };
    let performed = store.perform(file, risk, &operation, &|decisions| args.approval.ask(context, decisions));
    let performed = performed.map_err(|error| refusal(context, error, Into::into))?;
    let code = match &performed {
        Performed::Read { .. } => 0,
        Performed::Spawned { exit, .. } => {
            exit.exit_code.and_then(|code| u8::try_from(code).ok()).unwrap_or(KILLED)
        }
    };
    report(context, code == 0, &performed)?;
    if code == 0 {
        Ok(())
    } else {
        Err(AppError::new(ErrorCode::Failed, format!("node ended with {code}")).with_exit_code(code))
    }
}

pub fn job(context: &Context, store: &Store<'_>, args: &Job, resume: bool) -> Result<(), AppError> {
    context.app.refuse_inside_agent(if resume { "store resume" } else { "store job" })?;
    let (steps, fail_at) = (args.steps.map(usize::from), args.fail_at.map(usize::from));
    let checkpoint = args.approval.with(context, args.cwd.clone(), |how| {
        store.job(&args.session, &runtime::Job { resume, steps, fail_at, how })
    });
    let checkpoint = checkpoint.map_err(|error| refusal(context, error, Into::into))?;
    let next = checkpoint.completed + 1;
    let is_cut =
        fail_at == Some(next) && next <= checkpoint.steps.len() && steps.is_none_or(|steps| next <= steps);
    let outcome =
        match checkpoint.results.get(checkpoint.completed) {
            _ if is_cut => Err(AppError::new(ErrorCode::Failed, format!("stopped before step {next}"))
                .with_exit_code(KILLED)),
            Some(last) if checkpoint.status == JobStatus::Failed => {
                Err(AppError::new(ErrorCode::Failed, format!("step {next}: {}", last.describe())))
            }
            _ => Ok(()),
        };
    report(context, outcome.is_ok(), &checkpoint)?;
    outcome.map_err(|error| error.hint("`baton store resume` goes on from that step"))
}

pub fn capabilities(context: &Context, store: &Store<'_>, args: &Capabilities) -> Result<(), AppError> {
    let subject =
        args.handoff.clone().map_or_else(|| Subject::Registry(args.registry.clone()), Subject::Handoff);
    let (id, policy) = (args.id.as_deref(), args.approval.policy.as_deref());
    let found = match args.verb {
        CapabilitiesVerb::Check => {
            store.check_capabilities(&subject, id, policy, &|it| args.approval.ask(context, it))?
        }
        CapabilitiesVerb::List if id.is_some() => return Err(AppError::usage("`list` takes no id")),
        CapabilitiesVerb::List => store.list_capabilities(&subject)?,
    };
    if context.json {
        context.ui.print_json(&found)?;
    } else if found.capabilities.is_empty() {
        context.ui.note("nothing is needed");
    } else {
        let mut out = context.ui.stdout();
        for it in &found.capabilities {
            let status = match it.status {
                CapabilityHealth::Healthy => (style::USER, "healthy   "),
                CapabilityHealth::Unhealthy => (style::FAILURE, "unhealthy "),
                CapabilityHealth::Unknown => (style::WARNING, "unknown   "),
            };
            let name = inline(&format!("{}{}  ", it.id, if it.required { "" } else { " (optional)" }));
            out.spans(&[status, (style::PLAIN, &name), (style::DIM, &inline(&it.evidence))])?;
        }
        out.finish()?;
    }
    let lacking =
        found.capabilities.into_iter().filter(|it| it.required && it.status != CapabilityHealth::Healthy);
    let lacking = lacking.filter(|_| args.verb == CapabilitiesVerb::Check).map(|it| it.id);
    unless_none(ErrorCode::Failed, "required, and not healthy:", lacking)
}
