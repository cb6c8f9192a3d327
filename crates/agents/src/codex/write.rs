//! A paginated rollout, whose commands and patches the interface draws as its own. It also has the
//! events of the legacy mode, which current releases ignore and older ones need.

use std::path::Path;

use baton_session::text::rfc3339;
use baton_session::{
    Action, CompletedCall, Content, Conversation, FileChange, FileEdit, Replacement, ToolResult, Turn, path,
};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::tools;
use crate::Error;
use crate::tools::{patch, translate};
use crate::write::{Clock, TAG_IN_UUID, json_lines, random_id, tagged};

const URL_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b':');

/// Returns the thread's id. Codex resumes it only if `provider` is one that the user has configured.
pub(super) fn rollout(
    root: &Path,
    conversation: &Conversation,
    provider: &str,
    now: Timestamp,
) -> Result<String, Error> {
    let id = tagged(Uuid::now_v7(), TAG_IN_UUID, &conversation.tag);
    let clock = Clock::new(now, conversation.turns.len() * 6);
    let mut writer = Writer { thread: &id, cwd: &conversation.cwd, clock, turn: None, lines: Vec::new() };
    let meta = json!({
        "id": id,
        "timestamp": rfc3339(writer.clock.tick()),
        "cwd": conversation.cwd,
        "originator": "baton",
        "cli_version": env!("CARGO_PKG_VERSION"),
        "source": "cli",
        "model_provider": provider,
        "history_mode": "paginated",
    });
    writer.line("session_meta", meta);
    for turn in &conversation.turns {
        match turn {
            Turn::Prompt(content) => writer.prompt(content),
            Turn::Note(_, content) => writer.message("user", parts(content)),
            Turn::Step { replies, call } => {
                replies.iter().for_each(|reply| writer.reply(reply, call.is_none()));
                call.iter().for_each(|completed| writer.call(completed));
            }
        }
    }
    // Without this estimate Codex would send a history that is too long instead of compacting it.
    let tokens = conversation.tokens;
    let usage = json!({
        "input_tokens": tokens,
        "cached_input_tokens": 0,
        "output_tokens": 0,
        "reasoning_output_tokens": 0,
        "total_tokens": tokens,
    });
    let info = json!({ "total_token_usage": usage, "last_token_usage": usage });
    writer.line("event_msg", json!({ "type": "token_count", "info": info }));
    writer.end_turn();

    let name = now.strftime("sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
    json_lines(&root.join(format!("{name}-{id}.jsonl")), &writer.lines)?;
    Ok(id)
}

struct Writer<'a> {
    thread: &'a str,
    cwd: &'a str,
    clock: Clock,
    turn: Option<String>,
    lines: Vec<Value>,
}

