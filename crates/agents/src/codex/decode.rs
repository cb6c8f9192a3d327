//! The model's side of a rollout. The interface's side is in `items`.

use baton_session::text::lines_with_ends;
use baton_session::{Action, Content, Image, NoticeKind, Outcome, ToolResult, frame};

use super::tools::image;
use super::{Codex, items, typed};
use crate::read::item::{content, element, stamped, texts};
use crate::read::json::{Json, with_parsed};
use crate::read::{DecodedItem, unknown};

const STILL_RUNNING: &str = "Process running with session ID ";

/// The payload's kind is in its own `type`. The oldest layout has no envelope around its items.
pub(super) fn unwrap(record: Json<'_>) -> (&str, Json<'_>) {
    match record.get("payload") {
        payload if payload.exists() => (record.text("type"), payload),
        _ if is_bare_header(record) => ("session_meta", record),
        _ => ("response_item", record),
    }
}

pub(super) fn is_bare_header(record: Json<'_>) -> bool {
    !record.has("type") && ["id", "timestamp", "instructions"].iter().all(|key| record.has(key))
}

pub(super) fn record(record: Json<'_>) -> Vec<DecodedItem> {
    let items = match unwrap(record) {
        // The summary of a compaction, which the record after it repeats.
        ("response_item", _) if record.get("metadata").flag("compaction_output") => return Vec::new(),
        ("response_item", item) => response_item(item),
        ("event_msg", event) => items::event(event),
        ("compacted", payload) => vec![DecodedItem::compaction(summary(payload.text("message")))],
        _ => return Vec::new(),
    };
    if items.is_empty() { items } else { stamped(items, record.time("timestamp")) }
}

/// Without the line that Codex addresses to its own model.
fn summary(message: &str) -> &str {
    message
        .split_once('\n')
        .filter(|(first, _)| first.starts_with("Another language model"))
        .map_or(message, |(_, rest)| rest)
}

fn response_item(item: Json<'_>) -> Vec<DecodedItem> {
    let id = item.first_of(&["call_id", "id"]).as_str().unwrap_or_default();
    let decoded = match (item.text("type"), item.text("role")) {
        ("message", "user") => return user_message(item.get("content")),
        ("message", "assistant") => DecodedItem::reply(&texts(item.get("content")).join("\n")),
        ("agent_message", _) => {
            Some(DecodedItem::notice(NoticeKind::Message, texts(item.get("content")).join("\n")))
        }
        ("reasoning", _) => DecodedItem::reasoning(
            &[texts(item.get("summary")), texts(item.get("content"))].concat().join("\n\n"),
        ),
        ("function_call", _) => {
            let name = match item.text("namespace") {
                namespace if namespace.starts_with("mcp__") => {
                    format!("{}__{}", namespace.trim_end_matches('_'), item.text("name"))
                }
                _ => item.text("name").to_owned(),
            };
            Some(DecodedItem::encoded_call(&Codex, id, &name, item.get("arguments")))
        }
        ("custom_tool_call", _) => {
            Some(DecodedItem::call(&Codex, id, item.text("name"), item.get("input"), None))
        }
        ("local_shell_call", _) => {
            Some(DecodedItem::call(&Codex, id, "local_shell", item.get("action"), None))
        }
        ("tool_search_call", _) => {
            Some(DecodedItem::call(&Codex, id, "tool_search", item.get("arguments"), None))
        }
        ("tool_search_output", _) => {
            let names: Vec<&str> = item.get("tools").items().map(|tool| tool.text("name")).collect();
            Some(DecodedItem::result(id, ToolResult::new(names.join("\n").into(), false, None)))
        }
        // The goal is read from its own event.
        ("function_call_output", _) if item.text("name") == "goal_objective" => None,
        ("function_call_output" | "custom_tool_call_output", _) => Some(match item.get("call_id").as_str() {
            Some(id) => DecodedItem::result(id, output(item.get("output"))),
            None => DecodedItem::notice(NoticeKind::Message, output(item.get("output")).content.text),
        }),
        // The provider runs these itself and records no output.
        (kind @ ("web_search_call" | "image_generation_call"), _) => {
            let result = ToolResult::new(String::new().into(), item.text("status") == "failed", None);
            let input = item.first_of(&["action", "revised_prompt"]).to_value();
            Some(DecodedItem::call_as(id, kind.trim_end_matches("_call"), input, Action::Other, Some(result)))
        }
        _ => None,
    };
    decoded.into_iter().collect()
}

