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
        print_unaccepted(ui, &news);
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

fn print_unaccepted(ui: &Ui, news: &InboxNews) {
    let mut hints = Vec::new();
    for item in news.waiting.iter().chain(&news.rejected) {
        let Some(problem) = &item.problem else { continue };
        let name = format!("{} ({})", item.short_id, item.file.as_ref().unwrap_or(&item.via));
        let key = if item.state == ItemState::Waiting { "item-waiting" } else { "item-rejected" };
        ui.warn(&[inline(&escape_untrusted(&t!(key, item = name, reason = language::describe(problem))))]);
        hints.extend(Some(language::say(&advice(problem))).filter(|hint| !hints.contains(hint)));
    }
    if news.repeated > 0 {
        ui.note(&t!("repeated", count = news.repeated));
    }
    if news.has_newly_held {
        ui.note(&t!("held", count = news.held));
        hints.push(language::say(&advice(&Problem::Unlisted)));
    }
    hints.iter().for_each(|hint| ui.hint(hint));
}
