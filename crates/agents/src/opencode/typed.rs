//! The user's words, where OpenCode stores them inside a command's text or a call's error.

use baton_session::Image;

use crate::read::item::element;
use crate::read::json::Json;
use crate::read::{DecodedItem, request};

/// The commands that come with OpenCode are stored as their text. Each has its name, how that text starts,
/// and what stands before and after the typed words.
const BUILT_IN: [(&str, &str, &str, &str); 2] = [
    ("review", "You are a code reviewer. Your job is to review code changes", "\n\nInput:", "\n\n---"),
    ("init", "Create or update `AGENTS.md` for this repository.", "(honor these):\n", "\n## How to"),
];
pub(super) const REJECTED: &str = "The user rejected permission to use this specific tool call";

pub(super) fn built_in_command(text: &str, images: &[Image]) -> Option<Vec<DecodedItem>> {
    let (name, _, before, after) = BUILT_IN.iter().find(|(_, start, ..)| text.starts_with(start))?;
    let words = text.split_once(before).and_then(|(_, rest)| rest.split_once(after));
    Some(request::command(name, words.map_or("", |(words, _)| words), images.into(), text))
}

/// The objective, from the message that sets a goal.
pub(super) fn goal(text: &str, images: Vec<Image>) -> Option<DecodedItem> {
    request::typed(&request::unescape(element(text, "untrusted_objective")?), images)
}

/// The words that were typed with a refusal. In 2.x they are the whole message, unless a rule refused.
pub(super) fn refusal_words(error: Json<'_>) -> Option<&str> {
    let message = error.as_str().unwrap_or(error.text("message"));
    let is_bare = error.text("type") == "permission.rejected"
        && !["Permission denied", REJECTED].iter().any(|start| message.starts_with(start));
    let words = message.split_once(REJECTED).filter(|(before, _)| ["", "Error: "].contains(before));
    words
        .and_then(|(_, rest)| rest.strip_prefix(" with the following feedback:"))
        .or(is_bare.then_some(message))
}
