//! The export file that each generation imports.

use baton_session::{CompletedCall, Content, Conversation, Image, Outcome, ToolResult, Turn};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::decode::{EXIT_PHRASE, PLACEHOLDER};
use super::{Version, tools};
use crate::tools::{Call, translate};
use crate::write::{Clock, merge, random_id, tagged, with_exit_code};

/// After the prefix and the time.
pub(super) const TAG_AT: usize = 16;

/// Whether baton made this id. OpenCode's own end in random letters of both cases.
pub(super) fn is_batons(id: &str) -> bool {
    id.get(TAG_AT..)
        .is_some_and(|random| random.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')))
}

pub(super) struct Export<'a> {
    pub id: String,
    conversation: &'a Conversation,
    version: Version,
    clock: Clock,
    now: i64,
    ids_made: u64,
}

impl<'a> Export<'a> {
    pub fn new(conversation: &'a Conversation, version: Version, now: Timestamp) -> Self {
        let clock = Clock::new(now, conversation.turns.len() + 1);
        let now = now.as_millisecond();
        // Sessions' ids descend with time.
        let id = tagged(id("ses_", !(now.cast_unsigned() << 12)), TAG_AT, &conversation.tag);
        Self { id, conversation, version, clock, now, ids_made: 0 }
    }

    /// `model` is the user's own provider and model. 1.x continues with that of the last prompt.
    pub fn render(&mut self, model: Option<(&str, &str)>) -> Value {
        let Conversation { title, cwd, turns, .. } = self.conversation;
        let time = json!({ "created": self.clock.tick().as_millisecond(), "updated": self.now });
        let mut info = json!({ "id": self.id, "projectID": "global", "title": title, "time": time });
        let mut messages = Vec::new();
        let mut prompt = Value::Null;
        for turn in turns {
            let time = self.clock.tick().as_millisecond();
            messages.push(match self.version {
                Version::One => self.message_1(turn, time, &mut prompt, model.unwrap_or(PLACEHOLDER)),
                Version::Two => self.message_2(turn, time),
            });
        }
        merge(
            &mut info,
            match self.version {
                Version::One => json!({ "slug": "handoff", "directory": cwd, "version": "baton" }),
                Version::Two => json!({ "cost": 0, "tokens": no_tokens(), "location": { "directory": cwd } }),
            },
        );
        json!({ "info": info, "messages": messages })
    }

    fn message_1(
        &mut self,
        turn: &Turn,
        time: i64,
        prompt: &mut Value,
        (provider, model): (&str, &str),
    ) -> Value {
        let id = self.next_id("msg_", time);
        let mut info =
            json!({ "id": id, "sessionID": self.id, "time": { "created": time }, "agent": "build" });
        let mut parts = Vec::new();
        match turn {
            Turn::Prompt(content) | Turn::Note(_, content) => {
                *prompt = id.as_str().into();
                merge(
                    &mut info,
                    json!({ "role": "user", "model": { "providerID": provider, "modelID": model } }),
                );
                parts.push(json!({ "type": "text", "text": content.text, "synthetic": matches!(turn, Turn::Note(..)) }));
                parts.extend(content.images.iter().map(file_1));
            }
            Turn::Step { replies, call } => {
                let cwd = &self.conversation.cwd;
                merge(
                    &mut info,
                    json!({
                        "role": "assistant",
                        "parentID": prompt,
                        "time": { "created": time, "completed": time },
                        "providerID": PLACEHOLDER.0,
                        "modelID": PLACEHOLDER.1,
                        "mode": "build",
                        "path": { "cwd": cwd, "root": cwd },
                        "cost": 0,
                        "tokens": no_tokens(),
                        "finish": finish(call.as_deref()),
                    }),
                );
                parts.extend(replies.iter().map(|text| json!({ "type": "text", "text": text })));
                parts.extend(
                    self.calls(call.as_deref()).into_iter().map(|(call, result)| tool_1(call, &result, time)),
                );
            }
        }
        for part in &mut parts {
            let mut own = |part: &mut Value| {
                merge(
                    part,
                    json!({ "id": self.next_id("prt_", time), "sessionID": self.id, "messageID": id }),
                )
            };
            own(part);
            part.pointer_mut("/state/attachments")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .for_each(own);
        }
        json!({ "info": info, "parts": parts })
    }

