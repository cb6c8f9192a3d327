//! What is known of one transfer: by both ends, on disk, and for the user.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_live::protocol::MAX_ID;
use baton_session::SessionKey;
use baton_session::text::is_unprintable;
use baton_state::hosts::Host;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MAX_BYTES;
use crate::host::is_digest;
use crate::{Error, RemoteCode};

pub(super) const FORMAT: u32 = 1;
const NAME_BYTES: usize = 200;
const LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A session of `None` is a person at a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Offer {
    pub id: String,
    pub name: String,
    pub size: u64,
    pub sha256: String,
    pub sender: Option<SessionKey>,
    pub recipient: Option<SessionKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub format: u32,
    #[serde(flatten)]
    pub offer: Offer,
    pub direction: Direction,
    /// `None` within this machine.
    pub link: Option<Link>,
    /// The project of the agent that offered the file. The other host must be allowed to see it.
    pub project: Option<String>,
    pub state: TransferState,
    pub expires: Timestamp,
    /// Both ends know how it ended.
    pub receipt_confirmed: bool,
    /// The other host was offline, and has yet to be told of the offer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_queued: bool,
}

/// A transfer belongs to one pairing, and ends with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Link {
    pub host_id: String,
    pub pairing: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Incoming,
    Outgoing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TransferState {
    Offered,
    Verified,
    Cancelled,
    /// What arrived did not have the hash that was offered, or a queued offer was refused.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Transfer {
    pub id: String,
    pub name: String,
    pub size: u64,
    pub sha256: String,
    /// Ids of sessions. `None` for a person.
    pub sender: Option<String>,
    pub recipient: Option<String>,
    pub direction: Direction,
    /// The id of the other end's host. `None` within this machine.
    pub host_id: Option<String>,
    pub state: TransferState,
    #[schemars(with = "String")]
    pub expires: Timestamp,
    /// Where the file is, if it was accepted here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// How many bytes an unfinished download has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub received: Option<u64>,
    pub receipt_confirmed: bool,
    /// The offer waits in the outbox, because its host is offline.
    pub queued: bool,
}

impl Offer {
    /// Each of its texts ends up in a path or in a message to a model.
    pub fn check(&self) -> Result<(), Error> {
        check_name(&self.name)?;
        check_size(self.size)?;
        let is_session = |key: &SessionKey| {
            let is_plain = key.id.bytes().all(|byte| byte.is_ascii_graphic());
            Agent::named(&key.agent).is_some() && (1..=MAX_ID).contains(&key.id.len()) && is_plain
        };
        let is_valid = is_digest(&self.id)
            && is_digest(&self.sha256)
            && self.sender.iter().chain(&self.recipient).all(is_session);
        if is_valid { Ok(()) } else { Err(RemoteCode::InvalidArgument.refuse("the offer is malformed")) }
    }
}

impl Record {
    pub fn new(offer: Offer, direction: Direction, host: Option<&Host>, now: Timestamp) -> Self {
        Self {
            format: FORMAT,
            offer,
            direction,
            link: host.map(Link::to),
            project: None,
            state: TransferState::Offered,
            expires: now.checked_add(LIFETIME).unwrap_or(Timestamp::MAX),
            receipt_confirmed: false,
            is_queued: false,
        }
    }

    /// Whether it is a file that was accepted here, which only its user removes.
    pub fn is_kept(&self) -> bool {
        self.direction == Direction::Incoming && self.state == TransferState::Verified
    }
}

impl Link {
    pub fn to(host: &Host) -> Self {
        Self { host_id: host.id.clone(), pairing: host.pairing.clone() }
    }
}

impl Direction {
    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Incoming => Self::Outgoing,
            Self::Outgoing => Self::Incoming,
        }
    }
}

pub(super) fn check_name(name: &str) -> Result<(), Error> {
    let is_barred = |c: char| c.is_control() || is_unprintable(c) || ['/', '\\', ':'].contains(&c);
    if (1..=NAME_BYTES).contains(&name.len()) && !name.contains(is_barred) && ![".", ".."].contains(&name) {
        return Ok(());
    }
    Err(RemoteCode::InvalidArgument.refuse(format!(
        "a file's name can have at most {NAME_BYTES} bytes of UTF-8, and no slash, backslash, colon or control \
         character"
    )))
}

pub(super) fn check_size(size: u64) -> Result<(), Error> {
    if size <= MAX_BYTES {
        return Ok(());
    }
    Err(RemoteCode::InvalidArgument.refuse(format!("a file can have at most {} GiB", MAX_BYTES >> 30)))
}
