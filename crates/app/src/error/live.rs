use baton_live::Error;
use baton_live::protocol::{DaemonCode, DaemonRefusal};

use super::{AppError, ErrorCode};

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::Refused(DaemonRefusal { code, .. }) => match code {
                DaemonCode::InvalidArgument => Self { code: ErrorCode::Usage, ..failed },
                DaemonCode::SessionNotFound => Self { code: ErrorCode::NotFound, ..failed }
                    .hint("`baton live` shows the running sessions"),
                DaemonCode::SessionAmbiguous => Self { code: ErrorCode::Ambiguous, ..failed },
                DaemonCode::PeerUnavailable => {
                    failed.hint("a host answers only while its daemon runs; `baton peers` shows the links")
                }
                DaemonCode::GatewayUnavailable => failed.hint(
                    "`baton setup --network MODE` chooses lan, tailscale or relay; no restart is needed",
                ),
                DaemonCode::Unsupported => {
                    failed.hint("upgrade baton on both hosts, and run `baton service restart`")
                }
                DaemonCode::QueueFull
                | DaemonCode::RateLimited
                | DaemonCode::ReplyDepth
                | DaemonCode::PolicyDenied
                | DaemonCode::Internal => failed,
            },
            Error::OtherVersion { .. } | Error::Connection(_) => failed.hint("run `baton service restart`"),
            Error::NotRunning => failed.hint("run `baton service start`"),
            Error::DidNotStart { .. } | Error::Mailbox(_) => failed.hint("`baton doctor` may say why"),
        }
    }
}
