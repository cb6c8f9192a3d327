use baton_session::{Body, Image, NoticeKind};

use super::result::tool_result;
use super::{Pi, scripts};
use crate::read::item::{content, stamped, texts};
use crate::read::json::Json;
use crate::read::{DecodedItem, request, unknown};

/// Of the messages that baton writes.
pub(super) const CUSTOM_TYPE: &str = "baton";

pub(super) fn entry(entry: Json<'_>) -> Vec<DecodedItem> {
    let message = entry.get("message");
    let items = match (entry.text("type"), message.text("role")) {
        ("compaction", _) => vec![DecodedItem::compaction(entry.text("summary"))],
        ("custom_message", _) => user_side(entry, Some(NoticeKind::Message)),
        ("message", "custom" | "hookMessage") => user_side(message, Some(NoticeKind::Message)),
        ("message", "user") => prompt(message),
        ("context_edit", _) => replacements(entry.get("replacement").get("content")),
        ("message", "assistant") => assistant(message),
        ("message", "toolResult") => {
            let result = tool_result(content(message.get("content"), image), message.flag("isError"));
            let inner = scripts::calls(message, &result);
            std::iter::once(DecodedItem::result(message.text("toolCallId"), result)).chain(inner).collect()
        }
        // The user kept a `!!` command from the model on purpose.
        ("message", "bashExecution") if !message.flag("excludeFromContext") => {
            let status =
                message.int("exitCode").map(|code| format!("Exit code: {code}\n")).unwrap_or_default();
            let text = format!("$ {}\n{status}{}", message.text("command"), message.text("output"));
            vec![DecodedItem::notice(NoticeKind::Shell, text.trim_end())]
        }
        _ => Vec::new(),
    };
    stamped(items, entry.time("timestamp"))
}

fn user_side(message: Json<'_>, notice: Option<NoticeKind>) -> Vec<DecodedItem> {
    let blocks = message.get("content");
    let (texts, images): (_, Vec<_>) = (texts(blocks), blocks.items().filter_map(image).collect());
    let note = DecodedItem::note(&texts, &images).filter(|_| message.text("customType") == CUSTOM_TYPE);
    note.map_or_else(|| DecodedItem::user_side(&texts, images, notice), |note| vec![note])
}

/// A skill, and each file that is named on the command line, are stored whole before the words.
fn prompt(message: Json<'_>) -> Vec<DecodedItem> {
    let blocks = message.get("content");
    let (mut texts, images): (_, Vec<_>) = (texts(blocks), blocks.items().filter_map(image).collect());
    let mut files = Vec::new();
    if let Some(first) = texts.first_mut() {
        if let Some((attributes, skill, words)) = request::leading_element(first, "skill")
            && let Some(name) = request::attribute(attributes, "name")
        {
            return request::command(&format!("skill:{name}"), words, images, skill);
        }
        while let Some((attributes, file, rest)) = request::leading_element(first, "file")
            && let Some(name) = request::attribute(attributes, "name")
        {
            files.push(DecodedItem::notice(
                NoticeKind::Attachment,
                format!("{name}\n{}", file.trim()).trim_end(),
            ));
            *first = rest;
        }
    }
    files.into_iter().chain(DecodedItem::user_side(&texts, images, None)).collect()
}

/// An edit does not say what kind of entry it is for. So it is read as each, and the fold keeps one.
fn replacements(blocks: Json<'_>) -> Vec<DecodedItem> {
    let content = content(blocks, image);
    if content.is_blank() {
        return Vec::new();
    }
    let as_result = |is_error| DecodedItem::result("", tool_result(content.clone(), is_error));
    vec![
        Body::Prompt(content.clone()).into(),
        Body::reply(&content.text).into(),
        as_result(false),
        as_result(true),
    ]
}

fn assistant(message: Json<'_>) -> Vec<DecodedItem> {
    let item = |block: Json<'_>| match block.text("type") {
        "thinking" => DecodedItem::reasoning(block.text("thinking")),
        "toolCall" => {
            Some(DecodedItem::call(&Pi, block.text("id"), block.text("name"), block.get("arguments"), None))
        }
        _ => DecodedItem::reply(block.as_str().unwrap_or(block.text("text"))),
    };
    let error = |default: &str| message.string("errorMessage").unwrap_or_else(|| default.to_owned());
    let ending = match message.text("stopReason") {
        "aborted" => Some(DecodedItem::notice(NoticeKind::Interrupted, error("Aborted"))),
        "error" => Some(DecodedItem::failure(&error("The request failed"), false)),
        _ => None,
    };
    message.get("content").one_or_many().filter_map(item).chain(ending).collect()
}

fn image(block: Json<'_>) -> Option<Image> {
    block.image("mimeType", "data")
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    const KINDS: &str = "session session_info message custom custom_message label model_change \
        thinking_level_change compaction branch_summary context_edit user assistant system toolResult \
        bashExecution hookMessage text image thinking toolCall";
    let message = record.get("message");
    let blocks = message.get("content").items().map(|block| block.text("type"));
    unknown([record.text("type"), message.text("role")].into_iter().chain(blocks), KINDS)
}
