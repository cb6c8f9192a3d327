use baton_live::Error;
use baton_live::protocol::{DaemonCode, DaemonRefusal};

use super::{AppError, ErrorCode};

pub(super) const HOST_AWAY: &str = "a host answers only while its daemon runs; `baton peers` shows the links";

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        use ErrorCode::*;
        let failed = |code| Self::of(code, &error);
        let restart = "run `baton service restart`";
        match error {
            Error::State(error) => Self::from(error).with_code(DaemonUnavailable),
            Error::File(error) => Self::from(error).with_code(DaemonUnavailable),
            Error::OtherVersion { .. } => failed(DaemonOfOtherVersion).hint(restart),
            Error::Connection(_) => failed(DaemonUnavailable).hint(restart),
            Error::NotRunning => failed(DaemonUnavailable).hint("run `baton service start`"),
            Error::DidNotStart { .. } | Error::Mailbox(_) => {
                failed(DaemonUnavailable).hint("`baton doctor` may say why")
            }
            Error::Refused(DaemonRefusal { code, .. }) => match code {
                DaemonCode::InvalidArgument => failed(Usage),
                DaemonCode::SessionNotFound => {
                    failed(SessionNotFound).hint("`baton live` shows the running sessions")
                }
                DaemonCode::SessionAmbiguous => failed(SessionAmbiguous),
                DaemonCode::PeerUnavailable => failed(HostUnavailable).hint(HOST_AWAY),
                DaemonCode::GatewayUnavailable => failed(NetworkOff).hint(
                    "`baton setup --network MODE` chooses lan, tailscale or relay; no restart is needed",
                ),
                DaemonCode::Unsupported => failed(RemoteHistoryUnsupported)
                    .hint("upgrade baton on both hosts, and run `baton service restart`"),
                DaemonCode::QueueFull => failed(QueueFull),
                DaemonCode::RateLimited => failed(RateLimited),
                DaemonCode::ReplyDepth => failed(ReplyDepth),
                DaemonCode::PolicyDenied => failed(PolicyDenied),
                DaemonCode::Internal => failed(Internal),
            },
        }
    }
}
