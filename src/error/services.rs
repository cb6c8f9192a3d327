use baton_live::protocol::Code as DaemonCode;
use baton_remote::{Code, Error};

use super::{CliError, Kind};
use crate::language::t;

/// Why `send` did not reach a host, in the chosen language. What the link or that host said stays in English.
pub fn undelivered(host: &str, error: Error) -> CliError {
    let of_daemon = match &error {
        Error::Daemon(baton_live::Error::Refused(refusal)) => Some(refusal.code),
        _ => None,
    };
    let hint = match (error.code(), of_daemon) {
        (Some(Code::PeerUnavailable), _) | (_, Some(DaemonCode::PeerUnavailable)) => t!("hint-host-away"),
        (Some(Code::Unsupported), _) | (_, Some(DaemonCode::Unsupported)) => t!("hint-host-older"),
        (_, Some(DaemonCode::GatewayUnavailable)) => t!("hint-network-off"),
        (Some(Code::ResourceLimit), _) => t!("hint-host-full"),
        _ => t!("hint-pack-instead"),
    };
    let CliError { kind, message, .. } = error.into();
    CliError::new(kind, t!("host-not-sent", name = host, detail = message)).hint(hint)
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let refusal = match error {
            Error::Refused(refusal) => refusal,
            Error::Daemon(error) => return error.into(),
            Error::Bundle(error) => return error.into(),
            Error::Inbox(error) => return error.into(),
            Error::State(error) => return error.into(),
        };
        let of = |kind| Self::new(kind, refusal.message);
        match refusal.code {
            Code::InvalidArgument => of(Kind::Usage),
            Code::SessionNotFound => of(Kind::NotFound),
            Code::TransferNotFound => of(Kind::NotFound).hint("`baton files` shows the transfers"),
            Code::SessionAmbiguous => of(Kind::Ambiguous),
            Code::HashMismatch | Code::BundleRefused => of(Kind::Rejected),
            Code::PeerUnavailable => of(Kind::Failed)
                .hint("a host answers only while its daemon runs; `baton peers` shows the links"),
            Code::RemoteHistoryDisabled | Code::PolicyDenied => of(Kind::Failed)
                .hint("each host decides what it shares; see `baton peers allow --help` there"),
            Code::InvalidCursor | Code::CursorExpired | Code::SourceChanged => {
                of(Kind::Failed).hint("run the command again")
            }
            Code::Unsupported
            | Code::RemoteHistoryUnsupported
            | Code::HistoryUnavailable
            | Code::ResourceLimit
            | Code::TransferCancelled
            | Code::Internal => of(Kind::Failed),
        }
    }
}
