//! One line of `timeline.jsonl`: agents-handoff's four fields, and what it takes to make an event again.

use baton_session::text::hash;
use baton_session::{Action, Body, Content, NoticeKind, Outcome, ToolCall, ToolResult};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub(crate) enum Class {
    User,
    Agent,
    Thought,
    Tool,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub seq: i64,
    #[serde(default, deserialize_with = "any_time")]
    pub ts: String,
    pub class: Class,
    /// Of a call: its name and its input as JSON, and from the second line on its output.
    pub text: String,
    /// Tells it from other turns, however its source is renumbered and whatever is redacted later.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<NoticeKind>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compaction: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Call>,
    /// Without a call, it answers an earlier turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<CallEnding>,
    /// How many came with it. They are not kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<usize>,
    /// The user took it back after it was stored.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rewound: bool,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub name: String,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CallEnding {
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
}

impl Class {
    pub const COUNTED: [Self; 4] = [Self::User, Self::Agent, Self::Thought, Self::Tool];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Turn {
    pub fn plain(class: Class, text: String) -> Self {
        Self { class, text, ..Self::default() }
    }

    pub fn of(body: Body) -> Self {
        let images = Some(body.images().len()).filter(|count| *count > 0);
        let turn = match body {
            Body::Prompt(content) => Self::plain(Class::User, content.text),
            Body::Reply { text } => Self::plain(Class::Agent, text),
            Body::Reasoning { text } => Self::plain(Class::Thought, text),
            Body::Compaction { text } => Self { compaction: true, ..Self::plain(Class::Other, text) },
            Body::Notice { notice, content } => {
                Self { notice: Some(notice), ..Self::plain(Class::Other, content.text) }
            }
            Body::Tool(call) => {
                let ToolCall { name, input, action, result } = *call;
                let name = name.replace('\n', " ");
                let mut text = format!("{name} {input}");
                result.iter().for_each(|result| text.extend(["\n", &result.content.text]));
                let turn = Self::plain(Class::Tool, text);
                Self {
                    call: Some(Call { name, action }),
                    result: result.as_ref().map(CallEnding::of),
                    ..turn
                }
            }
        };
        Self { images, ..turn }
    }

    /// The reverse of [`Self::of`]. A tool turn that is only text becomes the call of a nameless tool.
    pub fn body(&self) -> Body {
        let text = || self.text.clone();
        match self.class {
            Class::User => Body::prompt(text()),
            Class::Agent => Body::reply(text()),
            Class::Thought => Body::Reasoning { text: text() },
            Class::Other if self.compaction => Body::Compaction { text: text() },
            Class::Other => Body::notice(self.notice.unwrap_or(NoticeKind::Info), text()),
            Class::Tool => Body::Tool(Box::new(self.tool_call())),
        }
    }

    pub fn tool_call(&self) -> ToolCall {
        let (head, output) = self.text.split_once('\n').unwrap_or((&self.text, ""));
        let nameless = |input, result| ToolCall { name: "tool".into(), input, action: Action::Other, result };
        match (&self.call, self.result) {
            (Some(Call { name, action }), ending) => {
                let input = head.strip_prefix(name.as_str()).unwrap_or(head);
                let input = serde_json::from_str(input).unwrap_or_else(|_| input.into());
                let result = ending.map(|ending| ending.with(output));
                ToolCall { name: name.clone(), input, action: action.clone(), result }
            }
            (None, Some(ending)) => nameless(Value::Null, Some(ending.with(&self.text))),
            (None, None) => {
                nameless(head.into(), Some(ToolResult::new(output.to_owned().into(), false, None)))
            }
        }
    }

    pub fn edit_text(&mut self, edit: &mut dyn FnMut(&mut String)) {
        if self.call.is_none() {
            return edit(&mut self.text);
        }
        let mut body = self.body();
        body.edit_text(&mut |_, text| edit(text));
        Self { text: self.text, call: self.call, .. } = Self::of(body);
    }

    /// Its text must be redacted, so that the key confirms no guess at a secret. A call's output is left
    /// out, since it comes later.
    pub fn keyed(self) -> Self {
        let said =
            if self.call.is_some() { self.text.lines().next().unwrap_or_default() } else { &self.text };
        let key = hash(format!("{}\n{}\n{}", self.class.name(), self.ts, said.trim()));
        Self { key: format!("{key:016x}"), ..self }
    }

    pub fn awaits_result(&self) -> bool {
        self.call.is_some() && self.result.is_none_or(|ending| ending.outcome == Outcome::Running)
    }
}

impl CallEnding {
    pub fn of(result: &ToolResult) -> Self {
        Self { outcome: result.outcome, exit_code: result.exit_code }
    }

    fn with(self, output: &str) -> ToolResult {
        ToolResult {
            content: Content::from(output.to_owned()),
            outcome: self.outcome,
            exit_code: self.exit_code,
        }
    }
}

fn any_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}
