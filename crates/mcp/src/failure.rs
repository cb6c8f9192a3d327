//! Why a call failed, with the code that the model sees.

use baton_app::{AppError, ErrorCode};
use serde::Serialize;

use crate::render::{Escaped, Sparse};

const UNBOUND: &str = "UNBOUND";

#[derive(Debug, Serialize)]
pub struct Failure {
    code: &'static str,
    message: String,
    retryable: bool,
    reason: Option<&'static str>,
}

#[derive(Serialize)]
struct Envelope<'a> {
    error: Escaped<Sparse<&'a Failure>>,
}

impl Failure {
    /// The hints are left out, since they name the command line's flags.
    pub fn of(error: &AppError, fallback: &'static str) -> Self {
        use ErrorCode::*;
        let code = match error.code {
            ClosedPipe | Declined | Failed | Ambiguous | NotFound | Rejected => fallback,
            Usage | NoSuchEvent | NoDirectory => "INVALID_ARGUMENT",
            CallerUnbound => UNBOUND,
            CallerUnverified => "CALLER_UNVERIFIED",
            SessionNotFound => "SESSION_NOT_FOUND",
            SessionAmbiguous => "SESSION_AMBIGUOUS",
            PolicyDenied => "POLICY_DENIED",
            NewerDatabase => "CATALOG_INCOMPATIBLE",
            SourceMissing | SourceUnsupported | SourceUnreadable | HistoryUnavailable => {
                "HISTORY_UNAVAILABLE"
            }
            SourceChanged | ChangedWhileRead => "SOURCE_CHANGED",
            InvalidCursor => "INVALID_CURSOR",
            CursorExpired => "CURSOR_EXPIRED",
            DaemonUnavailable | DaemonOfOtherVersion => "DAEMON_UNAVAILABLE",
            QueueFull => "QUEUE_FULL",
            RateLimited => "RATE_LIMITED",
            ReplyDepth => "REPLY_DEPTH",
            ResourceLimit => "RESOURCE_LIMIT",
            NetworkOff => "GATEWAY_UNAVAILABLE",
            HostUnavailable => "PEER_UNAVAILABLE",
            Unsupported => "UNSUPPORTED",
            RemoteHistoryUnsupported => "REMOTE_HISTORY_UNSUPPORTED",
            RemoteHistoryDisabled => "REMOTE_HISTORY_DISABLED",
            BundleRefused => "BUNDLE_REFUSED",
            TransferNotFound => "TRANSFER_NOT_FOUND",
            TransferCancelled => "TRANSFER_CANCELLED",
            HashMismatch => "HASH_MISMATCH",
            Internal => "INTERNAL",
        };
        let reason = match error.code {
            SourceMissing => Some("source_missing"),
            SourceUnsupported => Some("source_unsupported"),
            SourceUnreadable => Some("source_unreadable"),
            _ => None,
        };
        let remedy = if error.code == NoDirectory { "; say where to continue with cwd" } else { "" };
        Self { code, message: error.message.english() + remedy, retryable: error.code.is_retryable(), reason }
    }

    pub fn render(&self) -> String {
        if self.code == UNBOUND {
            return format!("{UNBOUND}: {}", self.message);
        }
        serde_json::to_string(&Envelope { error: Escaped(Sparse(self)) }).unwrap_or_default()
    }
}
