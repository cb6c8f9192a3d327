use std::io;
use std::path::Path;

use baton_app::AppError;
use baton_session::Brief;

use crate::Context;
use crate::args::{HostArg, SessionArg};
use crate::ui::{Output, bundles, sessions, style, usage};

/// Say where a session stands
///
/// Prints the objective, the latest request, the last reply, open plan items, changed files, commands that
/// still fail, the last test or build, and how the session ended. baton reads all of this from the
/// transcript, and asks no model.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// Replace secrets, as a handoff does
    #[arg(long)]
    redact: bool,

    #[command(flatten)]
    host: HostArg,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, .. } = context;
    let report = app.brief(args.session.locate(context, &args.host)?, args.redact, context)?;
    ui.warn(&report.warnings);
    if context.json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.paged(&app.env);
    sessions::heading(ui, &mut out, &report.session)?;
    usage::of_session(&mut out, report.session.model.as_deref(), report.tokens)?;
    report.opened_bundle.iter().try_for_each(|bundle| bundles::cover(ui, &mut out, bundle))?;
    let mut brief = report.brief;
    // The heading has named the directory. A program that reads the text gets whole paths.
    if let Some(cwd) = report.session.cwd.as_ref().filter(|_| ui.width().is_some()) {
        for file in &mut brief.files_changed {
            *file = ui.path(Path::new(file).strip_prefix(cwd).unwrap_or(Path::new(file)));
        }
    }
    print_sections(&mut out, &brief)?;
    Ok(out.finish()?)
}

fn print_sections(out: &mut Output, brief: &Brief) -> io::Result<()> {
    brief.sections().iter().try_for_each(|(heading, text)| {
        out.line("")?;
        out.spans(&[(style::ACCENT, heading)])?;
        out.block((style::PLAIN, "  "), style::PLAIN, text)
    })
}
