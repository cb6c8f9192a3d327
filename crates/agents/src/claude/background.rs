//! The notification, or the later call, that ends a command which ran in the background.

use baton_session::{Content, Outcome, ToolResult};

use crate::read::DecodedItem;
use crate::read::item::element;
use crate::read::json::Json;

/// The command's final result. Older releases name only the task, which the fold knows the call of.
pub(super) fn result(text: &str) -> Option<DecodedItem> {
    if !["<task-notification>", "<bash-notification>"].iter().any(|tag| text.starts_with(tag)) {
        return None;
    }
    // What follows the summary was written by a model or a program.
    let (fields, rest) = text.split_once("<summary>")?;
    let summary = rest.split_once("</summary>")?.0.trim();
    if !summary.starts_with("Background command") {
        return None;
    }
    let id = ["tool-use-id", "task-id", "shell-id"].iter().find_map(|tag| element(fields, tag))?;
    let ending = summary.rsplit('"').next().unwrap_or(summary);
    let code = ending
        .split_once("exit code ")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<i64>().ok());
    let (outcome, exit_code) = match element(fields, "status")? {
        "completed" => (Outcome::Ok, code.filter(|code| *code == 0)),
        "failed" => (Outcome::Failed, code),
        "killed" | "stopped" => (Outcome::Interrupted, None),
        _ => return None,
    };
    let output = element(fields, "output-file").map(|path| format!("\nIts output is in {path}"));
    let content = format!("{summary}{}", output.unwrap_or_default()).into();
    Some(DecodedItem::result(id, ToolResult { content, outcome, exit_code }))
}

/// The same, from the `toolUseResult` of a call that asked for the command's output.
pub(super) fn polled(details: Json<'_>, output: &Content) -> Option<DecodedItem> {
    let task = if details.has("task") { details.get("task") } else { details };
    let id = task.first_of(&["task_id", "shellId"]).as_str()?;
    let exit_code = task.int("exitCode")?;
    Some(DecodedItem::result(id, ToolResult::new(output.text.clone().into(), false, Some(exit_code))))
}
