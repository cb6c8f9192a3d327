//! `baton inbox` with no subcommand.

use baton_app::error::advice;
use baton_app::{App, AppError};
use baton_inbox::{Checked, InboxClient, Item, ItemState, Problem};
use serde_json::{Value, json};

use super::plain;
use crate::Context;
use crate::language::{self, t};
use crate::ui::{Ui, ask, inline, style};

pub fn run(context: &Context) -> Result<(), AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    let checked = InboxClient::new(env, settings)?.check(&mut |wanted| ask::unlock(env, wanted))?;
    ui.warn(&checked.warnings.iter().map(|warning| language::describe(warning)).collect::<Vec<_>>());
    if context.json {
        ui.print_json(&to_json(&checked))?;
    } else {
        print_received(ui, &checked)?;
        print_the_rest(ui, &checked);
    }
    let mut failures = checked.announce()?.into_iter().map(AppError::from);
    let first = failures.next();
    ui.warn(&failures.map(|failure| failure.to_text(language::chosen())).collect::<Vec<_>>());
    first.map_or(Ok(()), Err)
}

pub fn to_json(checked: &Checked) -> Value {
    let items = |state| checked.in_state(state).map(Item::to_json).collect::<Value>();
    json!({
        "received": items(ItemState::Ready),
        "waiting": items(ItemState::Waiting),
        "rejected": items(ItemState::Rejected),
        "held": checked.held,
        "repeated": checked.repeated,
        "warnings": checked.warnings.iter().map(ToString::to_string).collect::<Value>(),
    })
}

fn print_received(ui: &Ui, checked: &Checked) -> std::io::Result<()> {
    let mut out = ui.stdout();
    for item in checked.in_state(ItemState::Ready) {
        let heading = t!("received-heading", name = item.from.as_deref().unwrap_or_default());
        out.spans(&[
            (style::HEADING, &heading),
            (style::PLAIN, &inline(&plain(item.title.as_deref().unwrap_or_default()))),
        ])?;
        out.field(&t!("field-sent"), &t!("sent-via", age = ui.age(item.sent_at), via = item.via))?;
        item.url.iter().try_for_each(|url| out.field(&t!("field-link"), url))?;
        item.note.iter().try_for_each(|note| out.field(&t!("field-note"), &plain(note)))?;
        out.field(&t!("field-read"), &format!("baton inbox show {}", item.short_id()))?;
        out.field(&t!("field-continue"), &format!("baton resume {}", item.reference()))?;
    }
    if checked.in_state(ItemState::Ready).next().is_some() {
        out.hanging(&[], style::DIM, &t!("received-notice"))?;
    }
    out.finish()
}

fn print_the_rest(ui: &Ui, checked: &Checked) {
    let mut hints = Vec::new();
    for item in checked.in_state(ItemState::Waiting).chain(checked.in_state(ItemState::Rejected)) {
        let Some(problem) = &item.problem else { continue };
        let name = format!("{} ({})", item.short_id(), item.file.as_ref().unwrap_or(&item.via));
        let key = if item.state() == ItemState::Waiting { "item-waiting" } else { "item-rejected" };
        ui.warn(&[inline(&plain(&t!(key, item = name, reason = language::describe(problem))))]);
        hints.extend(Some(language::say(&advice(problem))).filter(|hint| !hints.contains(hint)));
    }
    if checked.repeated > 0 {
        ui.note(&t!("repeated", count = checked.repeated));
    }
    if checked.in_state(ItemState::Held).next().is_some() {
        ui.note(&t!("held", count = checked.held));
        hints.push(language::say(&advice(&Problem::Unlisted)));
    }
    hints.iter().for_each(|hint| ui.hint(hint));
}
