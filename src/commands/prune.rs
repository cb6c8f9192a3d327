use baton_app::{App, AppError, ErrorCode};
use baton_handoff::prune;
use baton_history::Listed;
use baton_session::Session;
use baton_session::text::count;
use serde_json::json;

use crate::Context;
use crate::args::FilterArgs;
use crate::ui::{ask, sessions};

/// Remove the copies that baton wrote and nobody worked in
///
/// It lists them and asks first. An agent's own sessions are never removed, and neither is a copy that
/// is open, or that is the only record of its work on this machine.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,

    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,

    /// Remove them without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let mut copies = prune::unused_copies(env, &args.filter.to_filter(env, false)?);
    if let Some(mut view) = context.app.agent_view()? {
        copies.retain_mut(|copy| {
            view.describe(&copy.summary.session).map(|it| copy.summary.session = it).is_some()
        });
    }
    let must_ask = !args.yes && !args.dry_run && !copies.is_empty();
    if !context.json || must_ask {
        let mut out = if context.json { ui.stderr() } else { ui.stdout() };
        sessions::table(ui, &mut out, &sessions_of(&copies))?;
        out.finish()?;
    }
    if must_ask && !ask::confirm(&format!("Remove {}?", unused(copies.len())), "--yes")? {
        return Err(AppError::declined("nothing was removed"));
    }
    let prune::PruneReport { removed, warnings } = match args.dry_run {
        true => prune::PruneReport { removed: copies, warnings: Vec::new() },
        false => prune::remove(env, copies),
    };
    ui.warn(&warnings);
    if context.json {
        let removed = sessions_of(&removed);
        ui.print_json(&json!({ "removed": removed, "dry_run": args.dry_run, "warnings": warnings }))?;
    } else if removed.is_empty() && warnings.is_empty() {
        ui.note("There are no unused copies.");
    } else {
        ui.note(&format!(
            "{} {}.",
            if args.dry_run { "Would remove" } else { "Removed" },
            unused(removed.len())
        ));
    }
    match warnings.len() {
        0 => Ok(()),
        failed => Err(AppError::new(ErrorCode::Failed, format!("{} not removed", count(failed, "session")))),
    }
}

fn sessions_of(copies: &[Listed]) -> Vec<&Session> {
    copies.iter().map(|copy| &copy.summary.session).collect()
}

fn unused(copies: usize) -> String {
    format!("{copies} unused {}", if copies == 1 { "copy" } else { "copies" })
}
