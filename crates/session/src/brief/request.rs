//! What a session was asked to do.

use crate::{Entry, EntryKind, EventLoader, NoticeKind};

/// The prompt with which baton starts an agent after a usage limit. It asks for nothing new.
pub const CARRY_ON: &str = "Carry on with my latest request, from where a usage limit interrupted it.";

/// Whether a request is the name of a command, such as `/review`. The words that were typed with it
/// follow as a prompt of their own.
pub fn is_command(request: &str) -> bool {
    request.starts_with('/') && !request.contains(char::is_whitespace)
}

/// The first request and the last.
pub(super) fn first_and_last<B: EventLoader>(
    entries: &[Entry],
    bodies: &mut B,
) -> Result<(Option<String>, Option<String>), B::Error> {
    let first =
        entries.iter().position(Entry::is_request).map(|at| text_at(entries, at, bodies)).transpose()?;
    let last = latest(entries, bodies, |text| text.trim() != CARRY_ON)?;
    Ok((first, last.map(|(_, text)| text)))
}

/// The request that the last of `entries` serves, with its position. One that only says to go on, such as
/// "yes, do it", stands for the request before it.
pub fn request_behind<B: EventLoader>(
    entries: &[Entry],
    bodies: &mut B,
) -> Result<Option<(usize, String)>, B::Error> {
    const ASSENT: &str = "ahead and carry continue do go good great it keep going looks next now ok okay on \
                          please proceed sounds sure thanks that y yeah yep yes 好 好的 继续 是";
    let asks_for_something = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        text.trim() != CARRY_ON
            && words.any(|word| ASSENT.split(' ').all(|it| !it.eq_ignore_ascii_case(word)))
    };
    match latest(entries, bodies, asks_for_something)? {
        None => latest(entries, bodies, |_| true),
        found => Ok(found),
    }
}

fn latest<B: EventLoader>(
    entries: &[Entry],
    bodies: &mut B,
    counts: impl Fn(&str) -> bool,
) -> Result<Option<(usize, String)>, B::Error> {
    for index in (0..entries.len()).rev().filter(|index| entries[*index].is_request()) {
        let text = text_at(entries, index, bodies)?;
        if counts(&text) {
            return Ok(Some((index + 1, text)));
        }
    }
    Ok(None)
}

/// A command and its words are one request.
fn text_at<B: EventLoader>(entries: &[Entry], index: usize, bodies: &mut B) -> Result<String, B::Error> {
    let is_task = |index: usize| entries[index].detail == EntryKind::Notice(NoticeKind::Task);
    let has_words = |task: &usize| {
        is_task(*task) && entries.get(task + 1).is_some_and(|next| next.is_request() && !is_task(task + 1))
    };
    let mut text_of = |index: usize| Ok(bodies.load(&entries[index])?.body.text().to_owned());
    if let Some(task) = (index.saturating_sub(1)..=index).find(has_words) {
        let name: String = text_of(task)?;
        if is_command(&name) {
            return Ok(format!("{name} {}", text_of(task + 1)?));
        }
    }
    text_of(index)
}
