//! Why a received message has not been accepted, and the state that this leaves it in.

use baton_bundle::{BundleDefect, BundleRefusal, TrustStatus, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::MAX_MESSAGE_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemState {
    Ready,
    /// Its sender is not trusted. It has left the repository, and has not been opened.
    Held,
    /// Nothing speaks against it, but it could not be taken yet.
    Waiting,
    Rejected,
    Dropped,
}

/// Why a message has not been accepted. It is stored, so variants are only added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Problem {
    #[error("its sender is not one whom you trust")]
    Unlisted,

    #[error("its file name is not that of a message")]
    BadName,
    #[error("it is not a plain file with one share link of an allowed origin")]
    BadContent,
    #[error("GitHub does not have its commit")]
    UnknownCommit,
    #[error("it may be forged: its last commit has the author {author} and the committer {committer}")]
    Forged { author: String, committer: String },
    #[error("GitHub did not verify its commit's signature ({detail})")]
    Unsigned { detail: String },
    #[error("it is a link, and only GitHub can show who sent one")]
    Unverifiable,
    #[error("it is not addressed to you")]
    NotForYou,
    #[error("it was taken from the inbox earlier, and has been put back")]
    Restored,
    #[error("it is more than {days} days old")]
    Expired { days: usize },
    #[error("it is dated in the future")]
    Postdated,
    #[error("it is not a plain file of up to {} MiB", MAX_MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("it is damaged or was tampered with: {flaw}")]
    Damaged { flaw: BundleDefect },

    #[error("it has not been checked yet")]
    Unchecked,
    #[error("GitHub could not be asked about it: {detail}")]
    Outage { detail: String },
    #[error("GitHub cannot be asked about it without a token")]
    NoToken,
    #[error("the share service answered 410 Gone, as OpenCode's has since share links were shut down")]
    Gone,
    #[error("its link could not be fetched: {miss}")]
    Unfetched { miss: FetchError },
    #[error("a newer baton wrote it")]
    NewerFormat,
    #[error("it could not be opened: {detail}")]
    Unopened { detail: String },
}

/// Why the session behind a link was not fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum FetchError {
    #[error("the answer holds no conversation that baton can read")]
    NoSession,
    #[error("the answer is larger than {} MiB", .0 >> 20)]
    TooLarge(u64),
    #[error("it redirects to {0}, which is not allowed")]
    Redirect(String),
    #[error("it redirects too often")]
    TooManyRedirects,
    /// A status, or the words of the HTTP library.
    #[error("{0}")]
    Failed(String),
}

impl From<FetchError> for Problem {
    fn from(miss: FetchError) -> Self {
        Self::Unfetched { miss }
    }
}

impl From<&BundleRefusal> for Problem {
    fn from(refusal: &BundleRefusal) -> Self {
        match refusal {
            BundleRefusal::Tampered(defect) | BundleRefusal::Invalid(defect) => {
                Self::Damaged { flaw: defect.clone() }
            }
            BundleRefusal::Newer(_) => Self::NewerFormat,
            BundleRefusal::NotForYou => Self::NotForYou,
        }
    }
}

impl Problem {
    pub fn state(&self) -> ItemState {
        match self {
            Self::Unlisted => ItemState::Held,
            Self::BadName
            | Self::BadContent
            | Self::UnknownCommit
            | Self::Forged { .. }
            | Self::Unsigned { .. }
            | Self::Unverifiable
            | Self::NotForYou
            | Self::Restored
            | Self::Expired { .. }
            | Self::Postdated
            | Self::TooLarge
            | Self::Damaged { .. } => ItemState::Rejected,
            Self::Unchecked
            | Self::Outage { .. }
            | Self::NoToken
            | Self::Gone
            | Self::Unfetched { .. }
            | Self::NewerFormat
            | Self::Unopened { .. } => ItemState::Waiting,
        }
    }

    /// Whether no setting, key or answer can change it.
    pub(crate) fn is_final(&self) -> bool {
        matches!(self, Self::Restored | Self::TooLarge | Self::Damaged { .. })
    }

    /// `None` for a bundle that is trusted.
    pub(crate) fn of(verdict: &Verdict) -> Option<Self> {
        match (&verdict.refusal, verdict.status) {
            (Some(refusal), _) => Some(refusal.into()),
            (None, TrustStatus::Trusted) => None,
            (None, TrustStatus::UnknownSigner) => Some(Self::Unlisted),
            (None, _) => Some(Self::NotForYou),
        }
    }
}
