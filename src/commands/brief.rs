use std::io;
use std::path::Path;

use baton_agents::Transcript;
use baton_app::{App, AppError};
use baton_bundle::Bundle;
use baton_session::{Brief, Session};
use serde::Serialize;
use serde_json::Value;

use super::remote::{HostArg, Remote};
use crate::Context;
use crate::args::SessionArg;
use crate::ui::{Output, bundles, sessions, style};

/// Say where a session stands
///
/// The objective, the latest request, the last reply, open plan items, files changed, commands still
/// failing, the last test or build, and how it ended. All of it is read from the transcript; no
/// model is asked.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// Replace secrets, as a hand-off does
    #[arg(long)]
    redact: bool,

    #[command(flatten)]
    host: HostArg,
}

#[derive(Serialize)]
struct Report {
    session: Session,
    #[serde(flatten)]
    brief: Brief,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundle: Option<baton_app::BundleDetails>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Value>,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    if let Some(remote) = args.host.remote(context)? {
        return print(context, &ask(&remote, args)?, None);
    }
    let env = &context.app.env;
    let named = args.session.open(context)?;
    let (Transcript { mut summary, outline, mut bodies }, redactor) =
        context.app.read(&named.source, args.redact)?;
    let subagent_changes = match &named.bundle {
        Some(bundle) => bundle.manifest.subagent_changes.clone(),
        None => baton_history::subagent_changes(env, &named.source, &mut summary),
    };
    let brief = Brief::of(&outline, summary.session.cwd.as_deref(), &subagent_changes, &mut bodies)?;
    summary.warnings.extend(named.warning().as_ref().map(crate::language::say));
    let mut report = Report {
        session: summary.session,
        brief,
        bundle: named.details(),
        warnings: summary.warnings,
        origin: None,
    };
    if let Some(mut redactor) = redactor {
        redactor.session(&mut report.session);
        report.brief.edit_text(&mut |text| redactor.text(text));
    }
    print(context, &report, named.bundle.as_ref())
}

fn ask(remote: &Remote<'_>, args: &Args) -> Result<Report, AppError> {
    let session = remote.session(&args.session)?;
    let answer = remote.peer().brief((&session).into())?;
    let (brief, mut warnings) = (answer.content.1.brief, answer.content.1.warnings);
    if !answer.terms.is_full {
        warnings.push(format!("{} shares only the last reply, and how it ended", remote.host.name));
    }
    Ok(Report { session, brief, bundle: None, warnings, origin: Some(remote.origin()) })
}

fn print(context: &Context, report: &Report, bundle: Option<&Bundle>) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    ui.warn(&report.warnings);
    if context.json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.paged(env);
    sessions::heading(ui, &mut out, &report.session)?;
    bundle.iter().try_for_each(|bundle| bundles::cover(ui, &mut out, bundle))?;
    let mut brief = report.brief.clone();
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