    fn message_2(&mut self, turn: &Turn, time: i64) -> Value {
        let mut message = json!({ "id": self.next_id("msg_", time), "time": { "created": time } });
        let user = |Content { text, images }: &Content| {
            let file = |image: &Image| json!({ "data": image.data, "mime": image.media_type, "source": { "type": "inline" } });
            json!({ "type": "user", "text": text, "files": images.iter().map(file).collect::<Vec<_>>() })
        };
        merge(
            &mut message,
            match turn {
                // The interface shows only the description of a synthetic message, which takes no files.
                Turn::Note(kind, content) if content.images.is_empty() => {
                    json!({ "type": "synthetic", "text": content.text, "description": format!("Note from baton ({})", kind.name()) })
                }
                Turn::Prompt(content) | Turn::Note(_, content) => user(content),
                Turn::Step { replies, call } => {
                    let said = replies.iter().map(|text| json!({ "type": "text", "text": text }));
                    let called = self
                        .calls(call.as_deref())
                        .into_iter()
                        .map(|(call, result)| tool_2(call, &result, time));
                    // A reply without a completion time is dropped.
                    json!({
                        "type": "assistant",
                        "agent": "build",
                        "model": { "providerID": PLACEHOLDER.0, "id": PLACEHOLDER.1 },
                        "time": { "created": time, "completed": time },
                        "content": said.chain(called).collect::<Vec<_>>(),
                        "finish": finish(call.as_deref()),
                    })
                }
            },
        );
        message
    }

    fn calls(&self, completed: Option<&CompletedCall>) -> Vec<(Call, ToolResult)> {
        let table = |action: &_| tools::write(action, self.version, &self.conversation.cwd);
        completed.map(|completed| translate(completed, table)).unwrap_or_default()
    }

    /// Parts are ordered by id, so ids ascend even within a millisecond.
    fn next_id(&mut self, prefix: &str, time: i64) -> String {
        self.ids_made = (self.ids_made + 1).max(time.cast_unsigned() << 12);
        id(prefix, self.ids_made)
    }
}

fn tool_1(call: Call, result: &ToolResult, time: i64) -> Value {
    let text = with_exit_code(result, &format!("\n{EXIT_PHRASE}"));
    let mut state = json!({ "input": call.input, "time": { "start": time, "end": time } });
    merge(
        &mut state,
        if is_failure(result) {
            json!({ "status": "error", "error": text })
        } else {
            let mut metadata = metadata(&call, result);
            // The interface draws a command's output from here.
            if call.name == "bash" {
                metadata["output"] = result.content.text.as_str().into();
            }
            let attachments: Vec<Value> = result.content.images.iter().map(file_1).collect();
            json!({ "status": "completed", "output": text, "title": "", "metadata": metadata, "attachments": attachments })
        },
    );
    json!({ "type": "tool", "callID": random_id("call_"), "tool": call.name, "state": state })
}

fn tool_2(call: Call, result: &ToolResult, time: i64) -> Value {
    let text = with_exit_code(result, &format!("\n{EXIT_PHRASE}"));
    let state = if is_failure(result) {
        let kind = if result.outcome == Outcome::Interrupted { "aborted" } else { "tool.execution" };
        json!({ "status": "error", "input": call.input, "error": { "type": kind, "message": text } })
    } else {
        let images = result
            .content
            .images
            .iter()
            .map(|image| json!({ "type": "file", "uri": image.data_url(), "mime": image.media_type }));
        let content: Vec<Value> =
            std::iter::once(json!({ "type": "text", "text": text })).chain(images).collect();
        json!({ "status": "completed", "input": call.input, "content": content, "metadata": metadata(&call, result) })
    };
    let time = json!({ "created": time, "completed": time });
    json!({ "type": "tool", "id": random_id("call_"), "name": call.name, "time": time, "state": state })
}

/// To OpenCode, a command that exits with an error is a call that completed.
fn is_failure(result: &ToolResult) -> bool {
    result.outcome == Outcome::Interrupted
        || (result.is_error() && result.exit_code.is_none_or(|code| code == 0))
}

fn metadata(call: &Call, result: &ToolResult) -> Value {
    let known = [("exit", result.exit_code.map(Value::from)), ("todos", call.input.get("todos").cloned())];
    known.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn file_1(image: &Image) -> Value {
    json!({ "type": "file", "mime": image.media_type, "url": image.data_url() })
}

fn finish(completed: Option<&CompletedCall>) -> &'static str {
    if completed.is_some() { "tool-calls" } else { "stop" }
}

fn no_tokens() -> Value {
    json!({ "input": 0, "output": 0, "reasoning": 0, "cache": { "read": 0, "write": 0 } })
}

/// 48 bits of time and counter in hex, then 14 random characters.
fn id(prefix: &str, order: u64) -> String {
    format!("{prefix}{:012x}{}", order & 0xffff_ffff_ffff, &Uuid::new_v4().simple().to_string()[18..])
}
