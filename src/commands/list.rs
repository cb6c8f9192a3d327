use baton_app::error::no_sessions_hint;
use baton_app::{App, AppError};
use baton_history::{Catalog, Filter, archive};
use baton_remote::history;
use baton_session::Session;
use serde_json::{Value, json};

use super::remote::{self, HostArg};
use crate::Context;
use crate::args::FilterArgs;
use crate::ui::sessions::{self, Row};

/// List your tasks in every agent, newest first
///
/// A task is a session and the copies that were made of it. Its row shows the session with the latest
/// work, and the agents that the work went through. The JSON has every session.
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,

    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// Show each task's other sessions under it
    #[arg(long)]
    copies: bool,

    /// Include subagents' sessions
    #[arg(long)]
    subagents: bool,

    #[command(flatten)]
    host: HostArg,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let env = &context.app.env;
    let filter = args.filter.to_filter(env, args.subagents)?;
    if let Some(remote) = args.host.remote(context)? {
        let found = remote.peer().find_all(&history::criteria(filter), args.limit)?;
        let sessions: Vec<Session> = found.rows.into_iter().map(|row| history::titled(row.profile)).collect();
        return print(
            context,
            args,
            &sessions.iter().collect::<Vec<_>>(),
            &found.warnings,
            Some(remote.origin()),
        );
    }
    if let Some(mut view) = context.app.agent_view()? {
        let sessions = view.list(&filter, args.limit)?;
        print(context, args, &sessions.iter().collect::<Vec<_>>(), &[], None)?;
        explain_limit(context);
        return Ok(());
    }
    let catalog = &mut context.app.catalog(&[]);
    let (listed, found) = if context.json || args.subagents {
        let mut listed = catalog.list(&filter, args.limit);
        let (tasks, found) = (catalog.tasks(&listed), listed.len());
        listed.iter_mut().for_each(|each| tasks.describe(&mut each.summary.session));
        (listed, found)
    } else {
        let tasks = catalog.list_tasks(&filter, args.limit);
        let (found, all) = (tasks.len(), tasks.into_iter().flat_map(|task| task.sessions.into_iter().rev()));
        (all.filter(|each| filter.matches(&each.summary.session)).collect(), found)
    };
    let all = Some(&listed[..]).filter(|_| args.limit != Some(found));
    catalog.warnings.extend(archive::expiry_warning(env, catalog, all));
    let sessions: Vec<&Session> = listed.iter().map(|each| &each.summary.session).collect();
    print(context, args, &sessions, &catalog.warnings, None)?;
    if sessions.is_empty() {
        explain_if_there_are_none(context);
    }
    Ok(())
}

/// Tells an agent that there may be more than it was shown.
pub fn explain_limit(context: &Context) {
    if context.app.is_inside_agent() && !context.app.settings.agents_read_all_projects() {
        context.ui.hint(baton_history::shared::OWN_PROJECT_ONLY);
    }
}

/// After an empty result, which a filter or a query does not explain.
pub fn explain_if_there_are_none(Context { app: App { env, .. }, ui, json, .. }: &Context) {
    if !json && Catalog::discover(env, &[]).list(&Filter::default(), Some(1)).is_empty() {
        ui.hint(&crate::language::say(&no_sessions_hint()));
    }
}

fn print(
    context: &Context,
    args: &Args,
    sessions: &[&Session],
    warnings: &[String],
    origin: Option<Value>,
) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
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
    let mut rows = Vec::new();
    for task in sessions::by_task(sessions.iter().copied(), |session| *session) {
        rows.push(Row::Task(task[0]));
        rows.extend(task[1..].iter().copied().filter(|_| args.copies).map(Row::UnderTask));
    }
    sessions::rows(ui, &mut out, &rows)?;
    Ok(out.finish()?)
}
