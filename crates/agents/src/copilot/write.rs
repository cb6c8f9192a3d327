use std::path::Path;

use baton_session::text::rfc3339;
use baton_session::{Content, Conversation, Image, ToolResult, Turn};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::decode::{EXIT_PHRASE, OWN_SOURCE};
use super::{EVENTS, WORKSPACE, tools};
use crate::tools::translate;
use crate::write::{Clock, TAG_IN_UUID, json_lines, merge, random_id, tagged};
use crate::{Error, Written};

pub(super) fn session(dir: &Path, conversation: &Conversation, now: Timestamp) -> Result<Written, Error> {
    let (id, cwd) = (tagged(Uuid::new_v4(), TAG_IN_UUID, &conversation.tag), &conversation.cwd);
    let mut writer = Writer { clock: Clock::new(now, conversation.turns.len() * 2 + 2), events: Vec::new() };
    let started = rfc3339(writer.clock.tick());
    writer.push(
        "session.start",
        json!({
            "sessionId": id,
            "version": 1,
            "producer": "baton",
            "copilotVersion": "0",
            "startTime": started,
            "context": { "cwd": cwd },
        }),
    );
    for turn in &conversation.turns {
        match turn {
            Turn::Prompt(content) => writer.user(content, json!({})),
            Turn::Note(_, content) => writer.user(content, json!({ "source": OWN_SOURCE })),
            Turn::Step { replies, call } => {
                let (last, earlier) =
                    replies.split_last().map_or(("", &[][..]), |(last, earlier)| (last, earlier));
                earlier.iter().for_each(|reply| writer.assistant(reply, &[]));
                let calls = call.iter().flat_map(|call| translate(call, |action| tools::write(action, cwd)));
                let (requests, results): (Vec<Value>, Vec<Value>) = calls
                    .map(|(call, result)| {
                        let id = random_id("call_");
                        (
                            json!({ "toolCallId": id, "name": call.name, "arguments": call.input }),
                            completion(&id, &result),
                        )
                    })
                    .unzip();
                writer.assistant(last, &requests);
                results.into_iter().for_each(|result| writer.push("tool.execution_complete", result));
            }
        }
    }
    // A string of JSON is also one of YAML.
    let (cwd, title, updated) = (json!(cwd), json!(conversation.title), rfc3339(now));
    let workspace = format!(
        "id: {id}\ncwd: {cwd}\nname: {title}\nuser_named: true\ncreated_at: {started}\nupdated_at: {updated}\n"
    );
    let folder = dir.join(&id);
    let written = json_lines(&folder.join(EVENTS), &writer.events)
        .and_then(|()| Ok(baton_os::fs::write_new(&folder.join(WORKSPACE), workspace.as_bytes())?));
    written.inspect_err(|_| drop(std::fs::remove_dir_all(&folder))).map(|()| id.into())
}

struct Writer {
    clock: Clock,
    events: Vec<Value>,
}

impl Writer {
    fn user(&mut self, content: &Content, mut data: Value) {
        merge(&mut data, json!({ "content": content.text, "attachments": images("blob", &content.images) }));
        self.push("user.message", data);
    }

    /// A reply with no id has the whole session refused.
    fn assistant(&mut self, text: &str, requests: &[Value]) {
        let id = Uuid::new_v4().to_string();
        self.push("assistant.message", json!({ "messageId": id, "content": text, "toolRequests": requests }));
    }

    fn push(&mut self, kind: &str, data: Value) {
        let (id, parent) = (Uuid::new_v4().to_string(), self.events.last().map(|last| last["id"].clone()));
        let time = rfc3339(self.clock.tick());
        self.events
            .push(json!({ "type": kind, "data": data, "id": id, "timestamp": time, "parentId": parent }));
    }
}

/// To the CLI a command that ran and failed is a call that succeeded.
fn completion(id: &str, result: &ToolResult) -> Value {
    let text = &result.content.text;
    let content = match result.exit_code.filter(|code| *code != 0) {
        Some(code) => format!("{text}\n<completed {EXIT_PHRASE}{code}>"),
        None if result.is_error() => {
            return json!({ "toolCallId": id, "success": false, "error": { "message": text } });
        }
        None => text.clone(),
    };
    let output =
        json!({ "content": content, "binaryResultsForLlm": images("image", &result.content.images) });
    json!({ "toolCallId": id, "success": true, "result": output })
}

fn images(kind: &str, images: &[Image]) -> Vec<Value> {
    images
        .iter()
        .map(|image| json!({ "type": kind, "data": image.data, "mimeType": image.media_type }))
        .collect()
}
