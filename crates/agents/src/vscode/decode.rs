//! One request, with all that answered it.

use baton_session::{NoticeKind, ToolResult};

use super::{VsCode, screen};
use crate::read::DecodedItem;
use crate::read::item::{stamped, texts};
use crate::read::json::{Json, with_parsed};

const CANCELLED: u64 = 2;

pub(super) fn request(request: Json<'_>) -> Vec<DecodedItem> {
    let (result, message) = (request.get("result"), request.get("message"));
    let text = message.as_str().unwrap_or(message.text("text"));
    let mut items = match request.get("confirmation").as_str() {
        Some(button) => {
            vec![DecodedItem::notice(NoticeKind::Info, format!("The user pressed \"{button}\"."))]
        }
        None if request.flag("isSystemInitiated") => {
            DecodedItem::user_side(&[text], Vec::new(), Some(NoticeKind::Message))
        }
        None => DecodedItem::prompt(text, Vec::new()),
    };
    // A turn that did not finish has only what the screen showed.
    let exchanged = rounds(result.get("metadata"), request.get("response"));
    items.extend(if exchanged.is_empty() { screen::items(request.get("response")) } else { exchanged });
    if request.flag("isCanceled") || request.get("modelState").count("value") == Some(CANCELLED) {
        items.push(DecodedItem::notice(NoticeKind::Interrupted, "Cancelled"));
    } else if let Some(message) = result.get("errorDetails").get("message").as_str() {
        items.push(DecodedItem::failure(message, result.get("errorDetails").flag("isQuotaExceeded")));
    }
    stamped(items, request.time("timestamp"))
}

/// What the model said and called, request by request. Only the screen's side has a command's exit code.
fn rounds(metadata: Json<'_>, shown: Json<'_>) -> Vec<DecodedItem> {
    let (mut items, mut exit_codes) = (Vec::new(), screen::exit_codes(shown));
    for round in metadata.get("toolCallRounds").items() {
        items.extend(DecodedItem::reasoning(&texts(round.get("thinking").get("text")).concat()));
        items.extend(DecodedItem::reply(round.text("response").trim()));
        for call in round.get("toolCalls").items() {
            let (id, arguments) = (call.text("id"), call.get("arguments"));
            let mut item = |input: Json<'_>| {
                let exit_code = exit_codes.get_mut(input.text("command")).and_then(Vec::pop).flatten();
                let result = match metadata.get("toolCallResults").get(id) {
                    stored if stored.exists() => {
                        ToolResult::new(result_text(stored).into(), false, exit_code)
                    }
                    _ => ToolResult::unrecorded(),
                };
                DecodedItem::call(&VsCode, id, call.text("name"), input, Some(result))
            };
            items.push(with_parsed(arguments.display(), &mut item).unwrap_or_else(|| item(arguments)));
        }
    }
    items
}

/// Each part is a string, or a tree whose leaves have the text.
fn result_text(result: Json<'_>) -> String {
    let mut text = String::new();
    for value in result.get("content").items().map(|part| part.get("value")) {
        text.extend(value.as_str());
        add_leaves(value.get("node"), &mut text);
    }
    text
}

fn add_leaves(node: Json<'_>, text: &mut String) {
    if node.flag("lineBreakBefore") && !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(node.text("text"));
    node.get("children").items().for_each(|child| add_leaves(child, text));
}
