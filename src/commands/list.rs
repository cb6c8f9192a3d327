use baton_history::archive;
use baton_session::Session;
use serde_json::json;

use crate::Context;
use crate::args::FilterArgs;
use crate::error::CliError;
use crate::ui::sessions;

/// List every agent's sessions, newest first
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,

    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// Include subagents' sessions
    #[arg(long)]
    subagents: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    let Context { env, ui, .. } = context;
    let filter = args.filter.to_filter(env, args.subagents)?;
    let catalog = super::catalog(context, &filter.agents);
    let listed = catalog.list(&filter, args.limit);
    let all = Some(&listed[..]).filter(|listed| args.limit != Some(listed.len()));
    catalog.warnings.extend(archive::expiry_warning(env, catalog, all));
    let sessions: Vec<&Session> = listed.iter().map(|each| &each.summary.session).collect();
    ui.warn(&catalog.warnings);
    if context.json {
        return Ok(ui.print_json(&json!({ "sessions": sessions, "warnings": catalog.warnings }))?);
    }
    if sessions.is_empty() {
        ui.note("No sessions found.");
        return Ok(());
    }
    let mut out = ui.paged(env);
    sessions::table(ui, &mut out, "", &sessions)?;
    Ok(out.finish()?)
}
