//! The unit of search: the text of one event or, for a call, its arguments or its output.

use std::borrow::Cow;

use baton_session::text::{fingerprint, hash, printable};
use baton_session::{Action, Body, EventId, EventLocation, Kind, NoticeKind, ToolCall};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{IntoStaticStr, VariantArray};

/// Where in a session a text stands.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Title,
    Prompt,
    Reply,
    Compaction,
    Notice,
    Call,
    Reasoning,
    Output,
}

pub(crate) struct Document<'a> {
    /// Counts a session's documents, those that were taken back included.
    pub number: u32,
    pub field: Field,
    pub text: Cow<'a, str>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Location {
    pub event: EventId,
    pub place: EventLocation,
    /// The same in a fork or a handoff that repeats the text.
    pub digest: u32,
}

/// All that ranking knows of a document before it is read: its field, and about how long it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DocStats(pub u8);

impl Field {
    /// `None` for a title, which is not an event.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Title => None,
            Self::Prompt => Some(Kind::Prompt),
            Self::Reply => Some(Kind::Reply),
            Self::Compaction => Some(Kind::Compaction),
            Self::Notice => Some(Kind::Notice),
            Self::Call | Self::Output => Some(Kind::Tool),
            Self::Reasoning => Some(Kind::Reasoning),
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The fields that a name stands for: one field, or all those of a kind of event.
    pub fn named(name: &str) -> impl Iterator<Item = Self> {
        let is_named = move |field: &Self| field.name() == name || field.kind().map(Kind::name) == Some(name);
        Self::VARIANTS.iter().copied().filter(is_named)
    }

    /// The field of an event's own text. baton's closing note has none: it repeats the session.
    pub(crate) fn of(body: &Body) -> Option<Self> {
        match body {
            Body::Prompt(_) => Some(Self::Prompt),
            Body::Reply { .. } => Some(Self::Reply),
            Body::Reasoning { .. } => Some(Self::Reasoning),
            Body::Tool(_) => Some(Self::Call),
            Body::Compaction { .. } => Some(Self::Compaction),
            Body::Notice { notice: NoticeKind::Handoff, .. } => None,
            Body::Notice { .. } => Some(Self::Notice),
        }
    }

    /// This field of an event, as it is searched.
    pub(crate) fn text(self, body: &Body) -> Cow<'_, str> {
        match body {
            Body::Tool(call) if self == Self::Output => {
                without_escapes(call.result.as_ref().map_or("", |result| &result.content.text))
            }
            Body::Tool(call) => without_escapes(&arguments(call)).into_owned().into(),
            other => without_escapes(other.text()),
        }
    }
}

impl DocStats {
    pub fn new(field: Field, len: usize) -> Self {
        Self((field as u8) << 5 | len.max(1).ilog2().min(31) as u8)
    }

    pub fn field(self) -> Field {
        Field::VARIANTS[usize::from(self.0 >> 5)]
    }

    /// The binary logarithm of the length.
    pub fn magnitude(self) -> u8 {
        self.0 & 31
    }
}

/// Colour codes would join the words that they stand between.
pub(crate) fn without_escapes(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_some() { printable(text) } else { Cow::Borrowed(text) }
}

/// A call is known by what it does, since each agent spells the same call in its own way.
pub(crate) fn digest(call: Option<&ToolCall>, text: &str) -> u32 {
    match call.map(|call| &call.action) {
        None | Some(Action::Other) => hash(text.trim()) as u32,
        Some(Action::Shell { command, .. }) => hash(command) as u32,
        Some(action) => fingerprint(action) as u32,
    }
}

/// The values of a call's arguments, one to a line.
fn arguments(call: &ToolCall) -> String {
    fn collect<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
        match value {
            Value::String(text) => strings.push(text),
            Value::Array(items) => items.iter().for_each(|item| collect(item, strings)),
            Value::Object(fields) => fields.values().for_each(|field| collect(field, strings)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    let mut strings = Vec::new();
    collect(&call.input, &mut strings);
    let subjects = match &call.action {
        Action::Shell { command, .. } => vec![command.as_str()],
        Action::Other => vec![call.name.as_str()],
        action => action.changed_paths(),
    };
    let is_missing = |subject: &&str| strings.iter().all(|text| !text.contains(subject));
    let lines: Vec<&str> = subjects.into_iter().filter(is_missing).chain(strings.iter().copied()).collect();
    lines.join("\n")
}
