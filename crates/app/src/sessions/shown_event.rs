//! One event in the JSON of `show`.

use std::borrow::Cow;

use baton_history::shared::FullEvent;
use baton_session::{Body, Image, Kind, NoticeKind, Outcome, ToolCall};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownEvent<'a> {
    /// Its number, from 1, as `--events` takes it.
    pub position: usize,
    pub kind: Kind,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// The agent that the event was made in.
    pub agent: &'a str,
    /// For a tool call, what the tool was called on.
    pub text: Cow<'a, str>,
    /// Present for a notice: which kind it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<NoticeKind>,
    /// Present for a tool call.
    #[serde(flatten)]
    pub call: Option<ShownCall<'a>>,
    /// Images are described and not included, because they are most of some transcripts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ShownImage<'a>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownCall<'a> {
    /// The agent's own name for the tool.
    pub name: &'a str,
    /// What the call does, in the same words for every agent.
    pub action: &'static str,
    /// The arguments, as the agent recorded them.
    pub input: &'a Value,
    /// Null if the call has no result.
    pub result: Option<ShownResult<'a>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownResult<'a> {
    pub text: &'a str,
    pub outcome: Outcome,
    pub exit_code: Option<i64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownImage<'a> {
    pub media_type: &'a str,
    pub bytes: usize,
}

impl<'a> ShownEvent<'a> {
    /// `session_agent` made every event that names no other agent.
    pub fn new(FullEvent { position, event, agent, .. }: &'a FullEvent, session_agent: &'a str) -> Self {
        let body = &event.body;
        let call = if let Body::Tool(call) = body { Some(&**call) } else { None };
        Self {
            position: *position,
            kind: body.kind(),
            at: event.at,
            agent: agent.as_deref().unwrap_or(session_agent),
            text: call.map_or(body.text().into(), |call| call.subject().into()),
            notice: if let Body::Notice { notice, .. } = body { Some(*notice) } else { None },
            call: call.map(ShownCall::new),
            images: body.images().iter().map(ShownImage::new).collect(),
        }
    }
}

impl<'a> ShownCall<'a> {
    fn new(call: &'a ToolCall) -> Self {
        let result = call.result.as_ref().map(|result| ShownResult {
            text: &result.content.text,
            outcome: result.outcome,
            exit_code: result.exit_code,
        });
        Self { name: &call.name, action: call.action.name(), input: &call.input, result }
    }
}

impl<'a> ShownImage<'a> {
    fn new(image: &'a Image) -> Self {
        // The data is in base64.
        Self { media_type: &image.media_type, bytes: image.data.trim_end_matches('=').len() * 3 / 4 }
    }
}