impl Writer<'_> {
    fn prompt(&mut self, content: &Content) {
        self.end_turn();
        self.message("user", parts(content));
        let text = json!([{ "type": "text", "text": content.text, "text_elements": [] }]);
        self.item(json!({ "type": "UserMessage", "id": Uuid::now_v7().to_string(), "content": text }));
        self.line("event_msg", json!({ "type": "user_message", "message": content.text }));
    }

    fn reply(&mut self, text: &str, is_final: bool) {
        let phase = if is_final { "final_answer" } else { "commentary" };
        let content = json!([{ "type": "Text", "text": text }]);
        self.item(
            json!({ "type": "AgentMessage", "id": random_id("msg_"), "content": content, "phase": phase }),
        );
        self.line("event_msg", json!({ "type": "agent_message", "message": text }));
        self.message("assistant", vec![json!({ "type": "output_text", "text": text })]);
    }

    fn call(&mut self, completed: &CompletedCall) {
        for (call, result) in translate(completed, tools::write) {
            let (id, name) = (random_id("call_"), call.name);
            let shown = self.shown(&id, &completed.action, call.input["cmd"].as_str(), &result);
            let (item, output_type) = match call.input {
                Value::String(input) => (
                    json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input }),
                    "custom_tool_call_output",
                ),
                input => {
                    let arguments = input.to_string();
                    (
                        json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments }),
                        "function_call_output",
                    )
                }
            };
            self.response_item(item);
            shown.into_iter().for_each(|item| self.item(item));
            self.response_item(json!({ "type": output_type, "call_id": id, "output": output(result) }));
        }
    }

    /// What the interface draws for a call. It has nothing for tools of other kinds.
    fn shown(&self, id: &str, action: &Action, command: Option<&str>, result: &ToolResult) -> Option<Value> {
        let status = if result.is_error() { "failed" } else { "completed" };
        let changes = match (action, command) {
            (Action::Edit { files }, _) => files.iter().map(|file| self.change(file)).collect(),
            (Action::Write { path, content }, _) => {
                let file =
                    FileEdit { path: path.clone(), change: FileChange::Create { content: content.clone() } };
                Map::from_iter([self.change(&file)])
            }
            (_, command) => {
                let command = command?;
                return Some(json!({
                    "type": "CommandExecution",
                    "id": id,
                    "command": ["bash", "-lc", command],
                    "cwd": file_url(self.cwd),
                    "parsed_cmd": [{ "type": "unknown", "cmd": command }],
                    "source": "agent",
                    "status": status,
                    "aggregated_output": result.content.text,
                    "exit_code": exit_code(result),
                }));
            }
        };
        Some(json!({ "type": "FileChange", "id": id, "changes": changes, "status": status }))
    }

    fn change(&self, file: &FileEdit) -> (String, Value) {
        // A replacement does not say where in the file it is, so each hunk is numbered from 1.
        let hunk = |edit: &Replacement| {
            format!(
                "@@ -1,{} +1,{} @@\n{}",
                edit.old.lines().count(),
                edit.new.lines().count(),
                patch::diff_lines(edit)
            )
        };
        let change = match &file.change {
            FileChange::Create { content } => json!({ "type": "add", "content": content }),
            FileChange::Delete => json!({ "type": "delete", "content": "" }),
            FileChange::Update { replacements, moved_to } => {
                let diff: String = replacements.iter().map(hunk).collect();
                json!({ "type": "update", "unified_diff": diff, "move_path": moved_to })
            }
        };
        (path::absolute(Some(self.cwd), &file.path), change)
    }

    fn message(&mut self, role: &str, content: Vec<Value>) {
        self.response_item(json!({ "type": "message", "role": role, "content": content }));
    }

    fn response_item(&mut self, item: Value) {
        self.turn();
        self.line("response_item", item);
    }

    fn item(&mut self, item: Value) {
        let (turn, time) = (self.turn(), self.clock.tick().as_millisecond());
        let event = json!({
            "type": "item_completed",
            "thread_id": self.thread,
            "turn_id": turn,
            "item": item,
            "started_at_ms": time,
            "completed_at_ms": time,
        });
        self.line("event_msg", event);
    }

    /// The id of the open turn, which is started if there is none.
    fn turn(&mut self) -> String {
        let id = self.turn.clone().unwrap_or_else(|| Uuid::now_v7().to_string());
        if self.turn.replace(id.clone()).is_none() {
            self.line("event_msg", json!({ "type": "task_started", "turn_id": id }));
        }
        id
    }

    fn end_turn(&mut self) {
        if let Some(id) = self.turn.take() {
            self.line("event_msg", json!({ "type": "task_complete", "turn_id": id }));
        }
    }

    fn line(&mut self, kind: &str, payload: Value) {
        let (timestamp, ordinal) = (rfc3339(self.clock.tick()), self.lines.len());
        self.lines
            .push(json!({ "timestamp": timestamp, "ordinal": ordinal, "type": kind, "payload": payload }));
    }
}

fn exit_code(result: &ToolResult) -> i64 {
    result.exit_code.filter(|code| *code != 0).unwrap_or(result.is_error().into())
}

/// The API has no flag for a failure, so the text has to say it.
fn output(mut result: ToolResult) -> Value {
    if result.exit_code.is_some() || result.is_error() {
        result.content.text.insert_str(0, &format!("Exit code: {}\nOutput:\n", exit_code(&result)));
    }
    if result.content.images.is_empty() { result.content.text.into() } else { parts(&result.content).into() }
}

fn parts(content: &Content) -> Vec<Value> {
    let images =
        content.images.iter().map(|image| json!({ "type": "input_image", "image_url": image.data_url() }));
    images.chain([json!({ "type": "input_text", "text": content.text })]).collect()
}

fn file_url(directory: &str) -> String {
    let path = match path::is_windows(directory) {
        true if directory.starts_with('\\') => directory[2..].replace('\\', "/"),
        true => format!("/{}", directory.replace('\\', "/")),
        false => directory.to_owned(),
    };
    format!("file://{}", utf8_percent_encode(&path, URL_PATH))
}
