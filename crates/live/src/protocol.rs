//! What crosses the daemon's socket: one JSON value to a line.
//!
//! The daemon opens with a [`Greeting`]. Each [`Request`] then gets one `Result<_, Refusal>`, and the
//! two that stream get one more for each item. Every request can be repeated without harm, which is
//! how a client survives the daemon being killed.

use std::collections::BTreeMap;

use baton_agents::live::Process;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
/// Longer text is cut, and marked as cut.
pub const MAX_TEXT: usize = 7 << 10;
pub const MAX_NAME: usize = 96;
pub const MAX_ID: usize = 128;
/// After the `@` of a target, for this host.
pub const HERE: &str = "local";
/// The fewest digits that name a host in a target.
pub const SHORTEST_HOST: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greeting {
    pub protocol: u32,
    pub version: String,
    pub pid: u32,
}

/// One session. For a caller, it comes from the agent's own evidence and never from a model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Who {
    pub agent: String,
    pub id: String,
}

/// A session, and its host if that is not this one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub who: Who,
    pub host_id: Option<String>,
}

/// Where a caller is optional, `None` is a person at a terminal. A target is an exact id or `AGENT:ID`,
/// and may end in `@HOST`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Request {
    Health,
    Stop,
    Sessions { caller: Option<Who> },
    Standing { caller: Who },
    Announce(Announcement),
    Leave { who: Who },
    SessionOf { agent: String, processes: Vec<Process> },
    Send { id: String, from: Option<Who>, to: String, text: String, reply_to: Option<String> },
    Publish { id: String, from: Who, text: String, reply_to: Option<String> },
    Receipts { from: Option<Who>, id: Option<String> },
    Fetch { token: String, who: Who, scope: Scope, max_bytes: usize },
    Subscribe { caller: Who, target: String, filter: Filter },
    Unsubscribe { caller: Who, target: String },
    SetName { who: Who, name: String },
    SetPrivate { who: Who, is_private: bool },
    Listen(Announcement),
    Follow { target: String, filter: Filter },
    Locate { caller: Option<Who>, target: String },
    Dial { host_id: String, service: String },
    Admits { host_id: String, to: Who },
    Deliver { host_id: String, letter: crate::remote::Letter },
    Control { command: serde_json::Value },
}

/// A session is open.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Announcement {
    pub who: Who,
    pub cwd: Option<String>,
    /// The agent's own process. The session is open for no longer than that lives.
    pub process: Option<Process>,
    /// The process shows one session at a time, so this one replaces any other that it had.
    pub is_exclusive: bool,
    /// What has just entered the conversation on the user's side, if a hook was told. Messages in it
    /// count as seen, and text without any is a person's prompt.
    pub prompt: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Health {
    pub pid: u32,
    pub version: String,
    pub started_at: Timestamp,
    pub socket: String,
    pub listeners: usize,
    pub followed: usize,
    /// Direct messages that have not been seen.
    pub waiting: usize,
    /// How many wait for each other host, by its id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outbox: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveSession {
    #[serde(flatten)]
    pub who: Who,
    pub name: String,
    pub name_source: NameSource,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub presence: Presence,
    /// Whether a direct message wakes it. Otherwise one waits for a hook or `read_messages`.
    pub can_wake: bool,
    pub is_private: bool,
    pub updated_at: Option<Timestamp>,
    /// Direct messages that it has not seen.
    pub waiting: usize,
    /// The authenticated id of its host, if that is another. Its name is only a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameSource {
    Explicit,
    Native,
    Fallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Live,
    /// Its transcript grew in the last ten minutes, and nothing else is known.
    Observed,
    /// Two agents or hosts have a session with this id, so the id alone routes nowhere.
    Ambiguous,
    /// Its host cannot be reached. A message waits in the outbox.
    Offline,
}

/// A session's own state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub session: LiveSession,
    pub subscriptions: Vec<Subscription>,
    /// Messages and feed events that a fetch would give.
    pub queue_depth: usize,
    /// Why the latest push to it failed.
    pub delivery_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    pub target: String,
    /// False while the target cannot be found, or is private.
    pub is_following: bool,
    pub gaps: usize,
    pub filter: Filter,
}

/// Which events of a feed are wanted. Gaps always are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub mode: Mode,
    /// Empty for all that the mode has.
    pub kinds: Vec<Kind>,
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
pub enum Mode {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Direct,
    Announcement,
    /// A reply.
    Activity,
    Tool,
    Gap,
    SessionEnded,
}

/// A direct message, or an event of a feed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub id: String,
    pub kind: Kind,
    /// `None` if it came from a terminal, with `baton tell`.
    pub from: Option<Who>,
    /// One line, which its session chose.
    pub from_name: String,
    /// Redacted, and not yet framed. A model gets [`Message::framed`].
    pub text: String,
    pub reply_to: Option<String>,
    pub at: Timestamp,
    /// The authenticated id of its sender's host, if that is another. Its name is only a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub to: Who,
    pub state: State,
    /// Why it is still queued, or why a push failed.
    pub detail: Option<String>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Pushed,
    /// It was pushed, and has not shown in the transcript. It is not pushed to that process again.
    Unconfirmed,
    Seen,
    /// Another host refused it, or was revoked before it had it.
    Failed,
}

/// How much a fetch takes. What it takes is seen. Direct messages come before feed events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// For a hook in the middle of a turn, when the agent may still hold what was pushed.
    Queued,
    /// For a hook at the start of a turn.
    AndUnconfirmed,
    /// For `read_messages`.
    Unseen,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fetched {
    pub messages: Vec<Message>,
    /// How many more did not fit.
    pub remaining: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    /// Also for a private session, which must look like one that does not exist.
    SessionNotFound,
    SessionAmbiguous,
    QueueFull,
    RateLimited,
    /// The exchange has gone on too long without a person.
    ReplyDepth,
    Internal,
    /// The host is unknown, revoked or cannot be reached.
    PeerUnavailable,
    /// This host's own network is off, or cannot be started.
    GatewayUnavailable,
    /// The other host lacks what was asked for.
    Unsupported,
    PolicyDenied,
}

impl Who {
    pub fn reference(&self) -> String {
        format!("{}:{}", self.agent, self.id)
    }
}

impl Place {
    pub fn local(who: Who) -> Self {
        Self { who, host_id: None }
    }

    /// A target that means this session, whatever other hosts have.
    pub fn exact_reference(&self) -> String {
        format!("{}@{}", self.who.reference(), self.host_id.as_deref().map_or(HERE, short_host))
    }
}

/// Enough of a host's id to tell it from others.
pub fn short_host(host_id: &str) -> &str {
    host_id.get(..12).unwrap_or(host_id)
}

impl LiveSession {
    pub fn place(&self) -> Place {
        Place { who: self.who.clone(), host_id: self.host_id.clone() }
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Announcement => "announcement",
            Self::Activity => "activity",
            Self::Tool => "tool",
            Self::Gap => "gap",
            Self::SessionEnded => "session-ended",
        }
    }
}

impl Message {
    /// What a model is given: the text as untrusted data, with its sender.
    pub fn framed(&self) -> String {
        let peer = baton_session::frame::Peer {
            id: &self.id,
            kind: self.kind.name(),
            name: &self.from_name,
            session: self.from.as_ref().map(|from| (from.agent.as_str(), from.id.as_str())),
            host: self.host_id.as_deref().map(short_host).zip(self.host_name.as_deref()),
            reply_to: self.reply_to.as_deref(),
        };
        peer.wrap(&self.text)
    }
}

impl Refusal {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}
