//! What the writers share.

use std::path::Path;

use baton_session::ToolResult;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use uuid::Uuid;

use crate::{Error, Source};

/// Where a UUID holds its task's tag. Lists show its first or last eight digits, so those stay random.
pub(crate) const TAG_IN_UUID: usize = 24;

/// A session that now exists in its agent's store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub id: String,
    pub warnings: Vec<String>,
}

impl From<String> for Written {
    fn from(id: String) -> Self {
        Self { id, warnings: Vec::new() }
    }
}

/// Gives a copy fresh, ascending times that never pass the present. Agents delete sessions with old
/// times, and OpenCode orders a new prompt before messages from the future.
#[derive(Debug)]
pub(crate) struct Clock {
    next: Timestamp,
    now: Timestamp,
}

impl Clock {
    pub fn new(now: Timestamp, ticks: usize) -> Self {
        let span = SignedDuration::from_millis(i64::try_from(ticks).unwrap_or_default());
        Self { next: now.checked_sub(span).unwrap_or(now), now }
    }

    /// One millisecond after the last time.
    pub fn tick(&mut self) -> Timestamp {
        let time = self.next;
        self.next = time.checked_add(SignedDuration::from_millis(1)).unwrap_or(time).min(self.now);
        time
    }
}

/// `2026-01-02T03:04:05.678Z`, as JavaScript writes a time.
pub(crate) fn rfc3339(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// `prefix` and 24 random hex digits, which every API accepts as an id.
pub(crate) fn random_id(prefix: &str) -> String {
    format!("{prefix}{}", &Uuid::new_v4().simple().to_string()[8..])
}

/// `id` with the task's tag in place of four of its random digits.
pub(crate) fn tagged(id: impl ToString, at: usize, tag: &str) -> String {
    let mut id = id.to_string();
    id.replace_range(at..at + tag.len(), tag);
    id
}

/// The result's text and then, if the command failed, its exit code after `phrase`.
pub(crate) fn with_exit_code(result: &ToolResult, phrase: &str) -> String {
    match result.exit_code.filter(|code| *code != 0) {
        Some(code) => format!("{}{phrase}{code}", result.content.text),
        None => result.content.text.clone(),
    }
}

/// Every line ends in a newline, or the agent's next append would ruin the last one.
pub(crate) fn json_lines(path: &Path, records: &[Value]) -> Result<(), Error> {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    Ok(baton_os::fs::write_new(path, text.as_bytes())?)
}

pub(crate) fn remove_files(source: &Source) -> Result<(), Error> {
    let remove = |path| std::fs::remove_file(path).map_err(baton_state::Error::io("remove", path));
    Ok(source.files.iter().try_for_each(remove)?)
}

/// Adds the fields of one JSON object to another.
pub(crate) fn merge(object: &mut Value, fields: Value) {
    if let (Value::Object(object), Value::Object(fields)) = (object, fields) {
        object.extend(fields);
    }
}
