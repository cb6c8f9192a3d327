use baton_app::{App, AppError, ErrorCode};
use baton_history::archive::{self, ArchiveReport, Forgetting, Selection};
use baton_history::{Catalog, Index};
use baton_session::Session;
use baton_session::text::count;
use indicatif::DecimalBytes;
use serde_json::json;

use crate::Context;
use crate::args::FilterArgs;
use crate::ui::progress::IndexBar;
use crate::ui::{ask, sessions, style};

/// Keep compressed copies of sessions, which outlive their agents' clean-up
///
/// Claude Code and Gemini CLI delete sessions after 30 days. Once its source is gone, an archived
/// session is listed, shown and resumed like any other. Only what changed is copied, and a session
/// brings its subagents. Copies are not redacted.
///
/// After `baton setup`, the hooks do this for the sessions that would be cleaned up. Set archive.enabled
/// to do it for every session, whenever baton looks at the history.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// Only these, even if they were forgotten [default: every session]
    #[arg(value_name = "SESSION", conflicts_with = "FilterArgs")]
    sessions: Vec<String>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Copy only against the agents' clean-up, as the hooks do: a session that you delete loses its copy
    #[arg(long, conflicts_with_all = ["sessions", "FilterArgs"])]
    before_cleanup: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the copies, whether or not their sources are gone
    List {
        #[command(flatten)]
        filter: FilterArgs,

        /// Include subagents' sessions
        #[arg(long)]
        subagents: bool,
    },
    /// Remove the copy of a session and of its subagents, for good
    ///
    /// The agent's own files are left alone. The session is not archived again unless you name it.
    Forget {
        /// An id, a unique start or end of one, or AGENT:ID
        session: String,

        /// Do not ask, even if the copy is the only one left
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    match &args.command {
        None => update(context, args),
        Some(_) if args.filter != FilterArgs::default() => {
            Err(AppError::usage("a filter is before the subcommand")
                .hint("write `baton archive list FILTERS`"))
        }
        Some(Command::List { filter, subagents }) => list(context, filter, *subagents),
        Some(Command::Forget { session, yes }) => forget(context, session, *yes),
    }
}

fn update(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let selection = if args.sessions.is_empty() {
        Selection::Matching(args.filter.to_filter(env, false)?)
    } else {
        let named = args.sessions.iter().map(|reference| context.app.resolve(Some(reference)));
        Selection::Named(named.collect::<Result<_, _>>()?)
    };
    let report =
        if args.before_cleanup { archive::before_cleanup(env)? } else { archive::update(env, &selection)? };
    ui.warn(&report.warnings);
    if context.json {
        ui.print_json(&report)?;
    } else {
        let mut out = ui.stdout();
        out.line(&summary(&report))?;
        out.finish()?;
        if report.forgotten > 0 {
            ui.hint("`baton archive SESSION` brings back one that was forgotten");
        }
    }
    match report.failed {
        0 => Ok(()),
        failed => Err(AppError::new(
            ErrorCode::Failed,
            format!("{} could not be archived", count(failed, "session")),
        )),
    }
}

fn summary(report: &ArchiveReport) -> String {
    let ArchiveReport { added, updated, unchanged, kept, forgotten, failed, source_bytes, bytes, .. } =
        *report;
    let mut line = format!("{added} added, {updated} updated, {unchanged} unchanged");
    for (number, what) in [(kept, "kept as before"), (forgotten, "forgotten"), (failed, "failed")] {
        if number > 0 {
            line += &format!(", {number} {what}");
        }
    }
    if bytes > 0 {
        line += &format!(" ({} compressed to {})", DecimalBytes(source_bytes), DecimalBytes(bytes));
    }
    line
}

fn list(context: &Context, filter: &FilterArgs, subagents: bool) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let mut contents = archive::list(env, &filter.to_filter(env, subagents)?)?;
    if let Some(mut view) = context.app.agent_view()? {
        contents
            .sessions
            .retain_mut(|each| view.describe(&each.session).map(|it| each.session = it).is_some());
        contents.warnings.clear();
    }
    ui.warn(&contents.warnings);
    if context.json {
        return Ok(ui.print_json(&contents)?);
    }
    if contents.sessions.is_empty() {
        ui.note("No archived sessions found.");
        return Ok(());
    }
    // As in `baton list`, the mark is on those that are only in the archive.
    let rows = contents
        .sessions
        .iter()
        .map(|each| Session { archived: !each.source_exists, ..each.session.clone() });
    let rows: Vec<Session> = rows.collect();
    let gone = rows.iter().filter(|session| session.archived).count();
    let mut out = ui.paged(env);
    sessions::table(ui, &mut out, &rows.iter().collect::<Vec<_>>())?;
    let total = format!(
        "{}, {gone} only here; the archive takes {}",
        count(rows.len(), "session"),
        DecimalBytes(contents.bytes)
    );
    out.spans(&[(style::DIM, &total)])?;
    Ok(out.finish()?)
}

fn forget(context: &Context, reference: &str, yes: bool) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let plan = Forgetting::plan(env, reference)?;
    let mut what: String =
        plan.sessions.iter().take(1).map(|first| format!("{}:{}", first.agent, first.id)).collect();
    if plan.sessions.len() > 1 {
        what += &format!(" and {}", count(plan.sessions.len() - 1, "subagent"));
    }
    if !yes && plan.sessions.iter().any(|session| !session.source_exists) {
        confirm(&what, plan.is_exact)?;
    }
    let forgotten = plan.carry_out()?;
    if forgotten.iter().any(|session| !session.source_exists) {
        let mut bar = IndexBar::default();
        Index::new(env).purge(&Catalog::discover(env, &[]), &mut |progress| bar.show(progress))?;
    }
    if context.json {
        return Ok(ui.print_json(&json!({ "forgotten": forgotten }))?);
    }
    let mut out = ui.stdout();
    out.line(&format!("Forgot {what}"))?;
    out.finish()?;
    if forgotten.iter().any(|session| session.source_exists) {
        ui.note(
            "The agent's own files are still there. They are not archived again unless you name the session.",
        );
    }
    Ok(())
}

/// Away from a terminal a whole id is consent enough. A part of one could have met the wrong session.
fn confirm(what: &str, is_exact: bool) -> Result<(), AppError> {
    if !ask::is_possible() {
        let refusal = AppError::usage(format!("the archive has the only copy of {what}"));
        return if is_exact { Ok(()) } else { Err(refusal.hint("give the whole id, or --yes")) };
    }
    let is_yes =
        ask::confirm(&format!("The archive has the only copy of {what}. Remove it for good?"), "--yes")?;
    if is_yes { Ok(()) } else { Err(AppError::declined("nothing was forgotten")) }
}
