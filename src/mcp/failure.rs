//! Why a call failed, with the code that the model sees.

use std::io::ErrorKind;

use baton_history::shared;
use baton_live::protocol::{DaemonCode, DaemonRefusal};
use serde_json::json;

const UNBOUND: &str = "UNBOUND";

#[derive(Debug)]
pub struct Failure {
    code: &'static str,
    message: String,
    is_retryable: bool,
    reason: Option<&'static str>,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), is_retryable: false, reason: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new("INVALID_ARGUMENT", message)
    }

    pub fn unbound(message: impl Into<String>) -> Self {
        Self::new(UNBOUND, message)
    }

    pub fn unverified(message: impl Into<String>) -> Self {
        Self::new("CALLER_UNVERIFIED", message)
    }

    pub fn retryable(self) -> Self {
        Self { is_retryable: true, ..self }
    }

    fn of(code: &'static str, error: &dyn std::error::Error) -> Self {
        Self::new(code, baton_state::describe(error))
    }

    pub fn render(&self) -> String {
        let Self { code, message, is_retryable, reason } = self;
        if *code == UNBOUND {
            return format!("{code}: {message}");
        }
        let error = json!({ "code": code, "message": message, "retryable": is_retryable, "reason": reason });
        super::with_frames_escaped(json!({ "error": super::sparse(error) })).to_string()
    }
}

impl From<baton_live::Error> for Failure {
    fn from(error: baton_live::Error) -> Self {
        let baton_live::Error::Refused(DaemonRefusal { code, message }) = error else {
            let is_retryable = !matches!(error, baton_live::Error::OtherVersion { .. });
            return Self { is_retryable, ..Self::of("DAEMON_UNAVAILABLE", &error) };
        };
        match code {
            DaemonCode::InvalidArgument => Self::invalid(message),
            DaemonCode::SessionNotFound => Self::new("SESSION_NOT_FOUND", message),
            DaemonCode::SessionAmbiguous => Self::new("SESSION_AMBIGUOUS", message),
            DaemonCode::QueueFull => Self::new("QUEUE_FULL", message).retryable(),
            DaemonCode::RateLimited => Self::new("RATE_LIMITED", message).retryable(),
            DaemonCode::ReplyDepth => Self::new("REPLY_DEPTH", message),
            DaemonCode::PeerUnavailable => Self::new("PEER_UNAVAILABLE", message).retryable(),
            DaemonCode::GatewayUnavailable => Self::new("GATEWAY_UNAVAILABLE", message),
            DaemonCode::Unsupported => Self::new("REMOTE_HISTORY_UNSUPPORTED", message),
            DaemonCode::PolicyDenied => Self::new("POLICY_DENIED", message),
            DaemonCode::Internal => Self::new("INTERNAL", message),
        }
    }
}

impl From<shared::Error> for Failure {
    fn from(error: shared::Error) -> Self {
        use shared::Error;
        let code = match error {
            Error::Agents(error) => return error.into(),
            Error::NotFound { .. } => "SESSION_NOT_FOUND",
            Error::OtherProject { .. } => "POLICY_DENIED",
            Error::History(_) => "CATALOG_UNAVAILABLE",
            Error::Ambiguous { .. } => "SESSION_AMBIGUOUS",
            Error::NoSuchEvent { .. } => "INVALID_ARGUMENT",
            Error::InvalidCursor => "INVALID_CURSOR",
            Error::CursorExpired => "CURSOR_EXPIRED",
            Error::SourceChanged => "SOURCE_CHANGED",
            Error::State(baton_state::Error::NewerFormat { .. }) => "CATALOG_INCOMPATIBLE",
            Error::State(_) | Error::File(_) => "CATALOG_UNAVAILABLE",
        };
        Self::of(code, &error)
    }
}

impl From<baton_agents::Error> for Failure {
    fn from(error: baton_agents::Error) -> Self {
        use baton_agents::Error;
        let reason = match &error {
            Error::Changed { .. } => return Self::of("SOURCE_CHANGED", &error).retryable(),
            Error::Read { source, .. } if source.kind() == ErrorKind::NotFound => "source_missing",
            Error::UnknownFormat { .. } => "source_unsupported",
            _ => "source_unreadable",
        };
        Self { reason: Some(reason), ..Self::of("HISTORY_UNAVAILABLE", &error) }
    }
}

impl From<baton_handoff::Error> for Failure {
    fn from(error: baton_handoff::Error) -> Self {
        let failure = Self::of("HANDOFF_FAILED", &error);
        match error {
            baton_handoff::Error::NoDirectory { .. } => {
                Self::invalid(format!("{}; say where to continue with cwd", failure.message))
            }
            _ => failure,
        }
    }
}

impl From<baton_remote::Error> for Failure {
    fn from(error: baton_remote::Error) -> Self {
        use baton_remote::{Error, RemoteCode};
        let baton_remote::RemoteRefusal { code, message } = match error {
            Error::Refused(refusal) => refusal,
            Error::Daemon(error) => return error.into(),
            Error::Bundle(_) | Error::Inbox(_) | Error::State(_) | Error::File(_) => {
                return Self::of("INTERNAL", &error);
            }
        };
        let name = match code {
            RemoteCode::InvalidArgument => "INVALID_ARGUMENT",
            RemoteCode::PeerUnavailable => "PEER_UNAVAILABLE",
            RemoteCode::Unsupported => "UNSUPPORTED",
            RemoteCode::RemoteHistoryUnsupported => "REMOTE_HISTORY_UNSUPPORTED",
            RemoteCode::RemoteHistoryDisabled => "REMOTE_HISTORY_DISABLED",
            RemoteCode::PolicyDenied => "POLICY_DENIED",
            RemoteCode::SessionNotFound => "SESSION_NOT_FOUND",
            RemoteCode::SessionAmbiguous => "SESSION_AMBIGUOUS",
            RemoteCode::HistoryUnavailable => "HISTORY_UNAVAILABLE",
            RemoteCode::InvalidCursor => "INVALID_CURSOR",
            RemoteCode::CursorExpired => "CURSOR_EXPIRED",
            RemoteCode::SourceChanged => "SOURCE_CHANGED",
            RemoteCode::ResourceLimit => "RESOURCE_LIMIT",
            RemoteCode::BundleRefused => "BUNDLE_REFUSED",
            RemoteCode::TransferNotFound => "TRANSFER_NOT_FOUND",
            RemoteCode::TransferCancelled => "TRANSFER_CANCELLED",
            RemoteCode::HashMismatch => "HASH_MISMATCH",
            RemoteCode::Internal => "INTERNAL",
        };
        Self { is_retryable: code.is_retryable(), ..Self::new(name, message) }
    }
}
