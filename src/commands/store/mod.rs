//! The verbs and flags are those of agents-handoff.

mod approval;
mod entries;
mod gate;
mod runtime;

use std::path::PathBuf;

use baton_app::store::StoreChoice;
use baton_app::{AppError, CheckedReport};
use serde::Serialize;

use crate::Context;
use crate::ui::{to_indented_json, to_json};

const ENTRY: &str =
    "A store entry: the start of its name or session id, with PROJECT/ in front if that is ambiguous";
const OTHER_VERBS: &str = "Other commands, each with its own --help: auto, rename, retitle, merge, federated-merge, \
    index, self-improve, config, policy, job, resume, status, capabilities";

/// Keep signed copies of sessions, and check that work reported as done was tested
///
/// The store is a folder with one store entry for each session that you add. Before an entry goes to the
/// next agent, baton can check its claim that the work is done against the tests that the session ran.
///
/// The store is the first of these that is found: HANDOFFS_ROOT, the folder that a handoff.config.json in or
/// above this directory names, a handoffs/ folder there, or baton's own store. baton writes to a project's
/// store only after you agree. Stores of agents-handoff open as they are.
#[derive(Debug, clap::Args)]
#[command(after_help = OTHER_VERBS)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// Agree that store entries are written to the store that this project names, from now on
    #[arg(long, global = true, conflicts_with = "own_store")]
    project_store: bool,

    /// Use baton's own store in this project, from now on
    #[arg(long, global = true)]
    own_store: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    #[command(long_flag = "handoff")]
    Build(entries::BuildArgs),
    #[command(hide = true)]
    Auto(entries::AutoArgs),
    /// List the store entries, newest first
    List {
        /// List only the entries of this project, or those whose names start with this
        #[arg(value_name = "PROJECT|PREFIX")]
        filter: Option<String>,
    },
    /// Print a store entry's HANDOFF.md
    Show {
        #[arg(help = ENTRY)]
        entry: String,
    },
    /// Check a store entry's hashes and signature
    Verify {
        #[arg(help = ENTRY)]
        entry: String,
    },
    /// Move a store entry to another project
    #[command(hide = true)]
    Rename {
        #[arg(help = ENTRY)]
        entry: String,
        /// Its new project
        project: String,
    },
    /// Give a store entry another name
    #[command(hide = true)]
    Retitle {
        #[arg(help = ENTRY)]
        entry: String,
        /// Its new name
        name: String,
    },
    /// Combine the turns of two store entries into one entry, in order of time
    #[command(hide = true)]
    Merge {
        #[arg(help = ENTRY)]
        first: String,
        /// The other store entry
        second: String,
    },
    /// Copy the entries of other stores that verify and are newer than this store's
    #[command(hide = true)]
    FederatedMerge {
        /// The root folder of another store
        #[arg(long, value_name = "ROOT", required = true, num_args = 1..)]
        from: Vec<PathBuf>,
        /// Say what would be copied, and copy nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Write INDEX.json again
    #[command(hide = true)]
    Index,
    /// Report long sessions whose brief is short
    #[command(hide = true)]
    SelfImprove,
    /// Print the store's folder, and how it was found
    #[command(hide = true)]
    Config,
    VerifyGate(gate::VerifyGateArgs),
    Promote(gate::PromoteArgs),
    Dispatch(gate::DispatchArgs),
    #[command(hide = true)]
    Policy(runtime::PolicyArgs),
    /// Run a store entry's verification steps, and save a checkpoint after each
    #[command(hide = true)]
    Job(runtime::JobArgs),
    /// Go on with a job from its checkpoint
    #[command(hide = true)]
    Resume(runtime::JobArgs),
    /// Print a job's checkpoint
    #[command(hide = true)]
    Status {
        #[arg(long, value_name = "ENTRY", help = ENTRY)]
        session: String,
    },
    #[command(hide = true)]
    Capabilities(runtime::CapabilitiesArgs),
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let choice =
        args.project_store.then_some(StoreChoice::Project).or(args.own_store.then_some(StoreChoice::Own));
    let store = &mut context.app.store(choice, context)?;
    match &args.command {
        Command::Build(args) => entries::build(context, store, args),
        Command::Auto(args) => entries::auto(context, store, args),
        Command::List { filter } => entries::list(context, store, filter.as_deref()),
        Command::Show { entry } => entries::show(context, store, entry),
        Command::Verify { entry } => entries::verify(context, store, entry),
        Command::Rename { entry, project } => {
            entries::print_moved(context, "renamed", &store.move_to_project(entry, project)?)
        }
        Command::Retitle { entry, name } => {
            entries::print_moved(context, "retitled", &store.retitle(entry, name)?)
        }
        Command::Config => entries::print_config(context, store.config()),
        Command::Merge { first, second } => print_report(context, &store.merge(first, second)?),
        Command::FederatedMerge { from, dry_run } => print_outcome(context, store.import(from, *dry_run)?),
        Command::Index => print_report(context, &store.write_index()?),
        Command::SelfImprove => print_report(context, &store.short_briefs()?),
        Command::VerifyGate(args) => gate::verify(context, store, args),
        Command::Promote(args) => gate::promote(context, store, args),
        Command::Dispatch(args) => gate::dispatch(context, store, args),
        Command::Policy(args) => runtime::policy(context, store, args),
        Command::Job(args) => print_outcome(context, store.run_job(&args.request(context, false))?),
        Command::Resume(args) => print_outcome(context, store.run_job(&args.request(context, true))?),
        Command::Status { session } => print_report(context, &store.job_status(session)?),
        Command::Capabilities(args) => runtime::capabilities(context, store, args),
    }
}

/// For the verbs that always print JSON. It is indented for a terminal.
fn print_report(context: &Context, report: &impl Serialize) -> Result<(), AppError> {
    let mut out = context.ui.stdout();
    let is_for_reading = context.ui.width().is_some() && !context.json;
    out.line(&if is_for_reading { to_indented_json(report)? } else { to_json(report)? })?;
    Ok(out.finish()?)
}

fn print_outcome(context: &Context, outcome: CheckedReport<impl Serialize>) -> Result<(), AppError> {
    print_report(context, &outcome.report)?;
    outcome.into_result()
}

#[cfg(test)]
mod tests {
    use clap::Subcommand;

    #[test]
    fn the_help_names_every_hidden_verb() {
        let mut store = super::Command::augment_subcommands(clap::Command::new("store"));
        store.build();
        let hidden: Vec<_> =
            store.get_subcommands().filter(|verb| verb.is_hide_set()).map(|verb| verb.get_name()).collect();
        assert!(super::OTHER_VERBS.ends_with(&format!(": {}", hidden.join(", "))), "{hidden:?}");
    }
}
