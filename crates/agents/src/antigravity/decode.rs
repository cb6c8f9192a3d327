//! A call has no id. The steps that follow it answer its calls, by their numbers.

use baton_session::{Outcome, ToolResult};
use serde_json::Value;

use super::Antigravity;
use crate::lenient_json;
use crate::read::item::{number_after, outer_element, stamped};
use crate::read::json::{Json, with_parsed};
use crate::read::{DecodedItem, unknown};

pub(super) fn step(step: Json<'_>) -> Vec<DecodedItem> {
    let text = step.text("content");
    let items = match (step.text("source"), step.text("type")) {
        (_, "USER_INPUT") => {
            DecodedItem::prompt(outer_element(text, "USER_REQUEST").unwrap_or(text), Vec::new())
        }
        (_, "PLANNER_RESPONSE") => {
            let said = [DecodedItem::reasoning(step.text("thinking").trim()), DecodedItem::reply(text)];
            said.into_iter().flatten().chain(step.get("tool_calls").items().map(call)).collect()
        }
        // It is a call's result or a failed request, and the fold keeps one.
        (_, "ERROR_MESSAGE") => {
            let message = step.first_of(&["error", "content"]).display();
            let result = ToolResult::new(message.clone().into(), true, None);
            vec![DecodedItem::result("", result), DecodedItem::failure(&message, false)]
        }
        ("MODEL", _) => vec![DecodedItem::result("", result(step))],
        _ => Vec::new(),
    };
    stamped(items, step.time("created_at"))
}

/// The step of a call that failed can be missing, so each call starts with no record of its result.
fn call(call: Json<'_>) -> DecodedItem {
    let item = |input: Json<'_>| {
        DecodedItem::call(&Antigravity, "", call.text("name"), input, Some(ToolResult::unrecorded()))
    };
    let arguments = call.get("args");
    decoded(arguments).and_then(|it| with_parsed(it.to_string(), item)).unwrap_or_else(|| item(arguments))
}

/// The shortened transcript has each argument as JSON inside a string, and a long one cut so that it is not JSON.
fn decoded(arguments: Json<'_>) -> Option<Value> {
    let has_quoted =
        arguments.fields().any(|(_, value)| value.as_str().is_some_and(|text| text.starts_with('"')));
    let argument = |(name, value): (&str, Json<'_>)| {
        let text = value.as_str().filter(|_| has_quoted)?;
        let cut = || text.contains("<truncated ").then(|| text.into());
        Some((name.to_owned(), lenient_json(text.as_bytes()).or_else(cut)?))
    };
    arguments.fields().map(argument).collect::<Option<serde_json::Map<_, _>>>().map(Value::Object)
}

/// A command that fails is still a step that is done.
fn result(step: Json<'_>) -> ToolResult {
    let is_time = |line: &&str| line.starts_with("Created At:") || line.starts_with("Completed At:");
    let lines = step.text("content").lines().skip_while(is_time);
    let is_indented = step.text("type") == "RUN_COMMAND";
    let lines = lines.map(|line| if is_indented { line.trim_start_matches('\t') } else { line });
    let text = Vec::from_iter(lines).join("\n").trim().to_owned();
    let status = text.lines().next().filter(|line| line.starts_with("The command ")).unwrap_or_default();
    let exit_code = number_after(status, " code");
    let mut result = ToolResult::new(text.into(), step.text("status") == "ERROR", exit_code);
    match step.text("status") {
        "RUNNING" => result.outcome = Outcome::Running,
        "CANCELED" => result.outcome = Outcome::Interrupted,
        _ => {}
    }
    result
}

/// Older releases have a type of result for each tool.
pub(super) fn unknown_kinds(step: Json<'_>) -> Vec<String> {
    const KINDS: &str =
        "USER_INPUT ERROR_MESSAGE EPHEMERAL_MESSAGE CONVERSATION_HISTORY SYSTEM_MESSAGE CHECKPOINT";
    unknown((step.text("source") != "MODEL").then(|| step.text("type")), KINDS)
}
