//! The oldest transcripts are text, with a line `user:` or `assistant:` before each message.

use std::path::Path;

use baton_session::text::decode;
use serde_json::{Map, Value, json};

use crate::Error;
use crate::read::MAX_RECORD;
use crate::read::rows::RowsInMemory;

const THINKING: &str = "[Thinking]";
const CALL: &str = "[Tool call]";
const RESULT: &str = "[Tool result]";

/// Its messages, as a newer transcript would have them.
pub(super) fn rows(path: &Path) -> Result<RowsInMemory, Error> {
    let bytes = baton_os::fs::read_at_most(path, MAX_RECORD).map_err(Error::read(path))?;
    let text = decode(&bytes);
    let lines: Vec<&str> = text.lines().collect();
    let role =
        |line: &str| ["user", "assistant"].into_iter().find(|role| line.strip_suffix(':') == Some(role));
    let message = |lines: &[&str]| {
        let content = match role(lines[0])? {
            "user" => vec![json!({ "type": "text", "text": lines[1..].join("\n") })],
            _ => lines[1..].chunk_by(|line, next| continues(line, next)).filter_map(block).collect(),
        };
        Some(json!({ "role": role(lines[0]), "message": { "content": content } }).to_string())
    };
    let rows: Vec<String> = lines.chunk_by(|_, next| role(next).is_none()).filter_map(message).collect();
    if rows.is_empty() && !text.trim().is_empty() {
        return Err(Error::UnknownFormat { path: path.to_owned() });
    }
    Ok(RowsInMemory { rows, damage: Vec::new() })
}

/// A mark starts a block, and ends it unless indented lines follow.
fn continues(line: &str, next: &str) -> bool {
    let is_mark = |line: &str| [THINKING, CALL, RESULT].iter().any(|mark| line.starts_with(mark));
    !is_mark(next) && (!is_mark(line) || next.starts_with(' '))
}

fn block(lines: &[&str]) -> Option<Value> {
    let text = lines.join("\n");
    if let Some(name) = lines[0].strip_prefix(CALL) {
        let (mut input, mut last) = (Map::new(), None);
        for line in &lines[1..] {
            let argument = line.strip_prefix("  ").and_then(|line| line.split_once(": "));
            match argument.filter(|(key, _)| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
                Some((key, value)) => _ = input.insert((*last.insert(key)).to_owned(), value.into()),
                None if let Some(Value::String(value)) = last.and_then(|key| input.get_mut(key)) => {
                    value.extend(["\n", line]);
                }
                None => {}
            }
        }
        input.values_mut().for_each(|value| *value = value.as_str().map(str::trim_end).into());
        return Some(json!({ "type": "tool_use", "name": name.trim(), "input": input }));
    }
    match text.strip_prefix(THINKING) {
        Some(thought) => Some(json!({ "type": "reasoning", "text": thought.trim() })),
        None => (!text.starts_with(RESULT)).then(|| json!({ "type": "text", "text": text.trim() })),
    }
}
