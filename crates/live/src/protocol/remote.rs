//! What crosses a link for live sessions: on each stream one [`Call`] and its `Result<_, DaemonRefusal>`, as
//! lines of JSON. Every call can be repeated without harm, and none names a third host.

use baton_session::SessionKey;
use serde::{Deserialize, Serialize};

use super::{MessageKind, MessageState};

pub const SERVICE: &str = "live";
/// Room for a message in which every character is escaped.
pub const MAX_CALL: u64 = 64 << 10;
pub const MAX_ANSWER: u64 = 1 << 20;
/// The most sessions that one host shows to another.
pub(crate) const MAX_LISTED: usize = 256;
/// The most messages that one call asks about.
pub(crate) const MAX_ASKED: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Call {
    /// Gives the sessions that the caller may see.
    List,
    /// The caller's own list is worth asking for again.
    Changed,
    /// Gives its `Progress`, once it is on disk.
    Deliver(OutgoingMessage),
    /// Gives the `Progress` of those of the caller's messages that are still known.
    Progress { ids: Vec<String> },
    /// Takes back a message of the caller's if it is still queued, and gives whether it was.
    Withdraw { id: String },
    /// Gives the [`FeedPosition`] that it starts after, and then a `FeedItem` on each line.
    Follow { target: SessionKey, after: Option<FeedPosition> },
}

/// A direct message on its way to another host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutgoingMessage {
    pub id: String,
    pub from: Option<SessionKey>,
    pub from_name: String,
    pub to: SessionKey,
    pub text: String,
    pub reply_to: Option<String>,
    /// How many messages, this one included, have followed each other since a person spoke.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub id: String,
    pub state: MessageState,
    pub detail: Option<String>,
}

/// A position in a feed. Positions from different runs of a feed cannot be compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeedPosition {
    pub run: String,
    pub number: u64,
}

/// An event of a feed, before any filter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FeedItem {
    pub number: u64,
    pub kind: MessageKind,
    pub from_name: String,
    pub text: String,
    /// The agent's name for the tool, and the neutral one.
    pub tool: Option<(String, String)>,
    pub reply_to: Option<String>,
}
