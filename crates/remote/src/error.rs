use baton_live::protocol::DaemonCode;
use baton_os::FileError;
use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] RemoteRefusal),
    #[error(transparent)]
    Daemon(#[from] baton_live::Error),
    #[error(transparent)]
    Bundle(#[from] baton_bundle::Error),
    #[error(transparent)]
    Inbox(baton_inbox::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] FileError),
}

/// A failure that either end may be told of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct RemoteRefusal {
    pub code: RemoteCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RemoteCode {
    InvalidArgument,
    /// Not linked, not connected, revoked, silent, or answering nonsense.
    PeerUnavailable,
    /// The other host does not know the request.
    Unsupported,
    RemoteHistoryUnsupported,
    RemoteHistoryDisabled,
    PolicyDenied,
    /// Also for one that is hidden.
    SessionNotFound,
    SessionAmbiguous,
    HistoryUnavailable,
    InvalidCursor,
    CursorExpired,
    SourceChanged,
    ResourceLimit,
    BundleRefused,
    TransferNotFound,
    TransferCancelled,
    HashMismatch,
    /// Also for a code of a later release.
    #[serde(other)]
    Internal,
}

impl RemoteCode {
    pub fn refuse(self, message: impl Into<String>) -> Error {
        RemoteRefusal { code: self, message: message.into() }.into()
    }

    pub fn is_retryable(self) -> bool {
        matches!(self, Self::PeerUnavailable | Self::ResourceLimit)
    }
}

impl Error {
    pub fn code(&self) -> Option<RemoteCode> {
        if let Self::Refused(refusal) = self { Some(refusal.code) } else { None }
    }

    /// Whether the host could not be reached, or stopped answering.
    pub fn is_unreachable(&self) -> bool {
        self.code() == Some(RemoteCode::PeerUnavailable)
            || matches!(self, Self::Daemon(baton_live::Error::Refused(it)) if it.code == DaemonCode::PeerUnavailable)
    }

    /// What another host is told. It learns no path of this one.
    pub(super) fn for_other_host(&self) -> RemoteRefusal {
        let message = match self {
            Self::Refused(refusal) => return refusal.clone(),
            Self::File(FileError { verb, source, .. })
            | Self::State(baton_state::Error::File(FileError { verb, source, .. })) => {
                format!("cannot {verb} a file: {}", source.kind())
            }
            Self::Bundle(baton_bundle::Error::Identity(_)) => {
                "the other host cannot use its signing key; its daemon's log says why".to_owned()
            }
            Self::Daemon(_) | Self::Bundle(_) | Self::Inbox(_) | Self::State(_) => {
                "the request failed on the other host; its daemon's log says why".to_owned()
            }
        };
        RemoteRefusal { code: RemoteCode::Internal, message }
    }
}
