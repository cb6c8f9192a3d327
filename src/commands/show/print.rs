//! A session as text, Markdown or JSON, one event at a time.

use baton_app::{App, AppError, OpenSession};
use baton_history::shared::FullEvent;
use baton_session::text::count;
use baton_session::{Body, Event, Image};
use serde_json::{Value, json};

use super::{Args, Events, Shown};
use crate::Context;
use crate::commands::remote;
use crate::ui::events::EventPrinter;
use crate::ui::{Output, bundles, inline, markdown, sessions, style, to_json};

pub(super) fn print(
    context: &Context,
    args: &Args,
    shown: &Shown,
    events: &mut dyn Events,
) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    ui.warn(&shown.warnings);
    let mut out = if context.json { ui.stdout() } else { ui.paged(env) };
    if context.json {
        print_json(&mut out, shown, events)?;
    } else if args.markdown {
        markdown::heading(&mut out, &shown.session)?;
        for event in &mut *events {
            let FullEvent { position, event, agent, .. } = event?;
            markdown::event(
                &mut out,
                position,
                &event.body,
                agent.as_deref().filter(|agent| *agent != shown.session.agent),
            )?;
        }
    } else {
        let fold = ui.width().is_some() && !args.full && args.events.is_none();
        print_text(context, &mut out, shown, events, fold)?;
    }
    out.finish()?;
    ui.warn(&events.gaps());
    if let Some(secrets @ 1..) = events.secrets().filter(|_| !context.json) {
        ui.note(&format!("{} redacted", count(secrets, "secret")));
    }
    Ok(())
}

fn print_text(
    context: &Context,
    out: &mut Output,
    shown: &Shown,
    events: &mut dyn Events,
    fold: bool,
) -> Result<(), AppError> {
    sessions::heading(&context.ui, out, &shown.session)?;
    shown
        .named
        .iter()
        .flat_map(|named| &named.bundle)
        .try_for_each(|bundle| bundles::cover(&context.ui, out, bundle))?;
    let origin = shown.lineage.origin.iter().map(|origin| ("handed over from", origin));
    for (relation, other) in origin.chain(shown.lineage.copies.iter().map(|copy| ("handed over to", copy))) {
        out.spans(&[(style::DIM, &inline(&format!("{relation} {}:{}", other.agent, other.id)))])?;
    }
    let mut printer = EventPrinter { out, user: &shown.user, fold };
    for event in events {
        let FullEvent { position, event, agent, .. } = event?;
        printer.print(position, &event.body, agent.as_deref().unwrap_or(&shown.session.agent))?;
    }
    if !shown.subagents.is_empty() {
        out.spans(&[(style::HEADING, "\nSubagents")])?;
        for child in &shown.subagents {
            out.spans(&[
                (style::PLAIN, "  "),
                (style::ID, &inline(&child.reference())),
                (style::PLAIN, "  "),
                (style::PLAIN, &sessions::label(child)),
            ])?;
        }
    }
    Ok(())
}

fn print_json(out: &mut Output, shown: &Shown, events: &mut dyn Events) -> Result<(), AppError> {
    out.json(&format!("{{\"session\":{},\"events\":[", to_json(&shown.session)?))?;
    for (index, event) in (&mut *events).enumerate() {
        let FullEvent { position, event, agent, .. } = event?;
        out.json(if index > 0 { "," } else { "" })?;
        out.json(&to_json(&event_json(position, &event, agent.as_deref().unwrap_or(&shown.session.agent)))?)?;
    }
    let rest = to_json(&remote::with_origin(
        shown.origin.clone(),
        json!({
            "total_events": shown.total,
            "files_changed": shown.files_changed,
            "subagents": shown.subagents,
            "lineage": shown.lineage,
            "bundle": shown.named.as_ref().and_then(OpenSession::details),
            "secrets_redacted": events.secrets(),
            "warnings": ([shown.warnings.clone(), events.gaps()].concat()),
        }),
    ))?;
    Ok(out.line(&format!("],{}", &rest[1..]))?)
}

/// Images are described and not included: they are most of some transcripts.
fn event_json(position: usize, Event { at, body }: &Event, agent: &str) -> Value {
    let mut json =
        json!({ "position": position, "kind": body.kind(), "at": at, "agent": agent, "text": body.text() });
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
