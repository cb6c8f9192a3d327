//! The verbs, flags, JSON and exit codes are those of agents-handoff.

mod approval;
mod gate;
mod records;
mod runtime;

use std::path::PathBuf;

use baton_app::{App, AppError, ErrorCode};
use baton_store::{Error, Store};
use serde::Serialize;
use serde_json::json;

use crate::Context;
use crate::ui::{ask, to_indented_json, to_json};

const HANDOFF: &str = "The start of a handoff's name or session id, after PROJECT/ if need be";

/// Keep a folder of signed handoffs, and have "done" proven before the next agent starts
///
/// The folder has the layout of agents-handoff, whose stores open as they are. It is HANDOFFS_ROOT, or
/// what a handoff.config.json here or above names, or a handoffs/ folder there, or else in baton's
/// data directory. A project's own folder is written to only once you have agreed. HANDOFF is the start of a handoff's name or session id, after PROJECT/ if need be.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// Agree that handoffs are written to the store that this project names, from now on
    #[arg(long, global = true, conflicts_with = "own_store")]
    project_store: bool,

    /// Use baton's own store in this project, from now on
    #[arg(long, global = true)]
    own_store: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Build(records::Build),
    Auto(records::Auto),
    /// List the handoffs, newest first
    List {
        /// Only those of this project, or whose names start so
        #[arg(value_name = "PROJECT|PREFIX")]
        filter: Option<String>,
    },
    /// Print a handoff's HANDOFF.md
    Show {
        #[arg(help = HANDOFF)]
        handoff: String,
    },
    /// Check a handoff's hashes and signature
    Verify {
        #[arg(help = HANDOFF)]
        handoff: String,
    },
    /// Move a handoff to another project
    Rename {
        #[arg(help = HANDOFF)]
        handoff: String,
        /// Its new project
        project: String,
    },
    /// Give a handoff's folder another name
    Retitle {
        #[arg(help = HANDOFF)]
        handoff: String,
        /// Its new name
        name: String,
    },
    /// Make one handoff of the turns of two, in order of time
    Merge {
        #[arg(help = HANDOFF)]
        first: String,
        /// The other one
        second: String,
    },
    /// Take from other stores what verifies and is ahead of this one
    FederatedMerge {
        /// The root of another store
        #[arg(long, value_name = "ROOT", required = true, num_args = 1..)]
        from: Vec<PathBuf>,
        /// Say what would be taken, and take nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Write INDEX.json again
    Index,
    /// Report long sessions whose brief is short
    SelfImprove,
    /// Print the root, and how it was found
    Config,
    VerifyGate(gate::VerifyGate),
    Promote(gate::Promote),
    Dispatch(gate::Dispatch),
    Policy(runtime::Policy),
    /// Run a handoff's verification steps, with a sealed checkpoint after each
    Job(runtime::Job),
    /// Go on with a job from its checkpoint
    Resume(runtime::Job),
    /// Print a job's checkpoint
    Status {
        #[arg(long, value_name = "HANDOFF", help = HANDOFF)]
        session: String,
    },
    Capabilities(runtime::Capabilities),
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let store = &open(context, args)?;
    match &args.command {
        Command::Build(args) => records::build(context, store, args),
        Command::Auto(args) => records::auto(context, store, args),
        Command::List { filter } => records::list(context, store, filter.as_deref()),
        Command::Show { handoff } => records::show(context, store, handoff),
        Command::Verify { handoff } => records::verify(context, store, handoff),
        Command::Rename { handoff, project } => {
            records::moved(context, "renamed", &store.rename(handoff, project)?)
        }
        Command::Retitle { handoff, name } => {
            records::moved(context, "retitled", &store.retitle(handoff, name)?)
        }
        Command::Config => records::config(context, store.config()),
        Command::Merge { first, second } => {
            report(context, true, &store.merge(first, second).map_err(one_match)?)
        }
        Command::FederatedMerge { from, dry_run } => {
            let federated = store.federate(from, *dry_run)?;
            report(context, federated.failed.is_empty(), &federated)?;
            let failures = federated.failed.iter().map(|it| it.reason.clone());
            unless_none(ErrorCode::Failed, "some handoffs were not taken", failures)
        }
        Command::Index => report(context, true, &store.index()?),
        Command::SelfImprove => report(context, true, &json!({ "candidates": store.thin()? })),
        Command::VerifyGate(args) => gate::verify(context, store, args),
        Command::Promote(args) => gate::promote(context, store, args),
        Command::Dispatch(args) => gate::dispatch(context, store, args),
        Command::Policy(args) => runtime::policy(context, store, args),
        Command::Job(args) => runtime::job(context, store, args, false),
        Command::Resume(args) => runtime::job(context, store, args, true),
        Command::Status { session } => report(context, true, &store.job_status(session)?),
        Command::Capabilities(args) => runtime::capabilities(context, store, args),
    }
}

