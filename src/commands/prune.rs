use baton_app::{AppError, ErrorCode};
use baton_session::text::count;

use crate::Context;
use crate::args::FilterArgs;
use crate::ui::sessions;

/// Remove the copies that baton wrote and nobody worked in
///
/// baton lists the copies and asks first. An agent's own sessions are never removed, and neither is a copy that
/// is open, or that is the only record of its work on this machine.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,

    /// List the copies, and remove nothing
    #[arg(long)]
    dry_run: bool,

    /// Remove the copies without asking
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let plan = app.plan_prune(&args.filter.to_filter(context, false)?, args.dry_run, args.yes)?;
    if !json || plan.will_ask() {
        let mut out = if *json { ui.stderr() } else { ui.stdout() };
        sessions::table(ui, &mut out, &plan.sessions())?;
        out.finish()?;
    }
    let result = app.run_prune(plan, context)?;
    ui.warn(&result.warnings);
    if *json {
        ui.print_json(&result)?;
    } else if result.removed.is_empty() && result.warnings.is_empty() {
        ui.note("There are no unused copies.");
    } else {
        let verb = if result.dry_run { "Would remove" } else { "Removed" };
        ui.note(&format!("{verb} {}.", count(result.removed.len(), "unused copy")));
    }
    match result.warnings.len() {
        0 => Ok(()),
        failed => Err(AppError::new(ErrorCode::Failed, format!("{} not removed", count(failed, "session")))),
    }
}
