use std::path::Path;

use baton_session::text::{one_line, rfc3339};
use baton_session::{
    CompletedCall, Content, Conversation, Image, NoticeKind, Outcome, ToolResult, Turn, frame,
};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::decode::{EXIT_PHRASE, NOTE_FIELD};
use super::tools;
use crate::tools::translate;
use crate::write::{Clock, TAG_IN_UUID, json_lines, merge, random_id, tagged, with_exit_code};
use crate::{Error, Written};

const SHOWN_CHARS: usize = 160;

pub(super) fn session(dir: &Path, conversation: &Conversation, now: Timestamp) -> Result<Written, Error> {
    let id = tagged(Uuid::new_v4(), TAG_IN_UUID, &conversation.tag);
    let clock = Clock::new(now, conversation.turns.len() * 2 + 1);
    let mut writer = Writer { id: &id, cwd: &conversation.cwd, clock, records: Vec::new() };
    for turn in &conversation.turns {
        match turn {
            Turn::Prompt(content) => {
                writer.push("user", json!({ "provenance": "real_user", "message": message(content) }))
            }
            Turn::Note(kind, content) => writer.note(*kind, content),
            Turn::Step { replies, call } => writer.step(replies, call.as_deref()),
        }
    }
    let title = json!({ "customTitle": conversation.title, "titleSource": "manual" });
    writer.push("system", json!({ "subtype": "custom_title", "systemPayload": title }));
    json_lines(&dir.join(format!("{id}.jsonl")), &writer.records)?;
    Ok(id.into())
}

struct Writer<'a> {
    id: &'a str,
    cwd: &'a str,
    clock: Clock,
    records: Vec<Value>,
}

impl Writer<'_> {
    /// The model gets a notification whole, and the screen shows only its line.
    fn note(&mut self, kind: NoticeKind, content: &Content) {
        let text = frame::unwrap(&content.text).map_or(&*content.text, |(_, text)| text);
        let shown = format!("baton ({}): {}", kind.name(), one_line(text, SHOWN_CHARS));
        let fields = json!({
            "subtype": "notification",
            "provenance": "system",
            NOTE_FIELD: true,
            "message": message(content),
            "systemPayload": { "displayText": shown },
        });
        self.push("user", fields);
    }

    /// It joins texts with nothing between them, and drops a whole reply that has an empty one.
    fn step(&mut self, replies: &[String], completed: Option<&CompletedCall>) {
        let gaps = std::iter::repeat_n("\n\n", replies.len().saturating_sub(1)).chain([""]);
        let mut parts: Vec<Value> =
            replies.iter().zip(gaps).map(|(text, gap)| json!({ "text": format!("{text}{gap}") })).collect();
        let mut results = Vec::new();
        for (call, result) in completed.into_iter().flat_map(|completed| translate(completed, tools::write)) {
            let id = random_id("call_");
            parts.push(json!({ "functionCall": { "id": id, "name": call.name, "args": call.input } }));
            results.push(result_record(&id, &call.name, &result));
        }
        self.push("assistant", json!({ "message": { "role": "model", "parts": parts } }));
        results.into_iter().for_each(|result| self.push("tool_result", result));
    }

    fn push(&mut self, kind: &str, fields: Value) {
        let mut record = json!({
            "uuid": Uuid::new_v4().to_string(),
            "parentUuid": self.records.last().map(|last| last["uuid"].clone()),
            "sessionId": self.id,
            "timestamp": rfc3339(self.clock.tick()),
            "type": kind,
            "cwd": self.cwd,
        });
        merge(&mut record, fields);
        self.records.push(record);
    }
}

fn result_record(id: &str, name: &str, result: &ToolResult) -> Value {
    let (status, field) = match result.outcome {
        Outcome::Interrupted => ("cancelled", "error"),
        Outcome::Failed => ("error", "error"),
        Outcome::Ok | Outcome::Running | Outcome::Unrecorded => ("success", "output"),
    };
    let text = with_exit_code(result, &format!("\n{EXIT_PHRASE}"));
    let mut response = json!({ "id": id, "name": name, "response": { field: text } });
    if !result.content.images.is_empty() {
        response["parts"] = result.content.images.iter().map(inline).collect();
    }
    json!({
        "message": { "role": "user", "parts": [{ "functionResponse": response }] },
        "toolCallResult": { "callId": id, "status": status },
    })
}

fn message(content: &Content) -> Value {
    let parts = std::iter::once(json!({ "text": content.text })).chain(content.images.iter().map(inline));
    json!({ "role": "user", "parts": Value::from_iter(parts) })
}

fn inline(image: &Image) -> Value {
    json!({ "inlineData": { "mimeType": image.media_type, "data": image.data } })
}
