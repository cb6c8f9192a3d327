//! Why a call failed, with the code that the model sees.

use std::io::ErrorKind;

use baton_history::view;
use baton_live::protocol::{Code, Refusal};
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
        super::disarmed(json!({ "error": super::sparse(error) })).to_string()
    }
}

impl From<baton_live::Error> for Failure {
    fn from(error: baton_live::Error) -> Self {
        let baton_live::Error::Refused(Refusal { code, message }) = error else {
            let is_retryable = !matches!(error, baton_live::Error::OtherVersion { .. });
            return Self { is_retryable, ..Self::of("DAEMON_UNAVAILABLE", &error) };
        };
        match code {
            Code::InvalidArgument => Self::invalid(message),
            Code::SessionNotFound => Self::new("SESSION_NOT_FOUND", message),
            Code::SessionAmbiguous => Self::new("SESSION_AMBIGUOUS", message),
            Code::QueueFull => Self::new("QUEUE_FULL", message).retryable(),
            Code::RateLimited => Self::new("RATE_LIMITED", message).retryable(),
            Code::ReplyDepth => Self::new("REPLY_DEPTH", message),
            Code::PeerUnavailable => Self::new("PEER_UNAVAILABLE", message).retryable(),
            Code::GatewayUnavailable => Self::new("GATEWAY_UNAVAILABLE", message),
            Code::Unsupported => Self::new("REMOTE_HISTORY_UNSUPPORTED", message),
            Code::PolicyDenied => Self::new("POLICY_DENIED", message),
            Code::Internal => Self::new("INTERNAL", message),
        }
    }
}

impl From<view::Error> for Failure {
    fn from(error: view::Error) -> Self {
        use view::Error;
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
            Error::State(_) => "CATALOG_UNAVAILABLE",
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
        use services::{Code, Error};
        let baton_remote::Refusal { code, message } = match error {
            Error::Refused(refusal) => refusal,
            Error::Daemon(error) => return error.into(),
            Error::Bundle(_) | Error::Inbox(_) | Error::State(_) => return Self::of("INTERNAL", &error),
        };
        let name = match code {
            Code::InvalidArgument => "INVALID_ARGUMENT",
            Code::PeerUnavailable => "PEER_UNAVAILABLE",
            Code::Unsupported => "UNSUPPORTED",
            Code::RemoteHistoryUnsupported => "REMOTE_HISTORY_UNSUPPORTED",
            Code::RemoteHistoryDisabled => "REMOTE_HISTORY_DISABLED",
            Code::PolicyDenied => "POLICY_DENIED",
            Code::SessionNotFound => "SESSION_NOT_FOUND",
            Code::SessionAmbiguous => "SESSION_AMBIGUOUS",
            Code::HistoryUnavailable => "HISTORY_UNAVAILABLE",
            Code::InvalidCursor => "INVALID_CURSOR",
            Code::CursorExpired => "CURSOR_EXPIRED",
            Code::SourceChanged => "SOURCE_CHANGED",
            Code::ResourceLimit => "RESOURCE_LIMIT",
            Code::BundleRefused => "BUNDLE_REFUSED",
            Code::TransferNotFound => "TRANSFER_NOT_FOUND",
            Code::TransferCancelled => "TRANSFER_CANCELLED",
            Code::HashMismatch => "HASH_MISMATCH",
            Code::Internal => "INTERNAL",
        };
        Self { is_retryable: code.is_retryable(), ..Self::new(name, message) }
    }
}
