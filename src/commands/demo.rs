//! A real hand-off of a made-up session, in a home of its own.

use std::path::Path;

use baton_agents::{Agent, Source, sample};
use baton_app::AppError;
use baton_handoff::ResumeOptions;
use baton_os::fs;
use baton_session::text::one_line;
use baton_session::{Body, EventLoader, Kind, NoticeKind};
use baton_state::Env;
use serde_json::json;

use crate::Context;
use crate::ui::{Output, events, sessions, style};

pub fn run(context: &Context) -> Result<(), AppError> {
    let folder = context.app.env.temporary_folder("baton-demo-")?;
    let (env, project) = (Env::isolated(folder.path()), folder.path().join("tides"));
    fs::create_private_dir(&project)?;
    sample::write(&env)?;

    let source = baton_history::resolve(&env, sample::REFERENCE)?;
    let request = ResumeOptions {
        cwd: Some(project),
        ..ResumeOptions::new(&context.app.settings, Agent::named(sample::TARGET))
    };
    let mut resumed = baton_handoff::resume(&env, &source, &request)?;
    // This home has no Codex to register the session with.
    resumed.warnings.clear();
    let copy = baton_history::resolve(&env, resumed.id.as_deref().unwrap_or_default())?;
    let (before, after) = (bodies(&source)?, bodies(&copy)?);
    if context.json {
        let mut report = json!(resumed);
        report["closing_note"] = after.last().map(Body::text).into();
        return Ok(context.ui.print_json(&report)?);
    }

    let (mut out, columns) = (context.ui.stdout(), context.ui.width().unwrap_or(usize::MAX));
    out.spans(&[(style::HEADING, "A sample Claude Code session has just hit its usage limit:\n")])?;
    summarise(&mut out, columns, &before, resumed.source.cwd.as_deref().unwrap_or_default())?;
    out.spans(&[(style::ACCENT, "\n$ baton resume --in codex")])?;
    super::resume::print(&context.ui, &mut out, &resumed)?;
    out.spans(&[(style::HEADING, "\nRead back from the new Codex session, in Codex's own tools:\n")])?;
    summarise(&mut out, columns, &after, &resumed.cwd)?;
    out.spans(&[(style::HEADING, "\nIt ends with this note for the model:\n")])?;
    // Its last line is JSON, for baton itself.
    let note = after.last().map_or("", Body::text).trim_end();
    out.block((style::DIM, "  │ "), style::PLAIN, note.rsplit_once('\n').map_or(note, |(words, _)| words))?;
    out.line("\nThat was in a temporary folder.")?;
    out.line("In a project of your own, run `baton resume --in AGENT`.")?;
    Ok(out.finish()?)
}

fn bodies(source: &Source) -> Result<Vec<Body>, AppError> {
    let mut transcript = source.open()?;
    transcript.outline.entries.iter().map(|entry| Ok(transcript.bodies.load(entry)?.body)).collect()
}

fn summarise(out: &mut Output, columns: usize, bodies: &[Body], cwd: &str) -> Result<(), AppError> {
    for body in bodies {
        let (name, text, status) = match body {
            Body::Notice { notice: NoticeKind::Handoff, .. } => continue,
            Body::Notice { notice, content } => (notice.name(), content.text.clone(), None),
            Body::Tool(call) => (call.name.as_str(), call.subject(), events::status(call)),
            _ => (body.kind().name(), body.text().to_owned(), None),
        };
        let name_style = match body.kind() {
            Kind::Prompt => style::USER,
            Kind::Reply => style::AGENT,
            Kind::Tool => style::ACCENT,
            Kind::Reasoning | Kind::Compaction | Kind::Notice => style::DIM,
        };
        let text = one_line(&text.replace(&Path::new(cwd).join("").display().to_string(), ""), usize::MAX);
        let status = status.map(|status| format!("  [{status}]")).unwrap_or_default();
        let name = format!("  {name:13} ");
        out.spans(&[
            (name_style, &name),
            (style::PLAIN, &sessions::fit(&text, columns.saturating_sub(name.len() + status.len()).max(20))),
            (style::FAILURE, &status),
        ])?;
    }
    Ok(())
}
