//! What crosses the daemon's socket: one JSON value to a line.
//!
//! The daemon opens with a `Greeting`. Each [`DaemonRequest`] then gets one `Result<_, DaemonRefusal>`, and the
//! two that stream get one more for each item. Every request can be repeated without harm, which is
//! how a client survives the daemon being killed.

mod messages;
pub mod remote;
mod sessions;

use std::collections::BTreeMap;
use std::path::PathBuf;

use baton_os::process::Process;
use baton_session::SessionKey;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use messages::{
    FeedFilter, FeedMode, FetchedMessages, Message, MessageKind, MessageState, Receipt, Scope, Subscription,
};
pub use sessions::{
    Activity, Announcement, Conflict, EditedFile, HookReport, LiveSession, Presence, SessionAddress,
    SessionStatus,
};

pub(crate) const VERSION: u32 = 2;
/// A hook passes on a whole prompt.
pub(crate) const MAX_REQUEST: u64 = 8 << 20;
/// Longer text is cut, and marked as cut.
pub const MAX_TEXT: usize = 7 << 10;
pub const MAX_NAME: usize = baton_session::name::MAX_BYTES;
pub const MAX_ID: usize = 128;
/// After the `@` of a target, for this host.
pub(crate) const HERE: &str = "local";
/// The fewest digits that name a host in a target.
pub(crate) const MIN_HOST_DIGITS: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Greeting {
    pub protocol: u32,
    pub version: String,
    pub pid: u32,
    /// The state folder that it serves. A copy of that folder has its address too.
    #[serde(default)]
    pub state_dir: Option<PathBuf>,
}

/// Where a caller is optional, `None` is a person at a terminal. A target is an exact id or `AGENT:ID`,
/// and may end in `@HOST`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum DaemonRequest {
    Health,
    Stop,
    Sessions {
        caller: Option<SessionKey>,
    },
    #[serde(rename = "standing")]
    Status {
        caller: SessionKey,
    },
    Announce(Announcement),
    Leave {
        #[serde(rename = "who")]
        key: SessionKey,
    },
    SessionOf {
        agent: String,
        processes: Vec<Process>,
    },
    /// `is_users` says that it comes from the user's terminal, outside any agent.
    Send {
        id: String,
        from: Option<SessionKey>,
        to: String,
        text: String,
        reply_to: Option<String>,
        is_users: bool,
    },
    Publish {
        id: String,
        from: SessionKey,
        text: String,
        reply_to: Option<String>,
    },
    Receipts {
        from: Option<SessionKey>,
        id: Option<String>,
    },
    /// Takes back a message from a terminal that is still queued.
    Withdraw {
        id: String,
    },
    Fetch(Fetch),
    Acknowledge {
        #[serde(rename = "who")]
        key: SessionKey,
        ids: Vec<String>,
    },
    Subscribe {
        caller: SessionKey,
        target: String,
        filter: FeedFilter,
    },
    Unsubscribe {
        caller: SessionKey,
        target: String,
    },
    SetName {
        #[serde(rename = "who")]
        key: SessionKey,
        name: String,
    },
    SetPrivate {
        #[serde(rename = "who")]
        key: SessionKey,
        is_private: bool,
    },
    Listen(Announcement),
    Follow {
        target: String,
        filter: FeedFilter,
        /// The follower is the user, who is also shown each tool's command or file.
        #[serde(default)]
        is_users: bool,
    },
    Locate {
        caller: Option<SessionKey>,
        target: String,
    },
    Dial {
        host_id: String,
        service: String,
    },
    Admits {
        host_id: String,
        to: SessionKey,
    },
    Deliver {
        host_id: String,
        #[serde(rename = "letter")]
        outgoing: remote::OutgoingMessage,
    },
    Control {
        command: serde_json::Value,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fetch {
    #[serde(rename = "who")]
    pub key: SessionKey,
    pub scope: Scope,
    pub max_bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DaemonHealth {
    pub pid: u32,
    pub version: String,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    /// A client started it, and not a person or a service manager.
    #[serde(default)]
    pub is_on_demand: bool,
    pub socket: String,
    pub listeners: usize,
    pub followed: usize,
    /// Direct messages that have not been seen.
    pub waiting: usize,
    /// How many wait for each other host, by its id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outbox: BTreeMap<String, usize>,
    /// The ids of the trusted hosts that are not connected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offline: Vec<String>,
    /// The ids of those among them that have said that they do not trust this host.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub distrusted_by: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct DaemonRefusal {
    pub code: DaemonCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DaemonCode {
    InvalidArgument,
    /// Also for a private session, which must look like one that does not exist.
    SessionNotFound,
    SessionAmbiguous,
    QueueFull,
    RateLimited,
    /// The exchange has gone on too long without a person.
    ReplyDepth,
    /// The host is unknown, revoked or cannot be reached.
    PeerUnavailable,
    /// This host's own network is off, or cannot be started.
    GatewayUnavailable,
    /// The other host lacks what was asked for.
    Unsupported,
    PolicyDenied,
    /// Also for a code of a later release.
    #[serde(other)]
    Internal,
}

impl DaemonCode {
    pub fn refuse(self, message: impl Into<String>) -> DaemonRefusal {
        DaemonRefusal { code: self, message: message.into() }
    }
}

/// Enough of a host's id to tell it from others.
pub fn short_host(host_id: &str) -> &str {
    host_id.get(..12).unwrap_or(host_id)
}

/// For a message, or for whatever else must be told from all others.
pub(crate) fn new_id() -> String {
    baton_session::frame::message_id(uuid::Uuid::new_v4().as_u128())
}
