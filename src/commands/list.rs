use baton_history::{Catalog, Filter, archive};
use baton_link::services::history;
use baton_session::Session;
use serde_json::{Value, json};

use super::remote::{self, HostArg};
use crate::Context;
use crate::args::FilterArgs;
use crate::error::{CliError, no_sessions_hint};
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

    #[command(flatten)]
    host: HostArg,
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    let env = &context.env;
    let filter = args.filter.to_filter(env, args.subagents)?;
    if let Some(remote) = args.host.remote(context)? {
        let found = remote.peer().find_all(&history::criteria(filter), args.limit)?;
        let sessions: Vec<Session> = found.rows.into_iter().map(|row| history::titled(row.profile)).collect();
        return print(context, &sessions.iter().collect::<Vec<_>>(), &found.warnings, Some(remote.origin()));
    }
    let catalog = super::catalog(context, &filter.agents);
    let listed = catalog.list(&filter, args.limit);
    let all = Some(&listed[..]).filter(|listed| args.limit != Some(listed.len()));
    catalog.warnings.extend(archive::expiry_warning(env, catalog, all));
    let sessions: Vec<&Session> = listed.iter().map(|each| &each.summary.session).collect();
    print(context, &sessions, &catalog.warnings, None)?;
    if sessions.is_empty() {
        explain_if_there_are_none(context);
    }
    Ok(())
}

/// After an empty result, which a filter or a query does not explain.
pub fn explain_if_there_are_none(Context { env, ui, json, .. }: &Context) {
    if !json && Catalog::discover(env, &[]).list(&Filter::default(), Some(1)).is_empty() {
        ui.hint(&no_sessions_hint());
    }
}

fn print(
    context: &Context,
    sessions: &[&Session],
    warnings: &[String],
    origin: Option<Value>,
) -> Result<(), CliError> {
    let Context { env, ui, .. } = context;
    ui.warn(warnings);
    if context.json {
        return Ok(ui.print_json(&remote::with_origin(
            origin,
            json!({ "sessions": sessions, "warnings": warnings }),
        ))?);
    }
    if sessions.is_empty() {
        ui.note("No sessions found.");
        return Ok(());
    }
    let mut out = ui.paged(env);
    sessions::table(ui, &mut out, sessions)?;
    Ok(out.finish()?)
}
