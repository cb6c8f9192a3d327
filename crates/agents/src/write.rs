//! Writing a session into an agent, and what the writers share.

use std::io::{BufWriter, Write};
use std::path::Path;

use baton_os::FileError;
use baton_os::fs::{Durability, Existing, write_atomic};
use baton_session::{Conversation, ToolResult};
use baton_state::Env;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;
use uuid::Uuid;

use crate::{Agent, Error, Source};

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

/// The part of an agent's folder that writes its sessions.
pub(crate) trait Writer: Sync {
    /// Writes a new session, whole or not at all.
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error>;

    /// Removes a session that baton wrote.
    fn remove(&self, _env: &Env, source: &Source, _id: &str) -> Result<(), Error> {
        remove_files(source)
    }

    /// Where the id of a copy holds its task's tag.
    fn tag_offset(&self) -> usize {
        TAG_IN_UUID
    }

    /// The media types of images that its models refuse, although other agents' take them.
    fn refused_images(&self) -> &'static [&'static str] {
        &[]
    }
}

impl Agent {
    pub fn is_writable(self) -> bool {
        self.0.writer.is_some()
    }

    /// Fails if a session cannot be copied into this agent.
    pub fn check_writable(self) -> Result<(), Error> {
        self.writer().map(drop)
    }

    pub fn write(self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        self.writer()?.write(env, conversation)
    }

    /// Removes a session that baton wrote, by the agent's own command where it has an index to keep.
    pub fn remove(self, env: &Env, source: &Source, id: &str) -> Result<(), Error> {
        self.writer()?.remove(env, source, id)
    }

    /// The media types of images that a copy for this agent must not hold.
    pub fn refused_images(self) -> &'static [&'static str] {
        self.0.writer.map_or(&[], Writer::refused_images)
    }

    fn writer(self) -> Result<&'static dyn Writer, Error> {
        self.0
            .writer
            .ok_or_else(|| Error::Unsupported { label: self.label(), action: "write or remove them" })
    }
}

impl Source {
    /// The [`task_tag`](baton_session::task_tag) of its task, if it is a copy. Any other session has
    /// random digits there.
    pub fn tag(&self) -> Option<&str> {
        let offset = self.agent()?.0.writer?.tag_offset();
        self.key.get(offset..offset + 4)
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
pub(crate) fn json_lines(path: &Path, records: &[impl Serialize]) -> Result<(), Error> {
    Ok(write_atomic(path, Durability::Contents, Existing::Refuse, |file| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        for record in records {
            serde_json::to_writer(&mut out, record)?;
            out.write_all(b"\n")?;
        }
        out.flush()
    })?)
}

pub(crate) fn remove_files(source: &Source) -> Result<(), Error> {
    let remove = |path| std::fs::remove_file(path).map_err(FileError::at("remove", path));
    Ok(source.files.iter().try_for_each(remove)?)
}

/// A directory as Gemini CLI and Qwen Code compare it, which on Windows is in lower case.
pub(crate) fn as_compared(directory: &str) -> String {
    if baton_session::path::is_windows(directory) { directory.to_lowercase() } else { directory.to_owned() }
}

/// Adds the fields of one JSON object to another.
pub(crate) fn merge(object: &mut Value, fields: Value) {
    if let (Value::Object(object), Value::Object(fields)) = (object, fields) {
        object.extend(fields);
    }
}

/// A path as the name of a folder, with `-` for each UTF-16 unit that is not an ASCII letter or digit.
pub(crate) fn dashed(path: &str) -> String {
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.encode_utf16().map(plain).collect()
}
