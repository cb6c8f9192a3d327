use std::path::Path;

use baton_handoff::bundle::{Error, Refusal, Status, Verdict};
use baton_handoff::code;

use super::{CliError, Kind};

const ASK_AGAIN: &str = "use nothing from it, and ask the sender for it again";
const GIVE_CARD: &str = "give the sender the card that `baton id` prints, for their `baton pack --for`";
const UPGRADE: &str = "upgrade baton";

/// `None` if the bundle is intact and trusted.
pub fn rejection(path: &Path, verdict: &Verdict) -> Option<CliError> {
    let hint = match verdict.status {
        Status::Trusted => return None,
        Status::UnknownSigner => {
            "get the sender's card (`baton id`) by a way that you trust, and run `baton trust add NAME CARD`"
        }
        Status::NotAddressedToYou => GIVE_CARD,
        Status::Tampered | Status::Invalid => ASK_AGAIN,
        Status::NewerFormat => UPGRADE,
    };
    let reason = verdict.reason.as_deref().unwrap_or_default();
    Some(CliError::new(Kind::Rejected, format!("{} is refused: {reason}", path.display())).hint(hint))
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::Identity(error) => error.into(),
            Error::State(error) => error.into(),
            Error::Code(error) => Self::from(error).hint("--no-code packs the session alone"),
            Error::Refused { refusal, .. } => Self { kind: Kind::Rejected, ..failed }.hint(match refusal {
                Refusal::Tampered(_) | Refusal::Invalid(_) => ASK_AGAIN,
                Refusal::Newer(_) => UPGRADE,
                Refusal::NotForYou => GIVE_CARD,
            }),
            Error::InTheWay { .. } => failed.hint("give -o another name"),
            Error::Empty { .. } | Error::TooLarge { .. } => failed,
        }
    }
}

impl From<code::Error> for CliError {
    fn from(error: code::Error) -> Self {
        use code::Error;
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Refused { .. } => Self { kind: Kind::Rejected, ..failed },
            Error::LocalChanges { .. } | Error::InTheWay { .. } | Error::Busy { .. } | Error::Unrelated => {
                failed.hint("nothing was changed; --worktree leaves this checkout alone")
            }
            Error::NotARepository { .. } => {
                failed.hint("run this in your clone of the project, or name that with --cwd")
            }
            Error::MissingBase { .. } => failed.hint("run `git fetch`, and then this command again"),
            Error::WorktreeExists { .. } => failed.hint("name another place with --worktree DIR"),
            Error::NoGit | Error::Git { .. } | Error::Io { .. } | Error::NotRestored { .. } => failed,
        }
    }
}
