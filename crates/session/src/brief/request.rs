//! What a session was asked to do.

use crate::{Entry, EntryKind, EventLoader, NoticeKind};

/// The prompt with which baton starts an agent after a usage limit. It asks for nothing new.
pub const CARRY_ON: &str = "Carry on with my latest request, from where a usage limit interrupted it.";

/// Whether a request is the name of a command, such as `/review`. The words that were typed with it
/// follow as a prompt of their own.
pub fn is_command(request: &str) -> bool {
    request.starts_with('/') && !request.contains(char::is_whitespace)
}

/// The first request and the last. A command and its words are one request.
pub(super) fn first_and_last<B: EventLoader>(
    entries: &[Entry],
    bodies: &mut B,
) -> Result<(Option<String>, Option<String>), B::Error> {
    let mut text_at = |index: usize| {
        let is_task = |index: usize| entries[index].detail == EntryKind::Notice(NoticeKind::Task);
        let has_words = |task: &usize| {
            is_task(*task)
                && entries.get(task + 1).is_some_and(|next| next.is_request() && !is_task(task + 1))
        };
        let mut text_of = |index: usize| Ok(bodies.load(&entries[index])?.body.text().to_owned());
        if let Some(task) = (index.saturating_sub(1)..=index).find(has_words) {
            let name: String = text_of(task)?;
            if is_command(&name) {
                return Ok(format!("{name} {}", text_of(task + 1)?));
            }
        }
        text_of(index)
    };
    let first = entries.iter().position(Entry::is_request).map(&mut text_at).transpose()?;
    let mut latest_first = (0..entries.len()).rev().filter(|index| entries[*index].is_request()).map(text_at);
    let last = latest_first.find(|text| !text.as_ref().is_ok_and(|text| text.trim() == CARRY_ON));
    Ok((first, last.transpose()?))
}
