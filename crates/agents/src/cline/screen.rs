//! `ui_messages.json`: what the screen showed of a task. It has the tokens, and stands in if the messages are gone.

use baton_session::{Action, Tokens, ToolResult};
use serde_json::json;

use crate::read::DecodedItem;
use crate::read::item::stamped;
use crate::read::json::{Json, with_parsed};

pub(super) fn is_screen(record: Json<'_>) -> bool {
    record.items().next().is_some_and(|first| first.has("ts") && (first.has("say") || first.has("ask")))
}

pub(super) fn items(messages: Json<'_>) -> Vec<DecodedItem> {
    let each = |(index, message): (usize, Json<'_>)| {
        let text = message.text("text");
        let field =
            |key: &str| with_parsed(text, |fields| fields.string(key)).flatten().unwrap_or(text.to_owned());
        let items = match message.first_of(&["say", "ask"]).as_str().unwrap_or_default() {
            _ if message.flag("partial") => Vec::new(),
            // Roo Code records the task as any other text.
            "text" if index == 0 => DecodedItem::prompt(text, Vec::new()),
            "task" | "user_feedback" => DecodedItem::prompt(text, Vec::new()),
            "text" | "completion_result" => Vec::from_iter(DecodedItem::reply(text)),
            "followup" => Vec::from_iter(DecodedItem::reply(&field("question"))),
            "plan_mode_respond" => Vec::from_iter(DecodedItem::reply(&field("response"))),
            "reasoning" => Vec::from_iter(DecodedItem::reasoning(text)),
            "command" => {
                let command = text.trim_end_matches("REQ_APP").to_owned();
                vec![call(
                    "execute_command",
                    json!({ "command": command }),
                    Action::Shell { command, workdir: None },
                )]
            }
            "tool" => Vec::from_iter(with_parsed(text, tool)),
            _ => Vec::new(),
        };
        stamped(items, message.time("ts"))
    };
    messages.items().enumerate().flat_map(each).collect()
}

fn tool(shown: Json<'_>) -> DecodedItem {
    let (name, path) = (shown.text("tool"), shown.text("path").to_owned());
    let action = match name {
        "readFile" => Action::Read { path, first_line: None, lines: None },
        "editedExistingFile" | "appliedDiff" | "newFileCreated" => Action::update(path, Vec::new()),
        _ => Action::Other,
    };
    call(name, shown.to_value(), action)
}

fn call(name: &str, input: serde_json::Value, action: Action) -> DecodedItem {
    DecodedItem::call_as("", name, input, action, Some(ToolResult::unrecorded()))
}

pub(super) fn tokens(message: Json<'_>) -> Tokens {
    let read = |request: Json<'_>| Tokens {
        input: request.amount("tokensIn"),
        output: request.amount("tokensOut"),
        cache_read: request.amount("cacheReads"),
        cache_write: request.amount("cacheWrites"),
    };
    let is_request = message.text("say") == "api_req_started";
    is_request.then(|| with_parsed(message.text("text"), read)).flatten().unwrap_or_default()
}
