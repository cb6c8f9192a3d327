use std::io;

use baton_app::AppError;
use baton_history::IndexReport;
use baton_session::text::count;
use indicatif::DecimalBytes;

use crate::Context;
use crate::ui::progress::IndexBar;
use crate::ui::{Output, Ui, style};

/// How many files with no conversation are named. The JSON has them all.
const EMPTY_SHOWN: usize = 5;

/// Bring the search index up to date, and say what it covers
///
/// `baton search` does this by itself. The index is a cache, and can be deleted. It holds the words of
/// your sessions, so keep it as private as they are.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Delete the index and build it again
    #[arg(long)]
    rebuild: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, .. } = context;
    let mut bar = IndexBar::default();
    let report = app.update_index(args.rebuild, &mut |progress| bar.show(progress))?;
    drop(bar);
    ui.warn(&report.warnings);
    if context.json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.stdout();
    print(ui, &mut out, &report)?;
    Ok(out.finish()?)
}

fn print(ui: &Ui, out: &mut Output, report: &IndexReport) -> io::Result<()> {
    let heading = format!("Indexed {} of {}", report.indexed, count(report.seen, "session"));
    out.spans(&[(style::HEADING, &heading), (style::PLAIN, &format!(" ({} new or changed)", report.read))])?;
    for (agent, sessions) in &report.indexed_by_agent {
        out.field(agent, &sessions.to_string())?;
    }
    if report.unindexed > 0 {
        out.field(
            "waiting",
            &format!("{}, which another baton process is still indexing", report.unindexed),
        )?;
    }
    let (unreadable, empty): (Vec<_>, Vec<_>) = report.skipped.iter().partition(|each| each.is_unreadable);
    unreadable.iter().try_for_each(|each| out.field("skipped", &each.reason))?;
    for each in empty.iter().take(EMPTY_SHOWN) {
        out.field("skipped", &format!("{}: {}", ui.tilde(&each.path), each.reason))?;
    }
    if let Some(more @ 1..) = empty.len().checked_sub(EMPTY_SHOWN) {
        out.field("skipped", &format!("{more} more with no conversation; --json lists them"))?;
    }
    let (size, history) = (DecimalBytes(report.index_bytes), DecimalBytes(report.history_bytes));
    out.field("index", &format!("{size} in {}, for {history} of history", ui.tilde(&report.path)))
}
