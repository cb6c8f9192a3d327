//! One event of a page: cut short for a model, or nearly whole for a person.

use baton_session::text::clip_middle;
use baton_session::{Action, Body, Event, Kind, NoticeKind, Outcome, ToolCall};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Agents cut a tool's result at about 10,000 tokens.
pub(super) const PAGE_BYTES: usize = 32 << 10;
/// What an event costs beside its text.
const EVENT_BYTES: usize = 200;
const TEXT_BYTES: usize = 8 << 10;
/// For a call's arguments, and for its output.
const TOOL_BYTES: usize = 1 << 10;
pub(super) const WHOLE_PAGE_BYTES: usize = 4 << 20;
/// For one whole event, as JSON.
const WHOLE_BYTES: usize = 2 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClippedEvent {
    /// What `baton show --events` takes.
    pub position: usize,
    pub at: Option<Timestamp>,
    /// The agent that it was made in, if that is not the session's own.
    pub agent: Option<String>,
    pub kind: Kind,
    pub notice: Option<NoticeKind>,
    /// Of a call, the tool's name and what it was called on.
    pub text: String,
    /// Of a call, if `text` does not say it all.
    pub input: Option<String>,
    pub output: Option<String>,
    pub outcome: Option<Outcome>,
    pub images: usize,
    pub is_clipped: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FullEvent {
    pub position: usize,
    pub event: Event,
    /// As in [`ClippedEvent`].
    pub agent: Option<String>,
    pub is_clipped: bool,
}

impl ClippedEvent {
    /// `event` is already redacted.
    pub(super) fn of(position: usize, Event { at, body }: Event, is_alone: bool) -> Self {
        let mut shown = Self {
            position,
            at,
            agent: None,
            kind: body.kind(),
            notice: if let Body::Notice { notice, .. } = body { Some(notice) } else { None },
            text: body.text().to_owned(),
            input: None,
            output: None,
            outcome: None,
            images: body.images().len(),
            is_clipped: false,
        };
        let mut most = if is_alone { PAGE_BYTES } else { TEXT_BYTES };
        if let Body::Tool(call) = body {
            let subject = call.subject();
            shown.text =
                if subject.is_empty() { call.name.clone() } else { format!("{}: {subject}", call.name) };
            let ToolCall { input, action, result, .. } = *call;
            let is_said = matches!(action, Action::Shell { .. } | Action::Read { .. });
            shown.input = (!input.is_null() && (is_alone || !is_said)).then(|| input.to_string());
            (shown.outcome, shown.output) =
                result.map(|result| (result.outcome, result.content.text)).unzip();
            most = if is_alone { PAGE_BYTES / 3 } else { TOOL_BYTES };
        }
        for text in std::iter::once(&mut shown.text).chain(&mut shown.input).chain(&mut shown.output) {
            shown.is_clipped |= clip_middle(text, most);
        }
        shown
    }

    /// As JSON, where a control character takes six.
    pub(super) fn bytes(&self) -> usize {
        let texts = std::iter::once(&self.text).chain(&self.input).chain(&self.output);
        EVENT_BYTES
            + texts.map(|text| serde_json::Value::from(text.as_str()).to_string().len()).sum::<usize>()
    }
}

impl FullEvent {
    /// Also returns its size. `event` is already redacted.
    pub(super) fn of(position: usize, mut event: Event, agent: Option<String>) -> (Self, usize) {
        let size = |event: &Event| serde_json::to_vec(event).map_or(0, |json| json.len());
        let mut bytes = size(&event);
        let is_clipped = bytes > WHOLE_BYTES;
        if is_clipped {
            let shown = ClippedEvent::of(position, event.clone(), true);
            match &mut event.body {
                Body::Prompt(content) | Body::Notice { content, .. } => *content = shown.text.into(),
                Body::Reply { text } | Body::Reasoning { text } | Body::Compaction { text } => {
                    *text = shown.text
                }
                Body::Tool(call) => {
                    (call.input, call.action) = (shown.input.into(), Action::Other);
                    if let Some((result, output)) = call.result.as_mut().zip(shown.output) {
                        result.content = output.into();
                    }
                }
            }
            bytes = size(&event);
        }
        (Self { position, event, agent, is_clipped }, EVENT_BYTES + bytes)
    }
}