fn user_message(parts: Json<'_>) -> Vec<DecodedItem> {
    let texts = texts(parts);
    let first = texts.first().map_or("", |text| text.trim());
    if first.starts_with("<user_shell_command>") {
        let inner = |tag| element(first, tag).unwrap_or_default().trim();
        return vec![DecodedItem::notice(
            NoticeKind::Shell,
            format!("$ {}\n{}", inner("command"), inner("result")),
        )];
    }
    if first.starts_with("<hook_prompt") || first.starts_with("<subagent_notification>") {
        return vec![DecodedItem::notice(NoticeKind::Message, texts.join("\n"))];
    }
    let texts: Vec<&str> = texts.into_iter().filter(|text| !is_injected(text)).collect();
    let images: Vec<Image> = parts.items().filter_map(image).collect();
    // If it was typed or pushed instead, the interface's record takes its place.
    let note = DecodedItem::note(&texts, &images);
    note.map_or_else(|| typed::as_sent(&texts, images), |note| vec![note])
}

fn is_injected(text: &str) -> bool {
    let text = text.trim();
    let is_one_element =
        text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next()).is_some_and(|tag| {
            text.strip_suffix('>')
                .and_then(|rest| rest.strip_suffix(tag))
                .is_some_and(|rest| rest.ends_with("</"))
        });
    (is_one_element && frame::unwrap(text).is_none())
        || ["<image>", "</image>"].contains(&text)
        || ["<image name=", "# AGENTS.md instructions", "Warning: apply_patch was requested"]
            .iter()
            .any(|start| text.starts_with(start))
}

/// Output comes as JSON around the text, or under a header of `Name: value` lines, or bare.
fn output(output: Json<'_>) -> ToolResult {
    const FAILURES: [&str; 8] = [
        "apply_patch verification failed",
        "patch rejected",
        "Script failed",
        "exec_command failed",
        "execution error",
        "failed to parse function arguments",
        "failed in sandbox",
        "unsupported call",
    ];
    let blocks = if output.has("content") { output.get("content") } else { output };
    let joined;
    let (whole, images) = match blocks.as_str() {
        Some(text) => (text, Vec::new()),
        None => {
            let Content { text, images } = content(blocks, image);
            joined = text;
            (&*joined, images)
        }
    };
    if whole.starts_with("{\"output\":")
        && let Some(Some(result)) = with_parsed(whole, |wrapped| {
            let exit_code = wrapped.get("metadata").int("exit_code")?;
            Some(ToolResult::new(wrapped.text("output").to_owned().into(), false, Some(exit_code)))
        })
    {
        return result;
    }
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| whole.starts_with(prefix));
    let is_error = starts(&FAILURES);
    let (header, text) = whole.split_at(header_len(whole));
    let after = |name: &str| lines_with_ends(header).find_map(|line| line.strip_prefix(name));
    let code = |name| after(name)?.trim_end().parse().ok();
    let exit_code = code("Process exited with code ").or_else(|| code("Exit code: "));
    let was_aborted = whole == "aborted"
        || starts(&["aborted by user", "exec command rejected"])
        || (header.is_empty() && text.len() < 80 && text.ends_with("aborted by user"));
    let content = Content { text: text.to_owned(), images };
    let mut result = ToolResult::new(content, is_error, exit_code);
    if was_aborted {
        result.outcome = Outcome::Interrupted;
    } else if header.contains(STILL_RUNNING) {
        result.outcome = Outcome::Running;
    }
    result
}

/// The id by which later calls ask after the command that this output leaves running.
pub(super) fn process_id(output: Json<'_>) -> Option<i64> {
    texts(output)
        .first()?
        .lines()
        .take(8)
        .find_map(|line| line.strip_prefix(STILL_RUNNING)?.trim().parse().ok())
}

fn header_len(text: &str) -> usize {
    const LAST_LINE: &str = "\nOutput:";
    const STARTS: [&str; 5] = ["Chunk ID:", "Wall time", "Exit code:", "Process exited", "Command:"];
    let opening = &text[..text.floor_char_boundary(1_000)];
    let mut breaks = memchr::memchr_iter(b'\n', opening.as_bytes());
    let has_header = STARTS.iter().any(|start| text.starts_with(start));
    let end = has_header.then(|| breaks.find(|at| opening[*at..].starts_with(LAST_LINE))).flatten();
    end.map_or(0, |at| text.ceil_char_boundary(at + LAST_LINE.len() + 1))
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    const RECORDS: &str = "session_meta event_msg compacted turn_context world_state token_usage_record \
        inter_agent_communication_metadata";
    const ITEMS: &str = "message agent_message reasoning function_call function_call_output custom_tool_call \
        custom_tool_call_output local_shell_call tool_search_call tool_search_output web_search_call \
        image_generation_call additional_tools configuration_update compaction ghost_snapshot";
    match unwrap(record) {
        ("response_item", item) => unknown([item.text("type")], ITEMS),
        (kind, _) => unknown([kind], RECORDS),
    }
}
