//! The policy, jobs and capabilities.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use baton_app::AppError;
use baton_app::store::{JobRequest, StoreClient};
use baton_os::shell::Shell;
use baton_store::{Capabilities, CapabilityHealth, Operation, Subject};

use super::approval::ApprovalArgs;
use super::{ENTRY, print_outcome, print_report};
use crate::Context;
use crate::ui::{inline, style};

/// Print the permission policy, or ask what it allows
///
/// It governs everything that the store runs. Exits with 0 for ALLOWED, 3 for DENIED and 4 for
/// NEEDS_AUTH. Each decision is logged.
#[derive(Debug, clap::Args)]
pub struct PolicyArgs {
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
    approval: ApprovalArgs,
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
pub struct JobArgs {
    #[arg(long, value_name = "ENTRY", help = ENTRY)]
    session: String,
    /// Stop once this many steps have passed
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,
    /// Exit with 137 before this step, to rehearse a kill
    #[arg(long, value_name = "K")]
    fail_at: Option<NonZeroUsize>,
    /// Where to run the steps [default: the session's directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    #[command(flatten)]
    approval: ApprovalArgs,
}

/// Probe what a capability-registry.json lists, or what a store entry needs
///
/// A capability is healthy, unhealthy or unknown. `check` exits with 1 unless every required one is healthy.
#[derive(Debug, clap::Args)]
pub struct CapabilitiesArgs {
    verb: CapabilitiesVerb,
    /// Check only this capability
    id: Option<String>,
    /// [default: capability-registry.json here, in the store, or beside config.toml]
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
    /// Use what this store entry, or this handoff.json, needs
    #[arg(long, value_name = "ENTRY", conflicts_with = "registry")]
    handoff: Option<String>,
    #[command(flatten)]
    approval: ApprovalArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum CapabilitiesVerb {
    /// Probe the capabilities, and save the results
    Check,
    /// Show the last results
    List,
}

pub fn policy(context: &Context, store: &StoreClient<'_>, args: &PolicyArgs) -> Result<(), AppError> {
    let file = args.approval.policy.as_deref();
    let Some(risk) = &args.risk else { return print_report(context, &store.policies(file)?) };
    let operation = match args.op.filter(|_| args.verb == Some(PolicyVerb::Run)) {
        None => return print_outcome(context, store.evaluate(file, risk, args.target.as_deref())?),
        Some(Op::Read) => Operation::Read(args.target.clone().unwrap_or_default()),
        Some(Op::Spawn) => Operation::Spawn {
            arguments: Shell::USERS
                .split(args.args.as_deref().unwrap_or_default())
                .ok_or_else(|| AppError::usage("--args has a quote that is not closed"))?,
            directory: args.target.clone(),
        },
    };
    print_outcome(context, store.perform(risk, &operation, &args.approval.approval(context))?)
}

impl JobArgs {
    pub fn request<'a>(&self, context: &'a Context, resume: bool) -> JobRequest<'a> {
        JobRequest {
            entry: self.session.clone(),
            resume,
            steps: self.steps.map(usize::from),
            fail_at: self.fail_at.map(usize::from),
            cwd: self.cwd.clone(),
            approval: self.approval.approval(context),
        }
    }
}

pub fn capabilities(
    context: &Context,
    store: &StoreClient<'_>,
    args: &CapabilitiesArgs,
) -> Result<(), AppError> {
    let subject =
        args.handoff.clone().map_or_else(|| Subject::Registry(args.registry.clone()), Subject::Handoff);
    match args.verb {
        CapabilitiesVerb::Check => {
            let outcome =
                store.check_capabilities(&subject, args.id.as_deref(), &args.approval.approval(context))?;
            print_capabilities(context, &outcome.report)?;
            outcome.into_result()
        }
        CapabilitiesVerb::List if args.id.is_some() => Err(AppError::usage("`list` takes no id")),
        CapabilitiesVerb::List => Ok(print_capabilities(context, &store.list_capabilities(&subject)?)?),
    }
}

fn print_capabilities(context: &Context, report: &Capabilities) -> std::io::Result<()> {
    if context.json {
        return context.ui.print_json(report);
    }
    if report.capabilities.is_empty() {
        context.ui.note("No capabilities are needed.");
    }
    let mut out = context.ui.stdout();
    for capability in &report.capabilities {
        let status = match capability.status {
            CapabilityHealth::Healthy => (style::USER, "healthy   "),
            CapabilityHealth::Unhealthy => (style::FAILURE, "unhealthy "),
            CapabilityHealth::Unknown => (style::WARNING, "unknown   "),
        };
        let name =
            inline(&format!("{}{}  ", capability.id, if capability.required { "" } else { " (optional)" }));
        out.spans(&[status, (style::PLAIN, &name), (style::DIM, &inline(&capability.evidence))])?;
    }
    out.finish()
}
