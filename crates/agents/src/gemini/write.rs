use std::path::PathBuf;

use baton_session::text::{clip_middle, one_line, rfc3339};
use baton_session::{Content, Conversation, Image, Outcome, ToolResult, Turn};
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::decode::{EXIT_PHRASE, GUARD};
use super::{projects, tools};
use crate::tools::{Call, translate};
use crate::write::{Clock, json_lines, random_id, tagged, with_exit_code};
use crate::{Error, Written};

/// A file's name has only the first eight digits of its id.
pub(super) const TAG_AT: usize = 4;
/// How much of a result is stored a second time, for the screen.
const SHOWN_BYTES: usize = 1_000;

pub(super) fn session(
    folders: &[PathBuf],
    conversation: &Conversation,
    now: Timestamp,
) -> Result<Written, Error> {
    let id = tagged(Uuid::new_v4(), TAG_AT, &conversation.tag);
    let mut clock = Clock::new(now, conversation.turns.len() + 1);
    // The CLI deletes a file that has no project hash.
    let mut records = vec![json!({
        "sessionId": id,
        "projectHash": projects::hash(&conversation.cwd),
        "startTime": rfc3339(clock.tick()),
        "lastUpdated": rfc3339(now),
        "kind": "main",
        "summary": conversation.title,
    })];
    for turn in &conversation.turns {
        let time = rfc3339(clock.tick());
        let message = |kind: &str, content: Value| json!({ "id": Uuid::new_v4().to_string(), "timestamp": time, "type": kind, "content": content });
        match turn {
            Turn::Prompt(content) | Turn::Note(_, content) => records.push(message("user", parts(content))),
            Turn::Step { replies, call } => {
                // The CLI merges messages of one role that follow each other.
                let (last, earlier) =
                    replies.split_last().map_or(("", &[][..]), |(last, earlier)| (last, earlier));
                records.extend(earlier.iter().map(|reply| message("gemini", reply.as_str().into())));
                let mut message = message("gemini", last.into());
                if let Some(completed) = call {
                    let calls = translate(completed, tools::write).into_iter();
                    message["toolCalls"] =
                        calls.map(|(call, result)| tool_call(call, &result, &time)).collect();
                }
                records.push(message);
            }
        }
    }
    let name = format!("chats/session-{}-{}.jsonl", now.strftime("%Y-%m-%dT%H-%M"), &id[..8]);
    folders.iter().try_for_each(|folder| json_lines(&folder.join(&name), &records))?;
    Ok(id.into())
}

fn tool_call(call: Call, result: &ToolResult, time: &str) -> Value {
    let id = random_id("call_");
    let text = with_exit_code(result, &format!("\n{EXIT_PHRASE}"));
    // To the CLI a command that ran and failed is a call that succeeded, and it draws no other kind.
    let has_exited = call.name == "run_shell_command" && result.exit_code.is_some_and(|code| code != 0);
    let (status, field) = match result.outcome {
        Outcome::Interrupted => ("cancelled", "error"),
        Outcome::Failed if has_exited => ("success", "output"),
        Outcome::Failed => ("error", "error"),
        Outcome::Ok | Outcome::Running | Outcome::Unrecorded => ("success", "output"),
    };
    let mut shown = text.clone();
    clip_middle(&mut shown, SHOWN_BYTES);
    let response =
        json!({ "functionResponse": { "id": id, "name": call.name, "response": { field: text } } });
    let parts: Vec<Value> =
        std::iter::once(response).chain(result.content.images.iter().map(inline)).collect();
    let subject = call.input.as_object().and_then(|input| input.values().find_map(Value::as_str));
    json!({
        "id": id,
        "name": call.name,
        "args": call.input,
        "result": parts,
        "status": status,
        "timestamp": time,
        "displayName": call.name,
        "description": one_line(subject.unwrap_or_default(), 200),
        "resultDisplay": shown,
        "renderOutputAsMarkdown": false,
    })
}

fn parts(content: &Content) -> Value {
    let is_dropped = ["/", "?", "<session_context>", "<hook_context>"]
        .iter()
        .any(|start| content.text.trim_start().starts_with(start));
    let text = if is_dropped { format!("{GUARD}{}", content.text) } else { content.text.clone() };
    std::iter::once(json!({ "text": text })).chain(content.images.iter().map(inline)).collect()
}

fn inline(image: &Image) -> Value {
    json!({ "inlineData": { "mimeType": image.media_type, "data": image.data } })
}
