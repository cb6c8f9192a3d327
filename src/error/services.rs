use baton_link::services::{Code, Error};

use super::{CliError, Kind};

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
            Code::PeerUnavailable => of(Kind::Failed).hint("`baton peers` shows which hosts are connected"),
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
