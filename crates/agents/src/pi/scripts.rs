//! The calls that a `codemode` script makes. They are recorded only in its result, and without their output.

use baton_session::{Action, Outcome, ToolResult, frame};
use serde_json::json;

use super::Pi;
use super::result::tool_result;
use crate::read::DecodedItem;
use crate::read::json::Json;

/// Whether the calls inside say all that the script does, so that they take its place.
pub(super) fn is_replaced(message: Json<'_>) -> bool {
    let nested = message.get("nestedCalls");
    message.text("toolName") == "codemode"
        && !message.flag("isError")
        && nested.get("calls").items().next().is_some()
        && (nested.flag("complete") || !nested.has("complete"))
}

/// `script` is the result of the call that made them.
pub(super) fn calls(message: Json<'_>, script: &ToolResult) -> Vec<DecodedItem> {
    let calls = message.get("nestedCalls").get("calls").items();
    let last = calls.clone().count().checked_sub(1).filter(|_| is_replaced(message));
    let item = |(index, call): (usize, Json<'_>)| {
        let mut result = tool_result(call.text("error").to_owned().into(), call.text("status") == "error");
        if call.text("status") == "unfinished" {
            result.outcome = Outcome::Interrupted;
        }
        if Some(index) == last {
            result.content.push_line(frame::SCRIPT_OUTPUT);
            result.content.push_line(&script.content.text);
            result.content.images.clone_from(&script.content.images);
        } else if result.content.is_blank() {
            result.content.push_line(frame::IN_SCRIPT);
        }
        let (id, name) = (call.text("id"), call.text("name"));
        match changed_path(message, call) {
            Some(path) => DecodedItem::call_as(
                id,
                name,
                json!({ "path": path }),
                Action::update(path, Vec::new()),
                Some(result),
            ),
            None => DecodedItem::call(&Pi, id, name, call.get("arguments"), Some(result)),
        }
    };
    calls.enumerate().map(item).collect()
}

/// Large arguments are left out, but the start of them is kept for the screen.
fn changed_path(message: Json<'_>, call: Json<'_>) -> Option<String> {
    if call.has("arguments") || !matches!(call.text("name"), "edit" | "write") {
        return None;
    }
    let shown =
        message.get("details").get("calls").items().find(|shown| shown.text("id") == call.text("id"))?;
    let rest = shown.text("args").split_once("\"path\":")?.1;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}
