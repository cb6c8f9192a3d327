//! The editor's messages have a number for a type. Those of the CLI and of transcripts have a role and blocks.

use baton_session::{NoticeKind, Outcome, ToolResult};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::Cursor;
use crate::read::item::{content, element, number_after, outer_element, stamped, texts};
use crate::read::json::{Json, with_parsed};
use crate::read::{DecodedItem, unknown};

const USER_TYPE: u64 = 1;
/// Stands in a transcript for text that Cursor left out.
const HIDDEN: &str = "[REDACTED]";
/// How the texts begin that Cursor itself gives the model in the user's role.
const INJECTED: [&str; 2] = ["<user_info>", "<system_reminder>"];

pub(super) fn record(record: Json<'_>) -> Vec<DecodedItem> {
    match (record.count("type"), record.text("role")) {
        (Some(kind), _) => stamped(editor_message(kind, record), record.time("createdAt")),
        (_, "user") => prompt(&texts(blocks(record)).join("\n")),
        (_, "assistant" | "tool") => blocks(record).one_or_many().filter_map(block).collect(),
        _ => Vec::from_iter(match (record.text("type"), record.text("status")) {
            ("turn_ended", "error") => Some(DecodedItem::failure(&record.get("error").display(), false)),
            ("turn_ended", "aborted") => Some(DecodedItem::notice(NoticeKind::Interrupted, "Aborted")),
            _ => None,
        }),
    }
}

fn blocks(record: Json<'_>) -> Json<'_> {
    if record.has("message") { record.get("message") } else { record }.get("content")
}

fn prompt(text: &str) -> Vec<DecodedItem> {
    let is_injected = INJECTED.iter().any(|start| text.trim_start().starts_with(start));
    let typed = outer_element(text, "user_query").unwrap_or(if is_injected { "" } else { text });
    stamped(DecodedItem::prompt(typed, Vec::new()), element(text, "timestamp").and_then(time))
}

/// As in `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`.
fn time(text: &str) -> Option<Timestamp> {
    let (clock, zone) = text.split_once(", ")?.1.strip_suffix(')')?.split_once(" (UTC")?;
    let (hours, minutes) = zone.split_once(':').unwrap_or((zone, "0"));
    let minutes = hours.parse::<i8>().map_or(0, |hours| i32::from(hours).abs()) * 60
        + i32::from(minutes.parse::<u8>().ok()?);
    let offset = Offset::from_seconds(minutes * if zone.starts_with('-') { -60 } else { 60 }).ok()?;
    offset.to_timestamp(DateTime::strptime("%b %d, %Y, %I:%M %p", clock).ok()?).ok()
}

fn block(block: Json<'_>) -> Option<DecodedItem> {
    let id = block.text("toolCallId");
    match block.text("type") {
        "" | "text" => DecodedItem::reply(
            block.as_str().unwrap_or(block.text("text")).trim_end().trim_end_matches(HIDDEN).trim_end(),
        ),
        "reasoning" | "thinking" => DecodedItem::reasoning(&block.first_of(&["text", "thinking"]).display()),
        "tool_use" => Some(DecodedItem::call(
            &Cursor,
            "",
            block.text("name"),
            block.get("input"),
            Some(ToolResult::unrecorded()),
        )),
        "tool-call" => Some(DecodedItem::call(&Cursor, id, block.text("toolName"), block.get("args"), None)),
        "tool-result" => Some(DecodedItem::result(id, cli_result(block))),
        _ => None,
    }
}

fn cli_result(block: Json<'_>) -> ToolResult {
    let output = block.get("result");
    let text = if output.is_array() { content(output, |_| None).text } else { output.display() };
    let exit_code = text.starts_with("Exit code").then(|| number_after(&text, "Exit code")).flatten();
    let output =
        exit_code.and(text.split_once("Command output:")).map_or(&*text, |(_, output)| output.trim());
    ToolResult::new(output.to_owned().into(), block.flag("isError"), exit_code)
}

fn editor_message(kind: u64, message: Json<'_>) -> Vec<DecodedItem> {
    if kind == USER_TYPE {
        return DecodedItem::prompt(message.text("text"), Vec::new());
    }
    let call = Some(message.get("toolFormerData")).filter(|call| !call.text("name").is_empty());
    let items = [
        DecodedItem::reasoning(message.get("thinking").text("text")),
        DecodedItem::reply(message.text("text")),
        call.map(editor_call),
    ];
    items.into_iter().flatten().collect()
}

/// `rawArgs` is what the model wrote. Newer releases leave it empty, and fill `params`.
fn editor_call(call: Json<'_>) -> DecodedItem {
    let item = |input: Json<'_>| {
        DecodedItem::call(&Cursor, call.text("toolCallId"), call.text("name"), input, editor_result(call))
    };
    let with_fields =
        |key| with_parsed(call.get(key).display(), |input| input.fields().next().map(|_| item(input)))?;
    with_fields("rawArgs").or_else(|| with_fields("params")).unwrap_or_else(|| item(call.get("rawArgs")))
}

fn editor_result(call: Json<'_>) -> Option<ToolResult> {
    let stored = call.first_of(&["error", "result"]).display();
    let read = |fields: Json<'_>| {
        let text =
            fields.first_of(&["modelVisibleErrorMessage", "clientVisibleErrorMessage", "output", "contents"]);
        let stated = || number_after(fields.text("clientVisibleErrorMessage"), "exit code");
        (
            text.as_str().map(str::to_owned),
            fields.int("exitCodeV2").or(fields.int("exitCode")).or_else(stated),
        )
    };
    let (text, exit_code) = with_parsed(&stored, read).unwrap_or_default();
    let result = ToolResult::new(
        text.unwrap_or(stored).into(),
        matches!(call.text("status"), "error" | "failed"),
        exit_code,
    );
    match (call.text("status"), call.text("userDecision")) {
        ("cancelled", _) | (_, "rejected") => Some(ToolResult { outcome: Outcome::Interrupted, ..result }),
        ("completed", _) if !call.has("result") => Some(ToolResult::unrecorded()),
        ("loading" | "pending" | "running", _) => None,
        _ => Some(result),
    }
}

pub(super) fn unknown_kinds(record: Json<'_>) -> Vec<String> {
    const KINDS: &str = "1 2 turn_ended system user assistant tool text reasoning redacted-reasoning thinking image \
        tool_use tool-call tool-result";
    let kind = record.get("type").display();
    unknown(blocks(record).items().map(|block| block.text("type")).chain([&kind, record.text("role")]), KINDS)
}
