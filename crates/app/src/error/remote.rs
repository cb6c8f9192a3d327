use baton_live::protocol::DaemonCode;
use baton_remote::{Error, RemoteCode};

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
        let refusal = match error {
            Error::Refused(refusal) => refusal,
            Error::Daemon(error) => return error.into(),
            Error::Bundle(error) => return error.into(),
            Error::Inbox(error) => return error.into(),
            Error::State(error) => return error.into(),
            Error::File(error) => return error.into(),
        };
        let of = |code| Self::new(code, refusal.message);
        match refusal.code {
            RemoteCode::InvalidArgument => of(ErrorCode::Usage),
            RemoteCode::SessionNotFound => of(ErrorCode::NotFound),
            RemoteCode::TransferNotFound => of(ErrorCode::NotFound).hint("`baton files` shows the transfers"),
            RemoteCode::SessionAmbiguous => of(ErrorCode::Ambiguous),
            RemoteCode::HashMismatch | RemoteCode::BundleRefused => of(ErrorCode::Rejected),
            RemoteCode::PeerUnavailable => of(ErrorCode::Failed)
                .hint("a host answers only while its daemon runs; `baton peers` shows the links"),
            RemoteCode::RemoteHistoryDisabled | RemoteCode::PolicyDenied => of(ErrorCode::Failed)
                .hint("each host decides what it shares; see `baton peers allow --help` there"),
            RemoteCode::InvalidCursor | RemoteCode::CursorExpired | RemoteCode::SourceChanged => {
                of(ErrorCode::Failed).hint("run the command again")
            }
            RemoteCode::Unsupported
            | RemoteCode::RemoteHistoryUnsupported
            | RemoteCode::HistoryUnavailable
            | RemoteCode::ResourceLimit
            | RemoteCode::TransferCancelled
            | RemoteCode::Internal => of(ErrorCode::Failed),
        }
    }
}
