use std::path::Path;

use baton_session::text::rfc3339;
use baton_session::{CompletedCall, Content, Conversation, ToolResult, Turn};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::tools;
use crate::tools::translate;
use crate::write::{Clock, TAG_IN_UUID, dashed, json_lines, merge, random_id, tagged};
use crate::{Error, Written};

const MAX_FOLDER_NAME: usize = 200;

pub(super) fn session(root: &Path, conversation: &Conversation, now: Timestamp) -> Result<Written, Error> {
    let id = tagged(Uuid::new_v4(), TAG_IN_UUID, &conversation.tag);
    let clock = Clock::new(now, conversation.turns.len() * 3);
    let mut writer = Writer { id: &id, cwd: &conversation.cwd, clock, parent: None, records: Vec::new() };
    for turn in &conversation.turns {
        match turn {
            Turn::Prompt(content) => {
                writer.push(
                    "user",
                    user(content),
                    json!({ "origin": { "kind": "human" }, "batonHandoff": true }),
                );
            }
            Turn::Note(_, content) => {
                writer.push("user", user(content), json!({ "isMeta": true, "batonHandoff": true }))
            }
            Turn::Step { replies, call } => writer.step(replies, call.as_deref()),
        }
    }
    let mut records = writer.records;
    // The CLI takes the size of the context from the last reply's usage.
    if let Some(last) = records.iter_mut().rfind(|record| record["type"] == "assistant") {
        last["message"]["usage"]["input_tokens"] = conversation.tokens.into();
    }
    records.push(json!({ "type": "custom-title", "customTitle": conversation.title, "sessionId": id }));
    json_lines(
        &root.join("projects").join(folder_name(&conversation.cwd)).join(format!("{id}.jsonl")),
        &records,
    )?;
    Ok(id.into())
}

struct Writer<'a> {
    id: &'a str,
    cwd: &'a str,
    clock: Clock,
    parent: Option<String>,
    records: Vec<Value>,
}

impl Writer<'_> {
    fn step(&mut self, replies: &[String], completed: Option<&CompletedCall>) {
        let mut said: Vec<Value> =
            replies.iter().map(|text| json!({ "type": "text", "text": text })).collect();
        let calls = completed.map(|completed| translate(completed, |action| tools::write(action, self.cwd)));
        if calls.is_none() {
            self.assistant(std::mem::take(&mut said), "end_turn");
        }
        for (call, result) in calls.into_iter().flatten() {
            let id = random_id("toolu_");
            said.push(json!({ "type": "tool_use", "id": id, "name": call.name, "input": call.input }));
            self.assistant(std::mem::take(&mut said), "tool_use");
            self.push("user", json!({ "role": "user", "content": [tool_result(&id, result)] }), json!({}));
        }
    }

    /// One record for each block, as the CLI writes them. Older releases hang without the envelope.
    fn assistant(&mut self, blocks: Vec<Value>, stop_reason: &str) {
        let id = random_id("msg_");
        for block in blocks {
            let message = json!({
                "id": id,
                "type": "message",
                "role": "assistant",
                "content": [block],
                "stop_reason": stop_reason,
                "stop_sequence": null,
                "usage": { "input_tokens": 0, "output_tokens": 0 },
            });
            self.push("assistant", message, json!({}));
        }
    }

    fn push(&mut self, kind: &str, message: Value, extra: Value) {
        let uuid = Uuid::new_v4().to_string();
        let mut record = json!({
            "parentUuid": self.parent.replace(uuid.clone()),
            "isSidechain": false,
            "type": kind,
            "message": message,
            "uuid": uuid,
            "timestamp": rfc3339(self.clock.tick()),
            "userType": "external",
            "cwd": self.cwd,
            "sessionId": self.id,
        });
        merge(&mut record, extra);
        self.records.push(record);
    }
}

fn user(content: &Content) -> Value {
    json!({ "role": "user", "content": blocks(content) })
}

fn tool_result(id: &str, mut result: ToolResult) -> Value {
    if let Some(code) = result.exit_code.filter(|code| *code != 0) {
        result.content.text.insert_str(0, &format!("Exit code {code}\n"));
    }
    json!({ "type": "tool_result", "tool_use_id": id, "content": blocks(&result.content), "is_error": result.is_error() })
}

fn blocks(content: &Content) -> Value {
    if content.images.is_empty() {
        return content.text.as_str().into();
    }
    let images = content.images.iter().map(|image| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.data } })
    });
    std::iter::once(json!({ "type": "text", "text": content.text })).chain(images).collect()
}

/// The CLI's own rule, which works on UTF-16 code units as JavaScript does.
fn folder_name(cwd: &str) -> String {
    let name = dashed(cwd);
    if name.len() <= MAX_FOLDER_NAME {
        return name;
    }
    let hash = cwd.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let shifted =
        std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|rest| *rest > 0));
    let digits: Vec<char> = shifted.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{}-{}", &name[..MAX_FOLDER_NAME], digits.iter().rev().collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folder_names_follow_the_cli() {
        assert_eq!(folder_name("/srv/é 🛒.v2"), "-srv------v2");
        assert_eq!(folder_name(&format!("/{}🛒", "a".repeat(210))), format!("-{}-95bnr0", "a".repeat(199)));
    }
}
