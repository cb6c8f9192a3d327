use baton_app::sessions::ArchiveRequest;
use baton_app::{AppError, ErrorCode};
use baton_history::archive::ArchiveReport;
use baton_session::Session;
use baton_session::text::count;
use indicatif::DecimalBytes;

use crate::Context;
use crate::args::FilterArgs;
use crate::ui::progress::IndexBar;
use crate::ui::{sessions, style};

/// Keep compressed copies of sessions, so that an agent's clean-up cannot lose them
///
/// Claude Code and Gemini CLI delete sessions after 30 days. Once the agent has deleted an archived
/// session, baton lists, shows and resumes it like any other. Only what changed is copied, and a
/// session's subagents are archived with it. The copies are not redacted.
///
/// After `baton setup`, hooks archive the sessions that an agent would delete. Set archive.enabled to
/// archive every session whenever baton reads the history.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// Archive only these sessions, even if you made the archive forget them [default: every session]
    #[arg(value_name = "SESSION", conflicts_with = "FilterArgs")]
    sessions: Vec<String>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Archive only sessions that an agent will delete, as the hooks do. If you delete such a session yourself, its copy goes too
    #[arg(long, conflicts_with_all = ["sessions", "FilterArgs"])]
    before_cleanup: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the archived sessions, including those that the agents still have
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
        /// A session's id or its first or last few characters, or AGENT:ID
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
            Err(AppError::usage("filters must come after the subcommand")
                .hint("write `baton archive list FILTERS`"))
        }
        Some(Command::List { filter, subagents }) => list(context, filter, *subagents),
        Some(Command::Forget { session, yes }) => forget(context, session, *yes),
    }
}

fn update(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, .. } = context;
    let report = app.archive(match &args.sessions[..] {
        [] if args.before_cleanup => ArchiveRequest::BeforeCleanup,
        [] => ArchiveRequest::Matching(args.filter.to_filter(context, false)?),
        named => ArchiveRequest::Named(named.to_vec()),
    })?;
    ui.warn(&report.warnings);
    if context.json {
        ui.print_json(&report)?;
    } else {
        let mut out = ui.stdout();
        out.line(&summary(&report))?;
        out.finish()?;
        if report.forgotten > 0 {
            ui.hint("`baton archive SESSION` archives a forgotten session again");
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
    let Context { app, ui, .. } = context;
    let contents = app.list_archive(&filter.to_filter(context, subagents)?)?;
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
    let mut out = ui.paged(&app.env);
    sessions::table(ui, &mut out, &rows.iter().collect::<Vec<_>>())?;
    let total = format!(
        "{}, {gone} of them only in the archive; the archive takes {}",
        count(rows.len(), "session"),
        DecimalBytes(contents.bytes)
    );
    out.spans(&[(style::DIM, &total)])?;
    Ok(out.finish()?)
}

fn forget(context: &Context, reference: &str, yes: bool) -> Result<(), AppError> {
    let Context { app, ui, .. } = context;
    let mut bar = IndexBar::default();
    let report = app.forget_archived(reference, yes, context, &mut |progress| bar.show(progress))?;
    drop(bar);
    if context.json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.stdout();
    out.line(&format!("Forgot {}", report.subject()))?;
    out.finish()?;
    if report.forgotten.iter().any(|session| session.source_exists) {
        ui.note(
            "The agent's own files are still there. They are not archived again unless you name the session.",
        );
    }
    Ok(())
}
