//! What is remembered of a message. It is stored as JSON, so fields are only added.

use baton_git::Commit;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::github::Authorship;
use crate::names::Slug;
use crate::{ItemState, Problem};

pub(crate) const REFERENCE_PREFIX: &str = "inbox:";
const SHORT_ID: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub kind: ItemKind,
    /// The repository, or the name of a linked host.
    pub via: String,
    pub host_id: Option<String>,
    pub received_at: Timestamp,
    /// `None` once it is accepted.
    pub problem: Option<Problem>,
    /// What its file name says.
    pub claimed_sender: Option<String>,
    pub sent_at: Option<Timestamp>,
    /// The key that signed a bundle, whether or not it is trusted.
    pub fingerprint: Option<String>,
    /// The user's name for its sender. This and the next three are known only once it is accepted.
    pub from: Option<String>,
    pub title: Option<String>,
    pub note: Option<String>,
    pub url: Option<String>,
    /// The user made it, on this host or another of their own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_own: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_resumed: bool,
    /// Of its copy on this machine.
    pub bytes: u64,
    /// Its name in the repository, in printable characters.
    pub file: Option<String>,
    pub(crate) evidence: Option<LinkEvidence>,
    pub(crate) is_dropped: bool,
    /// The user has been told of it in its present state.
    pub(crate) is_announced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Bundle,
    Link,
}

/// All that it takes to verify a link after it has left the repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LinkEvidence {
    /// `None` on another host than GitHub.
    pub repository: Option<Slug>,
    /// Whose inbox it was in.
    pub recipient: String,
    pub content: Option<String>,
    pub commit: Option<Commit>,
    /// GitHub's last answer about that commit, and when it was given.
    pub answer: Option<(Timestamp, Authorship)>,
}

impl Item {
    pub(crate) fn new(id: String, kind: ItemKind, via: String, received_at: Timestamp) -> Self {
        Self {
            id,
            kind,
            via,
            host_id: None,
            received_at,
            problem: Some(Problem::Unchecked),
            claimed_sender: None,
            sent_at: None,
            fingerprint: None,
            from: None,
            title: None,
            note: None,
            url: None,
            is_own: false,
            is_resumed: false,
            bytes: 0,
            file: None,
            evidence: None,
            is_dropped: false,
            is_announced: false,
        }
    }

    pub fn state(&self) -> ItemState {
        if self.is_dropped {
            ItemState::Dropped
        } else {
            self.problem.as_ref().map_or(ItemState::Ready, Problem::state)
        }
    }

    pub fn short_id(&self) -> &str {
        self.id.get(..SHORT_ID).unwrap_or(&self.id)
    }

    /// What names it wherever a session is wanted.
    pub fn reference(&self) -> String {
        format!("{REFERENCE_PREFIX}{}", self.short_id())
    }
}
