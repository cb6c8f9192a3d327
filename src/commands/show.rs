use std::ops::RangeInclusive;

use baton_agents::{Loader, Transcript};
use baton_handoff::Lineage;
use baton_session::text::count;
use baton_session::{Bodies, Body, Entry, Event, Image, Provenance, Redactor, Session};
use serde_json::{Value, json};

use crate::Context;
use crate::args::{Named, SessionArg};
use crate::error::CliError;
use crate::ui::events::EventPrinter;
use crate::ui::{Output, bundles, markdown, sessions, style, to_json};

/// Print a session's conversation
///
/// Only the live branch is shown: turns that were rewound are not, and turns from before a
/// compaction are. Each event has a number, which --events takes.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArg,

    /// Only these events: 7, 7..12, 7.. or ..12
    #[arg(long, short, value_name = "RANGE", value_parser = parse_range)]
    events: Option<RangeInclusive<usize>>,

    /// Only the last N events
    #[arg(long, value_name = "N", conflicts_with = "events")]
    last: Option<usize>,

    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,

    /// Do not fold long tool output on a terminal
    #[arg(long)]
    full: bool,

    /// Replace secrets, as a hand-off does
    #[arg(long)]
    redact: bool,
}

/// Everything but the events, which are loaded one at a time.
struct Shown {
    session: Session,
    files_changed: Vec<String>,
    subagents: Vec<Session>,
    lineage: Lineage,
    warnings: Vec<String>,
    total: usize,
    named: Named,
}

struct Events<'a> {
    entries: std::iter::Zip<std::ops::RangeFrom<usize>, std::slice::Iter<'a, Entry>>,
    bodies: Loader,
    redactor: Option<Redactor>,
}

impl Iterator for Events<'_> {
    type Item = Result<(usize, Event), CliError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (position, entry) = self.entries.next()?;
        Some(self.bodies.load(entry).map_err(CliError::from).map(|mut event| {
            self.redactor.iter_mut().for_each(|redactor| redactor.event(&mut event.body));
            (position, event)
        }))
    }
}

pub fn run(context: &Context, args: &Args) -> Result<(), CliError> {
    let Context { env, ui, .. } = context;
    let named = args.session.open(context, None)?;
    let Transcript { mut summary, outline, bodies } = super::open(&named.source)?;
    summary.warnings.extend(named.warning());
    let total = outline.entries.len();
    let wanted = match (&args.events, args.last) {
        (Some(range), _) if *range.start() > total => {
            return Err(CliError::usage(format!(
                "there is no event {}: the session has {}",
                range.start(),
                count(total, "event")
            )));
        }
        (Some(range), _) => range.start() - 1..total.min(*range.end()),
        (None, last) => total.saturating_sub(last.unwrap_or(total))..total,
    };
    let mut shown = Shown {
        subagents: baton_history::subagents(env, &named.source, &summary),
        files_changed: outline.files_changed(summary.session.cwd.as_deref()),
        lineage: Lineage::default(),
        session: summary.session,
        warnings: summary.warnings,
        total,
        named,
    };
    match Lineage::of(env, &shown.session) {
        Ok(lineage) => shown.lineage = lineage,
        Err(error) => shown.warnings.push(error.to_string()),
    }
    let mut redactor = args.redact.then(Redactor::default);
    if let Some(redactor) = &mut redactor {
        std::iter::once(&mut shown.session)
            .chain(&mut shown.subagents)
            .for_each(|session| redactor.session(session));
        shown.files_changed.iter_mut().for_each(|path| redactor.text(path));
    }
    let mut events = Events { entries: (wanted.start + 1..).zip(&outline.entries[wanted]), bodies, redactor };

    ui.warn(&shown.warnings);
    let mut out = if context.json { ui.stdout() } else { ui.paged(env) };
    if context.json {
        print_json(&mut out, &shown, &mut events)?;
    } else if args.markdown {
        markdown::heading(&mut out, &shown.session)?;
        for event in &mut events {
            let (position, event) = event?;
            markdown::event(&mut out, position, &event.body)?;
        }
    } else {
        let fold = ui.width().is_some() && !args.full && args.events.is_none();
        print_text(context, &mut out, &shown, &mut events, fold)?;
    }
    out.finish()?;
    if let Some(secrets @ 1..) = events.redactor.as_ref().map(Redactor::secrets).filter(|_| !context.json) {
        ui.note(&format!("{} redacted", count(secrets, "secret")));
    }
    Ok(())
}

