use baton_live::protocol::DaemonCode;
use baton_remote::{Error, RemoteCode};

use super::live::HOST_AWAY;
use super::{AppError, ErrorCode};
use crate::message;

/// Why `send` did not reach a host, in the chosen language. What the link or that host said stays in English.
pub fn undelivered(host: &str, error: Error) -> AppError {
    let of_daemon = match &error {
        Error::Daemon(baton_live::Error::Refused(refusal)) => Some(refusal.code),
        _ => None,
    };
    let hint = match (error.code(), of_daemon) {
        (Some(RemoteCode::PeerUnavailable), _) | (_, Some(DaemonCode::PeerUnavailable)) => {
            message!("hint-host-away")
        }
        (Some(RemoteCode::Unsupported), _) | (_, Some(DaemonCode::Unsupported)) => {
            message!("hint-host-older")
        }
        (_, Some(DaemonCode::GatewayUnavailable)) => message!("hint-network-off"),
        (Some(RemoteCode::ResourceLimit), _) => message!("hint-host-full"),
        _ => message!("hint-pack-instead"),
    };
    let AppError { code, message, .. } = error.into();
    AppError::new(code, message!("host-not-sent", name = host, detail = message)).hint(hint)
}

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        use ErrorCode::*;
        let refusal = match error {
            Error::Refused(refusal) => refusal,
            Error::Daemon(error) => return error.into(),
            Error::Bundle(error) => return error.into(),
            Error::Inbox(error) => return error.into(),
            Error::State(error) => return error.into(),
            Error::File(error) => return error.into(),
        };
        let failed = |code| Self::new(code, &refusal.message);
        let ask_there = "each host decides what it shares; see `baton peers allow --help` there";
        let again = "run the command again";
        match refusal.code {
            RemoteCode::InvalidArgument => failed(Usage),
            RemoteCode::SessionNotFound => failed(SessionNotFound),
            RemoteCode::SessionAmbiguous => failed(SessionAmbiguous),
            RemoteCode::TransferNotFound => {
                failed(TransferNotFound).hint("`baton files` shows the transfers")
            }
            RemoteCode::TransferCancelled => failed(TransferCancelled),
            RemoteCode::HashMismatch => failed(HashMismatch),
            RemoteCode::BundleRefused => failed(BundleRefused),
            RemoteCode::PeerUnavailable => failed(HostUnavailable).hint(HOST_AWAY),
            RemoteCode::RemoteHistoryDisabled => failed(RemoteHistoryDisabled).hint(ask_there),
            RemoteCode::PolicyDenied => failed(PolicyDenied).hint(ask_there),
            RemoteCode::InvalidCursor => failed(InvalidCursor).hint(again),
            RemoteCode::CursorExpired => failed(CursorExpired).hint(again),
            RemoteCode::SourceChanged => failed(SourceChanged).hint(again),
            RemoteCode::Unsupported => failed(Unsupported),
            RemoteCode::RemoteHistoryUnsupported => failed(RemoteHistoryUnsupported),
            RemoteCode::HistoryUnavailable => failed(HistoryUnavailable),
            RemoteCode::ResourceLimit => failed(ResourceLimit),
            RemoteCode::Internal => failed(Internal),
        }
    }
}
