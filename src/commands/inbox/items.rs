//! `list`, `show` and `drop`, which need no network.

use baton_agents::Transcript;
use baton_app::error::advice;
use baton_app::{App, AppError, OpenSession};
use baton_inbox::{Item, ReceivedItems};
use baton_session::text::one_line;
use baton_session::{Body, EventLoader, Lineage, Provenance};
use serde_json::{Value, json};

use super::plain;
use crate::Context;
use crate::language::{self, t};
use crate::ui::events::EventPrinter;
use crate::ui::{Output, Ui, bundles, style};

pub fn list(Context { app: App { env, .. }, ui, json, .. }: &Context) -> Result<(), AppError> {
    let mut items = ReceivedItems(env).items()?;
    items.reverse();
    if *json {
        return Ok(ui.print_json(&json!({ "items": items.iter().map(Item::to_json).collect::<Value>() }))?);
    }
    if items.is_empty() {
        ui.note(&t!("nothing-received"));
    }
    let cells = |item: &Item| {
        [
            item.short_id().to_owned(),
            state(item),
            sender(item),
            ui.age(item.sent_at.or(Some(item.received_at))),
        ]
    };
    let rows: Vec<[String; 4]> = items.iter().map(cells).collect();
    let mut out = ui.stdout();
    out.table([style::ID, style::ACCENT, style::PLAIN, style::DIM], &rows, |index, _| {
        let Item { problem, title, .. } = &items[index];
        let reason = problem.as_ref().map(|problem| language::describe(problem));
        one_line(&plain(reason.as_ref().or(title.as_ref()).map_or("", String::as_str)), 200)
    })?;
    Ok(out.finish()?)
}

pub fn show(context: &Context, id: &str) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let item = ReceivedItems(env).find(id)?;
    let named = item
        .problem
        .is_none()
        .then(|| context.app.open_bundle(&ReceivedItems(env).bundle(&item)?, context))
        .transpose()?;
    let bundle = named.as_ref().and_then(|named| named.bundle.as_ref());
    let provenance = bundle.and_then(|bundle| bundle.verdict.provenance());
    ui.warn(&Vec::from_iter(named.as_ref().and_then(OpenSession::warning).as_ref().map(language::say)));
    if context.json {
        let session = named
            .as_ref()
            .map(|named| named.source.read_summary())
            .transpose()?
            .map(|summary| summary.session);
        let notice = provenance.map(|provenance| provenance.notices()).map(|[opening, _]| opening);
        let bundle = named.as_ref().and_then(OpenSession::details);
        return Ok(ui.print_json(
            &json!({ "item": item.to_json(), "notice": notice, "session": session, "bundle": bundle }),
        )?);
    }
    let mut out = ui.paged(env);
    out.spans(&[(style::ID, &item.reference()), (style::PLAIN, "  "), (style::ACCENT, &state(&item))])?;
    out.field(
        &t!("field-sent"),
        &t!("sent-via", age = ui.age(item.sent_at.or(Some(item.received_at))), via = item.via),
    )?;
    match (&named, &item.problem) {
        (Some(named), _) => {
            print_session(
                ui,
                &mut out,
                &item,
                named,
                provenance.map(|it| baton_app::language::provenance(language::chosen(), it)),
            )?;
        }
        (None, problem) => {
            out.field(&t!("field-from"), &sender(&item))?;
            item.fingerprint.iter().try_for_each(|key| out.field(&t!("field-signed-by"), key))?;
            item.file.iter().try_for_each(|file| out.field(&t!("field-file"), &plain(file)))?;
            problem.iter().try_for_each(|problem| {
                out.field(&t!("field-reason"), &plain(&language::describe(problem)))
            })?;
        }
    }
    out.finish()?;
    item.problem.iter().for_each(|problem| ui.hint(&language::say(&advice(problem))));
    Ok(())
}

/// All of the sender's text stands between the two notices, and cannot pass for one.
fn print_session(
    ui: &Ui,
    out: &mut Output,
    item: &Item,
    named: &OpenSession,
    provenance: Option<Provenance>,
) -> Result<(), AppError> {
    let Transcript { summary, outline, mut bodies } = named.source.open()?;
    named.bundle.iter().try_for_each(|bundle| bundles::verdict(ui, out, &bundle.verdict))?;
    provenance.iter().try_for_each(|it| print_notice(out, &it.opening()))?;
    out.spans(&[(style::HEADING, &plain(&format!("\n{}", item.title.as_deref().unwrap_or_default())))])?;
    let note = named.bundle.iter().flat_map(|bundle| &bundle.note).map(|note| plain(note));
    out.fields(&t!("field-note"), &note.collect::<String>().lines().map(Into::into).collect::<Vec<_>>())?;
    let code = named
        .bundle
        .iter()
        .flat_map(|bundle| &bundle.manifest.code)
        .flat_map(|code| baton_app::language::code_summary(language::chosen(), code));
    out.fields(&t!("field-code"), &code.map(|line| plain(&line)).collect::<Vec<_>>())?;
    let (you, authors) =
        (t!("you"), Lineage::credit(summary.lineage.as_ref(), &outline.entries, &summary.session.agent));
    let user = provenance.as_ref().map_or(you.as_str(), Provenance::sender);
    let mut printer = EventPrinter { out, user, fold: ui.width().is_some() };
    for (position, entry) in (1..).zip(&outline.entries) {
        let mut event = bodies.load(entry)?;
        event.body.edit_text(&mut |_, text| *text = plain(text));
        if let Body::Tool(call) = &mut event.body {
            call.name = plain(&call.name);
        }
        printer.print(position, &event.body, &plain(&one_line(authors[position - 1], 64)))?;
    }
    Ok(provenance.iter().try_for_each(|it| print_notice(out, &it.closing()))?)
}

fn print_notice(out: &mut Output, notice: &str) -> std::io::Result<()> {
    out.line("")?;
    out.block((style::PLAIN, ""), style::DIM, notice)
}

pub fn drop(
    Context { app: App { env, .. }, ui, json, .. }: &Context,
    ids: &[String],
) -> Result<(), AppError> {
    // One wrong id drops nothing.
    let mut ids =
        ids.iter().map(|id| Ok(ReceivedItems(env).find(id)?.id)).collect::<Result<Vec<_>, AppError>>()?;
    ids.sort();
    ids.dedup();
    let dropped = ids.iter().map(|id| ReceivedItems(env).drop_item(id)).collect::<Result<Vec<_>, _>>()?;
    if *json {
        return Ok(
            ui.print_json(&json!({ "dropped": dropped.iter().map(Item::to_json).collect::<Value>() }))?
        );
    }
    let mut out = ui.stdout();
    dropped.iter().try_for_each(|item| out.line(&t!("dropped", id = item.short_id())))?;
    Ok(out.finish()?)
}

fn state(item: &Item) -> String {
    t!("item-state", state = json!(item.state()).as_str().unwrap_or_default())
}

/// A name that nothing has proved has a question mark.
fn sender(item: &Item) -> String {
    item.from.clone().unwrap_or_else(|| format!("{}?", item.claimed_sender.as_deref().unwrap_or_default()))
}