fn print_text(
    context: &Context,
    out: &mut Output,
    shown: &Shown,
    events: &mut Events<'_>,
    fold: bool,
) -> Result<(), CliError> {
    sessions::heading(&context.ui, out, &shown.session)?;
    shown.named.bundle.iter().try_for_each(|bundle| bundles::cover(&context.ui, out, bundle))?;
    let origin = shown.lineage.origin.iter().map(|origin| ("handed over from", origin));
    for (relation, other) in origin.chain(shown.lineage.copies.iter().map(|copy| ("handed over to", copy))) {
        out.spans(&[(style::DIM, &format!("{relation} {}:{}", other.agent, other.id))])?;
    }
    let provenance = shown.named.bundle.as_ref().and_then(|bundle| bundle.verdict.provenance());
    let user = provenance.as_ref().map_or("you", Provenance::sender);
    let mut printer = EventPrinter { out, user, agent: &shown.session.agent, fold };
    for event in events {
        let (position, event) = event?;
        printer.print(position, &event.body)?;
    }
    if !shown.subagents.is_empty() {
        out.spans(&[(style::HEADING, "\nSubagents")])?;
        for child in &shown.subagents {
            out.spans(&[
                (style::PLAIN, "  "),
                (style::ID, &child.reference()),
                (style::PLAIN, "  "),
                (style::PLAIN, &sessions::label(child)),
            ])?;
        }
    }
    Ok(())
}

fn print_json(out: &mut Output, shown: &Shown, events: &mut Events<'_>) -> Result<(), CliError> {
    out.json(&format!("{{\"session\":{},\"events\":[", to_json(&shown.session)?))?;
    for (index, event) in events.by_ref().enumerate() {
        let (position, event) = event?;
        out.json(if index > 0 { "," } else { "" })?;
        out.json(&to_json(&event_json(position, &event))?)?;
    }
    let rest = to_json(&json!({
        "total_events": shown.total,
        "files_changed": shown.files_changed,
        "subagents": shown.subagents,
        "lineage": shown.lineage,
        "bundle": shown.named.details(),
        "secrets_redacted": events.redactor.as_ref().map(Redactor::secrets),
        "warnings": shown.warnings,
    }))?;
    Ok(out.line(&format!("],{}", &rest[1..]))?)
}

/// Images are described and not included: they are most of some transcripts.
fn event_json(position: usize, Event { at, body }: &Event) -> Value {
    let mut json = json!({ "position": position, "kind": body.kind(), "at": at, "text": body.text() });
    match body {
        Body::Notice { notice, .. } => json["notice"] = json!(notice),
        Body::Tool(call) => {
            json["text"] = call.subject().into();
            json["name"] = json!(call.name);
            json["action"] = call.action.name().into();
            json["input"] = call.input.clone();
            json["result"] = json!(call.result.as_ref().map(|result| {
                json!({ "text": result.content.text, "outcome": result.outcome, "exit_code": result.exit_code })
            }));
        }
        Body::Prompt(_) | Body::Reply { .. } | Body::Reasoning { .. } | Body::Compaction { .. } => {}
    }
    if !body.images().is_empty() {
        let describe = |image: &Image| json!({ "media_type": image.media_type, "bytes": image.data.trim_end_matches('=').len() * 3 / 4 });
        json["images"] = body.images().iter().map(describe).collect();
    }
    json
}

fn parse_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once("..").or(text.split_once(['-', ':'])).unwrap_or((text, text));
    let number =
        |text: &str, default| if text.trim().is_empty() { Some(default) } else { text.trim().parse().ok() };
    match (number(first, 1), number(last, usize::MAX)) {
        (Some(first @ 1..), Some(last)) if first <= last => Ok(first..=last),
        _ => Err("events count from 1; write 7, 7..12, 7.. or ..12"),
    }
}
