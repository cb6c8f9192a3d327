//! A session's address, and where and how it runs.

use baton_agents::live::TurnState;
use baton_os::process::Process;
use baton_session::SessionKey;
use baton_session::name::NameSource;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HERE, Subscription, short_host};

/// A session, and its host if that is not this one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionAddress {
    #[serde(rename = "who")]
    pub key: SessionKey,
    pub host_id: Option<String>,
}

/// A session is open.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Announcement {
    #[serde(rename = "who")]
    pub key: SessionKey,
    pub cwd: Option<String>,
    /// The agent's own process. The session is open for no longer than that lives.
    pub process: Option<Process>,
    /// The process shows one session at a time, so this one replaces any other that it had.
    pub is_exclusive: bool,
    /// What has just entered the conversation on the user's side, if a hook was told. Messages in it
    /// count as seen, and text without any is a person's prompt.
    pub prompt: Option<String>,
    #[serde(default)]
    pub report: HookReport,
}

/// What a hook has just seen a session do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HookReport {
    pub turn: Option<TurnState>,
    pub edited: Vec<EditedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EditedFile {
    pub checkout: String,
    /// From the root of the checkout.
    pub name: String,
}

/// What an open session is doing. What needs its user most comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// It has asked for a permission or an answer.
    Waiting,
    /// Its last request met a usage limit that has not reset.
    Limited,
    Idle,
    Working,
    /// It is not known to be open, or its host is offline.
    #[default]
    #[serde(other)]
    Unknown,
}

/// A file that this session and another open one have both just edited.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    /// From the root of the checkout.
    pub file: String,
    /// The other session.
    pub with: SessionKey,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LiveSession {
    #[serde(flatten)]
    pub key: SessionKey,
    pub name: String,
    pub name_source: NameSource,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub presence: Presence,
    #[serde(default)]
    pub state: Activity,
    /// When a limited session has room again, if its agent said.
    #[schemars(with = "Option<String>")]
    pub limited_until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// Whether a direct message wakes it. Otherwise one waits for a hook or `read_messages`.
    pub can_wake: bool,
    pub is_private: bool,
    #[schemars(with = "Option<String>")]
    pub updated_at: Option<Timestamp>,
    /// Direct messages that it has not seen.
    pub waiting: usize,
    /// The authenticated id of its host, if that is another. Its name is only a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
pub struct SessionStatus {
    pub session: LiveSession,
    pub subscriptions: Vec<Subscription>,
    /// Messages and feed events that a fetch would give.
    pub queue_depth: usize,
    /// Why the latest push to it failed.
    pub delivery_error: Option<String>,
}

impl SessionAddress {
    pub fn local(key: SessionKey) -> Self {
        Self { key, host_id: None }
    }

    /// A target that means this session, whatever other hosts have.
    pub fn exact_reference(&self) -> String {
        format!("{}@{}", self.key.reference(), self.host_id.as_deref().map_or(HERE, short_host))
    }
}

impl LiveSession {
    /// False for one that has only been active lately.
    pub fn is_open(&self) -> bool {
        self.presence == Presence::Live || self.state != Activity::Unknown
    }

    pub fn address(&self) -> SessionAddress {
        SessionAddress { key: self.key.clone(), host_id: self.host_id.clone() }
    }
}
