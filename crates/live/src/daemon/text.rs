//! Cleaning a session's text before it is passed on.

use baton_session::Redactor;
use baton_session::text::printable;

use crate::mailbox::unlabelled;
use crate::protocol::MAX_TEXT;

/// A shorter text, such as "ok", may be said again by chance.
const MIN_QUOTE_BYTES: usize = 24;
const CUT: &str = "\n[cut]";

/// Redacted, safe to print, and then cut to size. Also returns whether it was cut.
pub(super) fn clean_text(text: String, redactor: &mut Redactor) -> (String, bool) {
    let mut text = printable(&text).trim().to_owned();
    redactor.text(&mut text);
    let is_long = text.len() > MAX_TEXT;
    if is_long {
        text.truncate(text.floor_char_boundary(MAX_TEXT - CUT.len()));
        text.push_str(CUT);
    }
    (text, is_long)
}

/// `text` without the lines that others had sent to its author.
pub(super) fn without_received(text: &str, received: &[String]) -> String {
    let lines = received.iter().flat_map(|message| message.lines()).map(|line| unlabelled(line).trim());
    lines
        .filter(|line| line.len() >= MIN_QUOTE_BYTES)
        .fold(text.to_owned(), |text, line| text.replace(line, "[received text]"))
}
