use baton_app::AppError;
use baton_app::sessions::{ListRequest, SessionList, by_task};

use crate::Context;
use crate::args::{FilterArgs, HostArg};
use crate::ui::sessions::{self, Row};

/// List your tasks in every agent, newest first
///
/// A task is a session and the copies that were made of it. Each row shows the session with the
/// task's latest work, and the agents that the task went through. With --json, every session is listed.
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,

    /// Show at most this many tasks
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

impl Args {
    pub fn of_host(name: Option<String>) -> Self {
        Self { host: HostArg { name }, ..Self::default() }
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let list = app.list(&ListRequest {
        filter: args.filter.to_filter(context, args.subagents)?,
        limit: args.limit,
        by_task: !json && !args.subagents,
        host: args.host.name.clone(),
    })?;
    ui.warn(&list.warnings);
    if *json {
        ui.print_json(&list)?;
    } else {
        print(context, &list, args.copies)?;
    }
    if !json || list.coverage.is_own_project_only {
        sessions::explain(ui, &list.coverage);
    }
    // The process is about to end, and freeing the catalog would only delay that.
    std::mem::forget(list);
    Ok(())
}

fn print(Context { app, ui, .. }: &Context, list: &SessionList, with_copies: bool) -> Result<(), AppError> {
    if list.sessions.is_empty() {
        ui.note("No sessions found.");
        return Ok(());
    }
    let mut rows = Vec::new();
    for task in by_task(&list.sessions, |session| *session) {
        rows.push(Row::Task(task[0]));
        rows.extend(task[1..].iter().copied().filter(|_| with_copies).map(Row::UnderTask));
    }
    let mut out = ui.paged(&app.env);
    sessions::rows(ui, &mut out, &rows)?;
    Ok(out.finish()?)
}
