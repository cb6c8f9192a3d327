//! The user's words, where they are not a message of their own.

use baton_session::{Image, NoticeKind};

use crate::read::item::element;
use crate::read::{DecodedItem, request};

/// How the result of a call that was refused begins, in a session and in a subagent.
pub(super) const REFUSALS: [&str; 2] =
    ["The user doesn't want to", "Permission for this tool use was denied"];

/// Takes the words that were typed with a refusal out of its result.
pub(super) fn take_refusal_words(result: &mut String) -> Option<DecodedItem> {
    const LEADS: [&str; 2] = ["To tell you how to proceed, the user said:", "The user said:"];
    let (at, lead) = LEADS.iter().filter_map(|lead| Some((result.find(lead)?, lead))).min()?;
    let words = result[at + lead.len()..].split("\n\nNote: The user's next message").next()?.trim();
    // "Chat about this" has the CLI write them.
    let prompt =
        request::typed(words, Vec::new()).filter(|_| !words.starts_with("The user wants to clarify"))?;
    result.truncate(result[..at].trim_end().len());
    Some(prompt)
}

/// Whether a text beside a call's result is the CLI's own, and not words that were typed with the approval.
pub(super) fn is_generated(text: &str) -> bool {
    let text = text.trim();
    text == "Tool loaded."
        || ["[Tool call ", "[This turn ended"].iter().any(|start| text.starts_with(start))
        || (text.starts_with('<') && text.ends_with('>') && text.contains("</"))
}

/// A command that starts work. `None` for any other text, and for a command such as `/model`.
pub(super) fn command(text: &str, images: &[Image]) -> Option<Vec<DecodedItem>> {
    let inner = |tag| element(text, tag).unwrap_or_default().trim();
    if text.starts_with("<command-message>") {
        return Some(request::command(inner("command-name"), inner("command-args"), images.into(), ""));
    }
    let name = text.starts_with("<command-name>").then(|| inner("command-name").trim_start_matches('/'))?;
    let subcommands: &[&str] = match name {
        "goal" => &["clear", "stop", "off", "reset", "none", "cancel"],
        "plan" => &["open"],
        _ => return None,
    };
    let words = inner("command-args");
    let prompt =
        request::typed(words, images.into()).filter(|_| !subcommands.contains(&&*words.to_lowercase()))?;
    Some(vec![DecodedItem::notice(NoticeKind::Info, format!("/{name}")), prompt])
}
