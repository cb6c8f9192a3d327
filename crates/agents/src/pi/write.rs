use std::path::Path;

use baton_session::text::rfc3339;
use baton_session::{CompletedCall, Content, Conversation, Turn};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::decode::CUSTOM_TYPE;
use super::result::EXIT_PHRASE;
use super::tools;
use crate::tools::translate;
use crate::write::{Clock, TAG_IN_UUID, json_lines, merge, random_id, tagged, with_exit_code};
use crate::{Error, Written};

/// `model` is the user's default provider and model. Without one, Pi says that it cannot restore
/// the placeholder on the replies, and picks its own.
pub(super) fn session(
    dir: &Path,
    conversation: &Conversation,
    model: Option<(String, String)>,
    now: Timestamp,
) -> Result<Written, Error> {
    let id = tagged(Uuid::now_v7(), TAG_IN_UUID, &conversation.tag);
    let mut clock = Clock::new(now, conversation.turns.len() * 2 + 3);
    let header = json!({ "type": "session", "version": 3, "id": id, "timestamp": rfc3339(clock.tick()), "cwd": conversation.cwd });
    let mut writer = Writer { clock, entries: vec![header] };
    let last_step = conversation.turns.iter().rposition(|turn| matches!(turn, Turn::Step { .. }));
    for (index, turn) in conversation.turns.iter().enumerate() {
        match turn {
            Turn::Prompt(content) => writer.message(json!({ "role": "user", "content": blocks(content) })),
            Turn::Note(_, content) => writer.push(
                "custom_message",
                json!({ "customType": CUSTOM_TYPE, "content": blocks(content), "display": true }),
            ),
            Turn::Step { replies, call } => {
                // Pi takes the size of the context from the last reply's usage.
                let tokens = if Some(index) == last_step { conversation.tokens } else { 0 };
                writer.step(replies, call.as_deref(), &conversation.cwd, tokens);
            }
        }
    }
    if let Some((provider, model)) = model {
        writer.push("model_change", json!({ "provider": provider, "modelId": model }));
    }
    writer.push("session_info", json!({ "name": conversation.title }));
    json_lines(&dir.join(format!("{}_{id}.jsonl", rfc3339(now).replace([':', '.'], "-"))), &writer.entries)?;
    Ok(id.into())
}

struct Writer {
    clock: Clock,
    entries: Vec<Value>,
}

impl Writer {
    fn step(&mut self, replies: &[String], completed: Option<&CompletedCall>, cwd: &str, tokens: usize) {
        let mut content: Vec<Value> =
            replies.iter().map(|text| json!({ "type": "text", "text": text })).collect();
        let mut results = Vec::new();
        for (call, mut result) in completed
            .into_iter()
            .flat_map(|completed| translate(completed, |action| tools::write(action, cwd)))
        {
            let id = random_id("call_");
            content.push(json!({ "type": "toolCall", "id": id, "name": call.name, "arguments": call.input }));
            result.content.text = with_exit_code(&result, &format!("\n\n{EXIT_PHRASE}"));
            results.push(json!({
                "role": "toolResult",
                "toolCallId": id,
                "toolName": call.name,
                "content": blocks(&result.content),
                "isError": result.is_error(),
            }));
        }
        // Pi crashes on a reply without usage.
        let cost = json!({ "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0 });
        self.message(json!({
            "role": "assistant",
            "content": content,
            "api": "baton",
            "provider": "baton",
            "model": "handoff",
            "usage": { "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": tokens, "cost": cost },
            "stopReason": if results.is_empty() { "stop" } else { "toolUse" },
        }));
        results.into_iter().for_each(|result| self.message(result));
    }

    fn message(&mut self, message: Value) {
        self.push("message", Value::from_iter([("message", message)]));
    }

    fn push(&mut self, kind: &str, mut fields: Value) {
        let (number, time) = (self.entries.len(), self.clock.tick());
        let parent = (number > 1).then(|| format!("{:08x}", number - 1));
        let mut entry = json!({ "type": kind, "id": format!("{number:08x}"), "parentId": parent, "timestamp": rfc3339(time) });
        if let Some(message) = fields.get_mut("message") {
            message["timestamp"] = time.as_millisecond().into();
        }
        merge(&mut entry, fields);
        self.entries.push(entry);
    }
}

fn blocks(content: &Content) -> Vec<Value> {
    let images = content
        .images
        .iter()
        .map(|image| json!({ "type": "image", "data": image.data, "mimeType": image.media_type }));
    std::iter::once(json!({ "type": "text", "text": content.text })).chain(images).collect()
}
