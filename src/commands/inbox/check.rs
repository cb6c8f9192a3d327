//! `baton inbox` with no subcommand.

use baton_app::AppError;
use baton_app::error::advice;
use baton_app::share::{InboxItem, InboxNews, escape_untrusted};
use baton_inbox::{ItemState, Problem};

use crate::Context;
use crate::language::{self, t};
use crate::ui::{Ui, inline, style};

pub fn run(context: &Context) -> Result<(), AppError> {
    let (ui, check) = (&context.ui, context.app.check_inbox(context)?);
    let news = check.news();
    if context.json {
        ui.print_json(&news)?;
    } else {
        print_received(ui, &news.received)?;
        print_to_resume(ui, &news.to_resume)?;
        print_unaccepted(ui, &news, language::say_all(&check.hints))?;
    }
    let mut failures = check.acknowledge()?.into_iter();
    let first = failures.next();
    ui.warn(&failures.map(|failure| failure.to_text(language::chosen())).collect::<Vec<_>>());
    first.map_or(Ok(()), Err)
}

fn print_received(ui: &Ui, items: &[InboxItem]) -> std::io::Result<()> {
    let mut out = ui.stdout();
    for item in items {
        let heading = t!("received-heading", name = language::say(&item.sender()));
        let title = inline(&escape_untrusted(item.title.as_deref().unwrap_or_default()));
        out.spans(&[(style::HEADING, &heading), (style::PLAIN, &title)])?;
        out.field(&t!("field-sent"), &t!("sent-via", age = ui.age(item.sent_at), via = item.via))?;
        item.url.iter().try_for_each(|url| out.field(&t!("field-link"), url))?;
        item.note.iter().try_for_each(|note| out.field(&t!("field-note"), &escape_untrusted(note)))?;
        out.field(&t!("field-read"), &format!("baton inbox show {}", item.short_id))?;
        out.field(&t!("field-continue"), &format!("baton resume {}", item.reference))?;
    }
    if !items.is_empty() {
        out.hanging(&[], style::DIM, &t!("received-notice"))?;
    }
    out.finish()
}

/// A script takes any output on stdout for news.
fn print_to_resume(ui: &Ui, items: &[InboxItem]) -> std::io::Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let mut out = if ui.width().is_some() { ui.stdout() } else { ui.stderr() };
    out.spans(&[(style::HEADING, &t!("to-resume-heading"))])?;
    let cells =
        |item: &InboxItem| [item.reference.clone(), language::say(&item.sender()), ui.age(item.sent_at)];
    let rows: Vec<[String; 3]> = items.iter().map(cells).collect();
    out.table([style::ID, style::PLAIN, style::DIM], &rows, |index, _| {
        inline(&escape_untrusted(items[index].title.as_deref().unwrap_or_default()))
    })?;
    out.finish()
}

/// `hints` says how to trust the senders that have a card in the inbox.
fn print_unaccepted(ui: &Ui, news: &InboxNews, mut hints: Vec<String>) -> std::io::Result<()> {
    let has_cards = !hints.is_empty();
    for item in news.waiting.iter().chain(&news.rejected) {
        let Some(problem) = &item.problem else { continue };
        let name = format!("{} ({})", item.short_id, item.file.as_ref().unwrap_or(&item.via));
        let key = if item.state == ItemState::Waiting { "item-waiting" } else { "item-rejected" };
        let text = inline(&escape_untrusted(&t!(key, item = name, reason = language::describe(problem))));
        if item.may_be_forged() {
            let mut out = ui.stderr();
            out.hanging(&[(style::FAILURE, &t!("forgery-heading"))], style::HEADING, &text)?;
            out.finish()?;
        } else {
            ui.warn(&[text]);
        }
        hints.extend(Some(language::say(&advice(problem))).filter(|hint| !hints.contains(hint)));
    }
    if news.repeated > 0 {
        ui.note(&t!("repeated", count = news.repeated));
    }
    if news.has_newly_held || has_cards {
        ui.note(&t!("held", count = news.held));
        hints.extend((!has_cards).then(|| language::say(&advice(&Problem::Unlisted))));
    }
    hints.iter().for_each(|hint| ui.hint(hint));
    Ok(())
}
