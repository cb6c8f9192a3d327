//! What kind of failure an error is. The exit code and the MCP error code both follow from it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    /// Whoever read the output has gone, as `head` does. That is not a failure.
    ClosedPipe,
    /// The user answered no. A script sees a failure, and the user is not told of an error.
    Declined,
    Failed,
    Usage,
    Ambiguous,
    NotFound,
    /// A signature, a hash or the encryption did not hold.
    Rejected,

    // Who is calling, and what they may do.
    CallerUnbound,
    CallerUnverified,
    PolicyDenied,

    // Finding and reading a session.
    SessionNotFound,
    SessionAmbiguous,
    NoSuchEvent,
    NoDirectory,
    NewerDatabase,
    SourceMissing,
    SourceUnsupported,
    SourceUnreadable,
    ChangedWhileRead,
    /// The session has changed since the previous page.
    SourceChanged,
    InvalidCursor,
    CursorExpired,

    // The daemon.
    DaemonUnavailable,
    DaemonOfOtherVersion,
    QueueFull,
    RateLimited,
    ReplyDepth,

    // Another host.
    NetworkOff,
    HostUnavailable,
    /// The host does not know the request.
    Unsupported,
    RemoteHistoryUnsupported,
    RemoteHistoryDisabled,
    HistoryUnavailable,
    ResourceLimit,
    BundleRefused,
    TransferNotFound,
    TransferCancelled,
    HashMismatch,
    Internal,
}

impl ErrorCode {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::ClosedPipe => 0,
            Self::Usage => 2,
            Self::Ambiguous | Self::SessionAmbiguous => 3,
            Self::NotFound | Self::SessionNotFound | Self::TransferNotFound => 4,
            Self::Rejected | Self::BundleRefused | Self::HashMismatch => 6,
            _ => 1,
        }
    }

    /// Whether the same request may succeed a little later.
    pub fn is_retryable(self) -> bool {
        matches!(
            self,
            Self::ChangedWhileRead
                | Self::DaemonUnavailable
                | Self::QueueFull
                | Self::RateLimited
                | Self::HostUnavailable
                | Self::ResourceLimit
        )
    }
}
