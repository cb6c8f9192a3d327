//! What a handoff gives to a writer.

use crate::{Action, Content, NoticeKind, ToolResult};

/// A history that opens and closes on the user's side, has no blank text, and answers every call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conversation {
    /// The session's title and its origin.
    pub title: String,
    pub cwd: String,
    pub turns: Vec<Turn>,
    /// An estimate, for agents that decide from it when to compact.
    pub tokens: usize,
    /// The [`task_tag`](crate::task_tag), which the copy's id must hold.
    pub tag: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    Prompt(Content),
    /// On the user's side, but not the user's words. The text is already framed.
    Note(NoticeKind, Content),
    /// One message from the model: what it said, then what it called. One of the two is present.
    Step {
        replies: Vec<String>,
        call: Option<Box<CompletedCall>>,
    },
}

/// A call with its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CompletedCall {
    /// At most 64 characters of `[A-Za-z0-9_-]`.
    pub name: String,
    pub input: serde_json::Map<String, serde_json::Value>,
    pub action: Action,
    /// Its text is never blank, and an error has no images.
    pub result: ToolResult,
}
