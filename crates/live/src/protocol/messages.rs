//! Messages, their receipts, and the subscriptions that bring feeds.

use baton_agents::live::Admission;
use baton_session::SessionKey;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::short_host;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    pub target: String,
    /// False while the target cannot be found, or is private.
    pub is_following: bool,
    pub gaps: usize,
    pub filter: FeedFilter,
}

/// Which events of a feed are wanted. Gaps always are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FeedFilter {
    pub mode: FeedMode,
    /// Empty for all that the mode has.
    pub kinds: Vec<MessageKind>,
    /// Tool events of these tools only, by the agent's name or the neutral one. Empty for all.
    pub tools: Vec<String>,
    /// False replaces a reply with its length.
    pub include_text: Option<bool>,
    /// Events past this are dropped, and reported as a gap.
    pub max_per_minute: Option<u32>,
    /// Seconds for which events are gathered into one. A digest has 60 unless this says otherwise.
    pub window: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeedMode {
    #[default]
    Full,
    /// Only announcements and the end of the session.
    Markers,
    /// Those, and tool summaries.
    Tools,
    /// Those, and replies.
    Text,
    /// Everything, as counts with the last reply.
    Digest,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MessageKind {
    Direct,
    Announcement,
    /// A reply.
    Activity,
    Tool,
    Gap,
    SessionEnded,
    /// Another session has edited the same file.
    Conflict,
}

/// A direct message, or an event of a feed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub id: String,
    pub kind: MessageKind,
    /// `None` if it came from a terminal, with `baton tell`.
    pub from: Option<SessionKey>,
    /// One line, which its session chose.
    pub from_name: String,
    /// Redacted, and not yet framed. A model gets [`Message::framed`].
    pub text: String,
    /// A tool's command or file, redacted. Only you get it, when you follow a session of this host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    pub reply_to: Option<String>,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The authenticated id of its sender's host, if that is another. Its name is only a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub id: String,
    pub to: SessionKey,
    pub state: MessageState,
    /// Why it is still queued, or why a push failed.
    pub detail: Option<String>,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// Secrets that were removed from it.
    pub redactions: usize,
    pub was_cut: bool,
    /// The authenticated id of its recipient's host, if that is another. Its name is only a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageState {
    Queued,
    Pushed,
    /// It was pushed, and has not shown in the transcript. It is not pushed to that process again.
    Unconfirmed,
    Seen,
    /// Another host refused it or was revoked before it had it, or it expired or was withdrawn.
    Failed,
}

/// How much a fetch takes. Direct messages come before feed events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// For a session whose agent lets no direct message in unasked.
    Feeds,
    /// For a hook in the middle of a turn, when the agent may still hold what was pushed.
    Queued,
    /// For a hook at the start of a turn.
    AndUnconfirmed,
    /// For `read_messages`.
    Unseen,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FetchedMessages {
    pub messages: Vec<Message>,
    /// How many more did not fit.
    pub remaining: usize,
}

impl Scope {
    /// As much of it as the session's agent lets in.
    pub fn within(self, admission: Admission) -> Option<Self> {
        match admission {
            Admission::All => Some(self),
            Admission::Feeds => Some(Self::Feeds),
            Admission::Nothing => None,
        }
    }
}

impl MessageKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Message {
    /// What a model is given: the text as untrusted data, with its sender.
    pub fn framed(&self) -> String {
        let origin = baton_session::frame::MessageOrigin {
            id: &self.id,
            kind: self.kind.name(),
            name: &self.from_name,
            session: self.from.as_ref().map(|from| (from.agent.as_str(), from.id.as_str())),
            host: self.host_id.as_deref().map(short_host).zip(self.host_name.as_deref()),
            reply_to: self.reply_to.as_deref(),
        };
        origin.wrap(&self.text)
    }
}
