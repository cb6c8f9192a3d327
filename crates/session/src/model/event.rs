use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{Content, Image, NoticeKind, ToolCall};

/// One thing that happened in a session.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Event {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    /// Typed by a person.
    Prompt(Content),
    Reply {
        text: String,
    },
    Reasoning {
        text: String,
    },
    /// A call, with its result once there is one.
    Tool(Box<ToolCall>),
    /// The agent summarised what came before. The text is empty if the summary is encrypted.
    Compaction {
        text: String,
    },
    /// Anything else that entered the conversation.
    Notice {
        notice: NoticeKind,
        #[serde(flatten)]
        content: Content,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Prompt,
    Reply,
    Tool,
    Reasoning,
    Compaction,
    Notice,
}

impl Body {
    pub fn prompt(text: impl Into<String>) -> Self {
        Self::Prompt(Content::from(text.into()))
    }

    pub fn reply(text: impl Into<String>) -> Self {
        Self::Reply { text: text.into() }
    }

    pub fn notice(notice: NoticeKind, text: impl Into<String>) -> Self {
        Self::Notice { notice, content: Content::from(text.into()) }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Prompt(_) => Kind::Prompt,
            Self::Reply { .. } => Kind::Reply,
            Self::Reasoning { .. } => Kind::Reasoning,
            Self::Tool(_) => Kind::Tool,
            Self::Compaction { .. } => Kind::Compaction,
            Self::Notice { .. } => Kind::Notice,
        }
    }

    /// The words of anything but a tool call, for which this is empty.
    pub fn text(&self) -> &str {
        match self {
            Self::Prompt(content) | Self::Notice { content, .. } => &content.text,
            Self::Reply { text } | Self::Reasoning { text } | Self::Compaction { text } => text,
            Self::Tool(_) => "",
        }
    }

    pub fn images(&self) -> &[Image] {
        match self {
            Self::Prompt(content) | Self::Notice { content, .. } => &content.images,
            Self::Tool(call) => call.result.as_ref().map_or(&[], |result| &result.content.images),
            Self::Reply { .. } | Self::Reasoning { .. } | Self::Compaction { .. } => &[],
        }
    }

    /// Visits every string that a person, model or tool wrote. A string in a tool's input comes
    /// with the name of its field.
    pub fn edit_text(&mut self, edit: &mut dyn FnMut(Option<&str>, &mut String)) {
        match self {
            Self::Prompt(content) | Self::Notice { content, .. } => edit(None, &mut content.text),
            Self::Reply { text } | Self::Reasoning { text } | Self::Compaction { text } => edit(None, text),
            Self::Tool(call) => {
                call.edit_arguments(edit);
                if let Some(result) = &mut call.result {
                    edit(None, &mut result.content.text);
                }
            }
        }
    }
}

impl From<Body> for Event {
    fn from(body: Body) -> Self {
        Self { at: None, body }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
