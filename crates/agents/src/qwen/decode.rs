use baton_session::{Content, Image, NoticeKind, Outcome, ToolResult, frame};

use super::Qwen;
use crate::read::item::{element, stamped, take_exit_code, texts};
use crate::read::json::Json;
use crate::read::{DecodedItem, request, unknown};

/// Marks the notes that baton writes.
pub(super) const NOTE_FIELD: &str = "batonNote";
pub(super) const EXIT_PHRASE: &str = "Exit Code: ";
/// What it puts around a message from another session.
const WRAPPER: &str = "cross_session_message";

pub(super) fn record(record: Json<'_>) -> Vec<DecodedItem> {
    let (parts, payload) = (record.get("message").get("parts"), record.get("systemPayload"));
    let items = match (record.text("type"), record.text("subtype")) {
        ("user", _) => user(record),
        ("assistant", _) => parts.items().filter_map(model_part).collect(),
        ("tool_result", _) => {
            let responses = parts.items().map(|part| part.get("functionResponse")).filter(|it| it.exists());
            responses
                .map(|it| DecodedItem::result(it.text("id"), result(it, record.get("toolCallResult"))))
                .collect()
        }
        ("system", "chat_compression") => {
            let first = payload.get("compressedHistory").items().next();
            let summary =
                first.and_then(|first| texts(first.get("parts")).first().copied()).unwrap_or_default();
            vec![DecodedItem::compaction(element(summary, "state_snapshot").unwrap_or(summary))]
        }
        _ => Vec::from_iter(
            failure(record)
                .map(|it| DecodedItem::failure(it.text("error_message"), it.int("status_code") == Some(429))),
        ),
    };
    stamped(items, record.time("timestamp"))
}

/// Telemetry is the only trace of a failed request. That of a subagent, or of the memory, is not the session's.
pub(super) fn failure(record: Json<'_>) -> Option<Json<'_>> {
    telemetry(record, "qwen-code.api_error").filter(|event| !event.has("subagent_name"))
}

pub(super) fn telemetry<'a>(record: Json<'a>, name: &str) -> Option<Json<'a>> {
    Some(record.get("systemPayload").get("uiEvent")).filter(|event| event.text("event.name") == name)
}

fn user(record: Json<'_>) -> Vec<DecodedItem> {
    let parts = record.get("message").get("parts");
    let first = texts(parts).first().copied().unwrap_or_default();
    let images: Vec<Image> = parts.items().filter_map(image).collect();
    let is_typed = matches!(record.text("subtype"), "" | "mid_turn_user_message" | "realtime_message")
        && matches!(record.text("provenance"), "" | "real_user");
    match DecodedItem::note(&[first], &images) {
        Some(note) if record.flag(NOTE_FIELD) => vec![note],
        _ if is_typed => DecodedItem::prompt(
            record.get("systemPayload").get("displayText").as_str().unwrap_or(first),
            images,
        ),
        _ => {
            let text = request::leading_element(first, WRAPPER)
                .map_or_else(|| first.to_owned(), |it| request::unescape(it.1));
            // baton puts a line for the screen before its frame.
            let framed =
                text.split_once("\n\n").map(|(_, rest)| rest).filter(|rest| frame::unwrap(rest).is_some());
            DecodedItem::user_side(&[framed.unwrap_or(&text).trim()], images, Some(NoticeKind::Message))
        }
    }
}

fn model_part(part: Json<'_>) -> Option<DecodedItem> {
    let call = part.get("functionCall");
    let (id, arguments) = (call.text("id"), call.get("args"));
    match call.text("name") {
        "" if part.flag("thought") => DecodedItem::reasoning(part.text("text")),
        "" => DecodedItem::reply(part.text("text").trim_end()),
        // A tool that the model had to look up is called through this one.
        "tool_call" if let Some(name) = arguments.get("name").as_str() => {
            Some(DecodedItem::call(&Qwen, id, name, arguments.get("arguments"), None))
        }
        name => Some(DecodedItem::call(&Qwen, id, name, arguments, None)),
    }
}

/// `shown` is what the screen got, which has a command's output without the form that the model gets it in.
fn result(function: Json<'_>, shown: Json<'_>) -> ToolResult {
    let (response, display) = (function.get("response"), shown.get("resultDisplay"));
    let is_error = response.get("error").exists();
    let mut text =
        Some(response.first_of(&["error", "output"])).filter(|it| it.exists()).unwrap_or(response).display();
    let exit_code = match display.int("exitCode") {
        Some(code) => {
            display.text("output").clone_into(&mut text);
            Some(code)
        }
        None => is_error.then(|| take_exit_code(&mut text, EXIT_PHRASE)).flatten(),
    };
    let content = Content { text, images: function.get("parts").items().filter_map(image).collect() };
    let result = ToolResult::new(content, is_error, exit_code);
    ToolResult {
        outcome: if shown.text("status") == "cancelled" { Outcome::Interrupted } else { result.outcome },
        ..result
    }
}

fn image(part: Json<'_>) -> Option<Image> {
    part.get("inlineData").image("mimeType", "data")
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    const KINDS: &str = "user assistant tool_result system chat_compression slash_command ui_telemetry at_command \
        attribution_snapshot notification background_task_completed cron mid_turn_user_message realtime_message \
        custom_title parent_session rewind agent_bootstrap agent_launch_prompt agent_retry agent_session_ready \
        file_history_snapshot session_source session_model omni_recall session_sources_snapshot branch_checkpoint \
        goal_state goal_runtime goal_turn_end turn_result session_artifact_event session_artifact_snapshot";
    unknown([record.text("type"), record.text("subtype")], KINDS)
}
