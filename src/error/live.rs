use baton_live::Error;
use baton_live::protocol::{Code, Refusal};

use super::{CliError, Kind};

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::Refused(Refusal { code, .. }) => {
                match code {
                    Code::InvalidArgument => Self { kind: Kind::Usage, ..failed },
                    Code::SessionNotFound => Self { kind: Kind::NotFound, ..failed }
                        .hint("`baton live` shows the running sessions"),
                    Code::SessionAmbiguous => Self { kind: Kind::Ambiguous, ..failed },
                    Code::PeerUnavailable => failed
                        .hint("a host answers only while its daemon runs; `baton peers` shows the links"),
                    Code::GatewayUnavailable => failed.hint(
                        "`baton setup --network MODE` chooses lan, tailscale or relay; no restart is needed",
                    ),
                    Code::Unsupported => {
                        failed.hint("upgrade baton on both hosts, and run `baton service restart`")
                    }
                    Code::QueueFull
                    | Code::RateLimited
                    | Code::ReplyDepth
                    | Code::PolicyDenied
                    | Code::Internal => failed,
                }
            }
            Error::OtherVersion { .. } | Error::Connection(_) => failed.hint("run `baton service restart`"),
            Error::NotRunning => failed.hint("run `baton service start`"),
            Error::DidNotStart { .. } | Error::Mailbox(_) => failed.hint("`baton doctor` may say why"),
        }
    }
}
