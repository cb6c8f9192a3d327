//! The interface's side of a rollout: what was really typed, how turns ended, and the commands and
//! patches inside code mode's scripts.

use baton_session::{Action, FileChange, FileEdit, NoticeKind, Outcome, ToolResult};
use serde_json::json;

use super::{tools, typed};
use crate::read::item::{content, texts};
use crate::read::json::Json;
use crate::read::{DecodedItem, request};
use crate::tools::patch;

/// Starts the id of an item that a script ran. Any other item repeats a call of the model's.
const NESTED: &str = "exec-";

pub(super) fn event(event: Json<'_>) -> Vec<DecodedItem> {
    let item = if event.has("item") { event.get("item") } else { event };
    let id = item.first_of(&["call_id", "id"]).as_str().unwrap_or_default();
    let decoded = match (event.text("type"), item.text("type")) {
        ("user_message", _) if matches!(event.text("kind"), "" | "plain") => {
            return typed::as_shown(&[event.text("message")]);
        }
        ("item_completed", "UserMessage") => return typed::as_shown(&texts(item.get("content"))),
        ("thread_goal_updated", _) => request::typed(event.get("goal").text("objective"), Vec::new()),
        ("exec_command_end", _) | ("item_completed", "CommandExecution") => command(id, item),
        ("turn_aborted", _) => Some(DecodedItem::notice(
            NoticeKind::Interrupted,
            format!("Turn aborted: {}", event.text("reason")),
        )),
        ("error", _) => Some(failure(event)),
        ("task_complete", _) => event.get("error").exists().then(|| failure(event.get("error"))),
        _ if !id.starts_with(NESTED) => None,
        ("patch_apply_end", _) | ("item_completed", "FileChange") => Some(file_change(id, item)),
        ("mcp_tool_call_end", _) | ("item_completed", "McpToolCall") => Some(mcp_call(id, item)),
        ("view_image_tool_call", _) | ("item_completed", "ImageView") => {
            let path = local_path(item.text("path"));
            let action = Action::Read { path: path.clone(), first_line: None, lines: None };
            let result = ToolResult::new(String::new().into(), false, None);
            Some(DecodedItem::call_as(id, "view_image", json!({ "path": path }), action, Some(result)))
        }
        _ => None,
    };
    decoded.into_iter().collect()
}

fn failure(error: Json<'_>) -> DecodedItem {
    DecodedItem::failure(error.text("message"), error.text("codex_error_info").contains("limit"))
}

fn has_failed(item: Json<'_>) -> bool {
    matches!(item.text("status"), "failed" | "declined") || (item.has("success") && !item.flag("success"))
}

fn command(id: &str, item: Json<'_>) -> Option<DecodedItem> {
    // A `!` command is read from the message that tells the model of it.
    if item.text("source") == "user_shell" {
        return None;
    }
    let output = item.text("aggregated_output").to_owned();
    let mut result = ToolResult::new(output.into(), has_failed(item), item.int("exit_code"));
    if item.text("status") == "declined" {
        result.outcome = Outcome::Interrupted;
    }
    if !id.starts_with(NESTED) {
        return Some(DecodedItem::result(id, result));
    }
    let (command, workdir) = (tools::script(item.get("command"))?, item.get("cwd").as_str().map(local_path));
    let input = json!({ "cmd": command, "workdir": workdir });
    Some(DecodedItem::call_as(id, "exec_command", input, Action::Shell { command, workdir }, Some(result)))
}

fn file_change(id: &str, item: Json<'_>) -> DecodedItem {
    let file = |(path, change): (&str, Json<'_>)| {
        let change = match change.text("type") {
            "add" => FileChange::Create { content: change.text("content").to_owned() },
            "delete" => FileChange::Delete,
            _ => FileChange::Update {
                replacements: patch::hunks(change.text("unified_diff")),
                moved_to: change.string("move_path"),
            },
        };
        FileEdit { path: path.to_owned(), change }
    };
    let files: Vec<FileEdit> = item.get("changes").fields().map(file).collect();
    let result =
        ToolResult::new([item.text("stdout"), item.text("stderr")].concat().into(), has_failed(item), None);
    DecodedItem::call_as(
        id,
        "apply_patch",
        patch::render(&files).into(),
        Action::Edit { files },
        Some(result),
    )
}

fn mcp_call(id: &str, item: Json<'_>) -> DecodedItem {
    let call = if item.has("invocation") { item.get("invocation") } else { item };
    let outcome = item.get("result");
    let mut content =
        content(if outcome.has("Ok") { outcome.get("Ok") } else { outcome }.get("content"), tools::image);
    content.text.extend([item.get("error").text("message"), outcome.text("Err")]);
    let result = ToolResult::new(content, has_failed(item) || outcome.has("Err"), None);
    let name = format!("mcp__{}__{}", call.text("server"), call.text("tool"));
    DecodedItem::call_as(id, &name, call.get("arguments").to_value(), Action::Other, Some(result))
}

/// A path, from a `file:` URL or from itself.
fn local_path(location: &str) -> String {
    match location.strip_prefix("file://") {
        Some(encoded) => {
            let path = percent_encoding::percent_decode_str(encoded).decode_utf8_lossy();
            path.strip_prefix('/')
                .filter(|rest| baton_session::path::is_windows(rest))
                .unwrap_or(&path)
                .to_owned()
        }
        None => location.to_owned(),
    }
}
