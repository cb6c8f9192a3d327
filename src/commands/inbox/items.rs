//! `list`, `show` and `drop`, which need no network.

use std::io;

use baton_app::AppError;
use baton_app::error::advice;
use baton_app::share::{InboxItem, QuotedSession, escape_untrusted};
use baton_session::Provenance;
use baton_session::text::one_line;

use crate::Context;
use crate::language::{describe, say, t};
use crate::ui::events::EventPrinter;
use crate::ui::{Output, Ui, bundles, style};

pub fn list(context: &Context) -> Result<(), AppError> {
    let (ui, list) = (&context.ui, context.app.list_inbox()?);
    if context.json {
        return Ok(ui.print_json(&list)?);
    }
    if list.items.is_empty() {
        ui.note(&t!("nothing-received"));
    }
    let cells = |item: &InboxItem| {
        [item.short_id.clone(), say(&item.state_label()), say(&item.sender()), age(ui, item)]
    };
    let rows: Vec<[String; 4]> = list.items.iter().map(cells).collect();
    let mut out = ui.stdout();
    out.table([style::ID, style::ACCENT, style::PLAIN, style::DIM], &rows, |index, _| {
        let InboxItem { problem, title, .. } = &list.items[index];
        let text = problem.as_ref().map(describe).or_else(|| title.clone());
        one_line(&escape_untrusted(&text.unwrap_or_default()), 200)
    })?;
    Ok(out.finish()?)
}

pub fn show(context: &Context, id: &str) -> Result<(), AppError> {
    let (ui, open) = (&context.ui, context.app.open_inbox_item(id, context)?);
    if context.json {
        return Ok(ui.print_json(&open.into_details()?)?);
    }
    let (item, mut out) = (&open.item, ui.paged(&context.app.env));
    out.spans(&[
        (style::ID, &item.reference),
        (style::PLAIN, "  "),
        (style::ACCENT, &say(&item.state_label())),
    ])?;
    out.field(&t!("field-sent"), &t!("sent-via", age = age(ui, item), via = item.via))?;
    match open.quote()? {
        Some(session) => print_session(ui, &mut out, session)?,
        None => print_unaccepted(&mut out, item)?,
    }
    out.finish()?;
    item.problem.iter().for_each(|problem| ui.hint(&say(&advice(problem))));
    Ok(())
}

pub fn drop(context: &Context, ids: &[String]) -> Result<(), AppError> {
    let items = context.app.drop_inbox_items(ids)?;
    if context.json {
        return Ok(context.ui.print_json(&items)?);
    }
    let mut out = context.ui.stdout();
    items.dropped.iter().try_for_each(|item| out.line(&t!("dropped", id = item.short_id)))?;
    Ok(out.finish()?)
}

/// All of the sender's text stands between the two notices.
fn print_session(ui: &Ui, out: &mut Output, session: QuotedSession<'_>) -> Result<(), AppError> {
    let (provenance, you) = (session.provenance.clone(), t!("you"));
    bundles::verdict(ui, out, session.verdict)?;
    provenance.iter().try_for_each(|provenance| print_notice(out, &provenance.opening()))?;
    out.spans(&[(style::HEADING, &format!("\n{}", session.title))])?;
    out.fields(&t!("field-note"), &session.note)?;
    out.fields(&t!("field-code"), &session.code)?;
    let user = provenance.as_ref().map_or(you.as_str(), Provenance::sender);
    let mut printer = EventPrinter { out, user, fold: ui.width().is_some() };
    session.for_each_event(|position, body, author| Ok(printer.print(position, None, body, author)?))?;
    Ok(provenance.iter().try_for_each(|provenance| print_notice(out, &provenance.closing()))?)
}

fn print_notice(out: &mut Output, notice: &str) -> io::Result<()> {
    out.line("")?;
    out.block((style::PLAIN, ""), style::DIM, notice)
}

fn print_unaccepted(out: &mut Output, item: &InboxItem) -> io::Result<()> {
    out.field(&t!("field-from"), &say(&item.sender()))?;
    item.fingerprint.iter().try_for_each(|key| out.field(&t!("field-signed-by"), key))?;
    item.file.iter().try_for_each(|file| out.field(&t!("field-file"), &escape_untrusted(file)))?;
    let reason = item.problem.as_ref().map(describe);
    reason.iter().try_for_each(|reason| out.field(&t!("field-reason"), &escape_untrusted(reason)))
}

fn age(ui: &Ui, item: &InboxItem) -> String {
    ui.age(item.sent_at.or(Some(item.received_at)))
}
