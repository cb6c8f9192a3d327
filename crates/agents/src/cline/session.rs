//! The messages of a session. One call can be a batch, which is read as a call for each of its items.

use baton_session::{Action, NoticeKind, ToolResult};
use serde_json::json;

use super::{Cline, image};
use crate::read::DecodedItem;
use crate::read::item::{number_after, stamped, texts};
use crate::read::json::{Json, with_parsed};

pub(super) fn items(messages: Json<'_>) -> Vec<DecodedItem> {
    let each = |message: Json<'_>| {
        let blocks = message.get("content");
        let mut items: Vec<DecodedItem> =
            blocks.items().filter(|it| it.text("type") == "tool_result").flat_map(results).collect();
        match message.text("role") {
            "user" => items.extend(user(&texts(blocks).join("\n"), blocks)),
            _ => items.extend(blocks.one_or_many().flat_map(assistant_block)),
        }
        stamped(items, message.time("ts"))
    };
    messages.items().flat_map(each).collect()
}

/// Only what is wrapped was typed.
fn user(text: &str, blocks: Json<'_>) -> Vec<DecodedItem> {
    let inside = |tag: &str| {
        let rest = text.split_once(&format!("<{tag}"))?.1.split_once('>')?.1;
        Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
    };
    let images = blocks.items().filter_map(image).collect();
    match inside("user_input").or_else(|| inside("user_command")) {
        Some(typed) => DecodedItem::prompt(typed, images),
        None => DecodedItem::user_side(&[text], images, Some(NoticeKind::Message)),
    }
}

fn assistant_block(block: Json<'_>) -> Vec<DecodedItem> {
    match block.text("type") {
        "thinking" => Vec::from_iter(DecodedItem::reasoning(block.text("thinking"))),
        "tool_use" => calls(block),
        _ => Vec::from_iter(DecodedItem::reply(block.as_str().unwrap_or(block.text("text")))),
    }
}

fn calls(call: Json<'_>) -> Vec<DecodedItem> {
    let (id, name, input) = (call.text("id"), call.text("name"), call.get("input"));
    let key = match name {
        "run_commands" => "commands",
        "read_files" => "files",
        "search_codebase" => "queries",
        _ => "",
    };
    let one = |(index, item): (usize, Json<'_>)| {
        let action = super::tools::batch_item(name, item).unwrap_or(Action::Other);
        DecodedItem::call_as(&item_id(id, index), name, json!({ key: [item.to_value()] }), action, None)
    };
    match input.get(key) {
        batch if batch.items().next().is_some() => batch.items().enumerate().map(one).collect(),
        _ => vec![DecodedItem::call(&Cline, &item_id(id, 0), name, input, None)],
    }
}

/// A list with a result for each item of the call, or one such result, which may be JSON inside a string.
fn results(block: Json<'_>) -> Vec<DecodedItem> {
    let read = |content: Json<'_>| -> Option<Vec<ToolResult>> { content.one_or_many().map(result).collect() };
    let content = block.get("content");
    let as_text = || {
        let text = Some(texts(content).join("\n"))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| content.display());
        vec![ToolResult::new(text.into(), block.flag("is_error"), None)]
    };
    let results = content.as_str().map_or_else(|| read(content), |text| with_parsed(text, read)?);
    let item = |(index, result)| DecodedItem::result(&item_id(block.text("tool_use_id"), index), result);
    results.filter(|all| !all.is_empty()).unwrap_or_else(as_text).into_iter().enumerate().map(item).collect()
}

fn result(item: Json<'_>) -> Option<ToolResult> {
    let text = Some(item.get("result").display()).filter(|text| !text.is_empty());
    let exit_code = number_after(item.text("error"), "exited with code");
    let text = text.unwrap_or_else(|| item.text("error").to_owned());
    item.has("success").then(|| ToolResult::new(text.into(), !item.flag("success"), exit_code))
}

fn item_id(call: &str, index: usize) -> String {
    format!("{call}/{index}")
}