/// A verb that writes to a project's store asks first.
fn open<'a>(context: &'a Context, args: &Args) -> Result<Store<'a>, AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    let mut store = Store::open(env, settings, Box::new(|wanted| ask::unlock(env, wanted)))?;
    store.view = context.app.agent_view()?.map(Into::into);
    if args.project_store {
        context.app.refuse_inside_agent("store --project-store")?;
    }
    if args.project_store || args.own_store {
        store.choose(args.project_store)?
    } else {
        store.follow_choice()?
    }
    let only_reads = matches!(
        args.command,
        Command::List { .. }
            | Command::Show { .. }
            | Command::Verify { .. }
            | Command::Config
            | Command::SelfImprove
            | Command::Status { .. }
            | Command::VerifyGate(_)
            | Command::Policy(_)
            | Command::Capabilities(_)
            | Command::FederatedMerge { dry_run: true, .. }
    ) || matches!(&args.command, Command::Dispatch(dispatch) if !dispatch.live);
    match store.check_writable() {
        _ if only_reads => {}
        // Nobody watches such a build, and it must not be lost.
        Err(error @ (Error::NotAgreed { .. } | Error::OutsideProject { .. }))
            if matches!(args.command, Command::Auto(_)) =>
        {
            ui.warn(&[format!("{error}; this build goes to baton's own store")]);
            store.use_own();
        }
        Err(error @ Error::NotAgreed { .. }) if ask::is_possible() && !context.app.is_inside_agent() => {
            ui.note(
                &format!("{error}. If you say no, they go to baton's own store.").replacen("the", "The", 1),
            );
            store.choose(ask::confirm("Write them there?", "--project-store")?)?;
        }
        writable => writable?,
    }
    Ok(store)
}

/// For the verbs that always print JSON. It is indented for a terminal.
fn report(context: &Context, ok: bool, result: &impl Serialize) -> Result<(), AppError> {
    let mut report = serde_json::Map::from_iter([("ok".to_owned(), ok.into())]);
    report.extend(json!(result).as_object().cloned().unwrap_or_default());
    let mut out = context.ui.stdout();
    let is_for_reading = context.ui.width().is_some() && !context.json;
    out.line(&if is_for_reading { to_indented_json(&report)? } else { to_json(&report)? })?;
    Ok(out.finish()?)
}

/// Fails if there is a reason to.
fn unless_none(
    kind: ErrorCode,
    what: &str,
    reasons: impl IntoIterator<Item = String>,
) -> Result<(), AppError> {
    let reasons: String = reasons.into_iter().map(|reason| format!("\n  {reason}")).collect();
    if reasons.is_empty() { Ok(()) } else { Err(AppError::new(kind, format!("{what}{reasons}"))) }
}

/// The gate's verbs have one code for no match and for several.
fn one_match(error: Error) -> AppError {
    match error {
        Error::NoMatch { .. } => AppError::from(error).with_exit_code(ErrorCode::Ambiguous as u8),
        other => other.into(),
    }
}
