//! The user's words, without what Codex's apps and commands put around them.

use baton_session::{Image, NoticeKind};

use crate::read::item::element;
use crate::read::json::with_parsed;
use crate::read::{DecodedItem, request};

/// The editor extension and the desktop app write their context before one of these.
const HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
const INIT: &str = "Generate a file named AGENTS.md that serves as a contributor guide";

/// The model's record of a message. It is only a candidate, until the interface's record confirms it.
pub(super) fn as_sent(texts: &[&str], images: Vec<Image>) -> Vec<DecodedItem> {
    let words: Vec<String> =
        texts.iter().filter(|text| !text.starts_with(INIT)).map(|text| split(text).1).collect();
    DecodedItem::user_side(&words.iter().map(String::as_str).collect::<Vec<_>>(), images, None)
}

/// The interface's record of the same.
pub(super) fn as_shown(texts: &[&str]) -> Vec<DecodedItem> {
    match texts {
        [text] if text.starts_with(INIT) => request::command("init", "", Vec::new(), text),
        _ => {
            let contexts = texts.iter().map(|text| split(text).0).filter(|context| !context.is_empty());
            let mut items = as_sent(texts, Vec::new());
            items.extend(contexts.map(|context| DecodedItem::notice(NoticeKind::Attachment, context)));
            items
        }
    }
}

/// The app's context, and the words.
fn split(message: &str) -> (&str, String) {
    let message = request::leading_element(message, "system_instruction").map_or(message, |(.., rest)| rest);
    if let Some((_, spoken, _)) = request::leading_element(message, "realtime_delegation") {
        let input = element(spoken, "input").filter(|_| !spoken.contains("<source>transcript_tail_flush"));
        return ("", request::unescape(input.unwrap_or_default()));
    }
    if let Some((_, answers, _)) = request::leading_element(message, "send_user_message_question_reply") {
        return (answers.trim(), fields(answers, "answer").join("\n"));
    }
    let has_context =
        ["# ", "<in-app-browser-context"].iter().any(|start| message.trim_start().starts_with(start));
    let parts = HEADINGS.iter().filter(|_| has_context).filter_map(|heading| message.rsplit_once(heading));
    let Some((context, words)) = parts.min_by_key(|(_, words)| words.len()) else {
        return ("", message.to_owned());
    };
    let mut lines = fields(element(context, "response-annotations").unwrap_or_default(), "annotation");
    lines.push(words.to_owned());
    (context.trim(), lines.join("\n").trim().to_owned())
}

/// One field of each object in a JSON array.
fn fields(json: &str, name: &str) -> Vec<String> {
    with_parsed(json, |list| list.items().filter_map(|item| item.string(name)).collect()).unwrap_or_default()
}
