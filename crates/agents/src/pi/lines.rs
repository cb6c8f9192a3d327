//! The lines of a session that baton writes for Pi.

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum Line<'a> {
    Session {
        version: u32,
        id: String,
        timestamp: String,
        cwd: &'a str,
    },
    Message {
        #[serde(flatten)]
        entry: Entry,
        message: Timed,
    },
    CustomMessage {
        #[serde(flatten)]
        entry: Entry,
        custom_type: &'static str,
        content: Vec<Block>,
        display: bool,
    },
    ModelChange {
        #[serde(flatten)]
        entry: Entry,
        provider: String,
        model_id: String,
    },
    SessionInfo {
        #[serde(flatten)]
        entry: Entry,
        name: &'a str,
    },
}

/// A line's place in the session's tree.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    pub id: String,
    pub parent_id: Option<String>,
    pub timestamp: String,
}

#[derive(Serialize)]
pub(super) struct Timed {
    #[serde(flatten)]
    pub message: Message,
    /// In Unix milliseconds.
    pub timestamp: i64,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Message {
    User {
        content: Vec<Block>,
    },
    Assistant {
        content: Vec<Block>,
        api: &'static str,
        provider: &'static str,
        model: &'static str,
        /// Pi crashes on a reply without it.
        usage: Usage,
        stop_reason: &'static str,
    },
    ToolResult {
        tool_call_id: String,
        tool_name: String,
        content: Vec<Block>,
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Block {
    Text { text: String },
    Image { data: String, mime_type: String },
    ToolCall { id: String, name: String, arguments: Value },
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Usage {
    #[serde(flatten)]
    pub tokens: Amounts,
    pub total_tokens: usize,
    pub cost: Cost,
}

#[derive(Default, Serialize)]
pub(super) struct Cost {
    #[serde(flatten)]
    parts: Amounts,
    total: u8,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Amounts {
    input: u8,
    output: u8,
    cache_read: u8,
    cache_write: u8,
}
