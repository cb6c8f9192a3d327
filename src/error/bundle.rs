use std::path::Path;

use baton_bundle::{Error, Refusal, Status, Verdict};

use super::{CliError, Kind};
use crate::language::{self, t, translated};

/// `None` if the bundle is intact and trusted.
pub fn rejection(path: &Path, verdict: &Verdict) -> Option<CliError> {
    let hint = match verdict.status {
        Status::Trusted => return None,
        Status::UnknownSigner => t!("hint-unknown-signer"),
        Status::NotAddressedToYou => t!("hint-give-card"),
        Status::Tampered | Status::Invalid => t!("hint-ask-again"),
        Status::NewerFormat => t!("hint-upgrade"),
    };
    let reason = language::reason(verdict).unwrap_or_default();
    let message = translated!("is-refused", path = path.display(), reason = reason);
    Some(
        CliError::new(
            Kind::Rejected,
            message.unwrap_or_else(|| format!("{} is refused: {reason}", path.display())),
        )
        .hint(hint),
    )
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::Identity(error) => error.into(),
            Error::State(error) => error.into(),
            Error::Code(error) => Self::from(error).hint(t!("hint-no-code")),
            Error::Refused { refusal, .. } => Self { kind: Kind::Rejected, ..failed }.hint(match refusal {
                Refusal::Tampered(_) | Refusal::Invalid(_) => t!("hint-ask-again"),
                Refusal::Newer(_) => t!("hint-upgrade"),
                Refusal::NotForYou => t!("hint-give-card"),
            }),
            Error::InTheWay { .. } => failed.hint(t!("hint-other-name")),
            Error::TooManyFiles { .. } => failed.hint(t!("hint-too-many-files")),
            Error::Empty { .. } | Error::TooLarge { .. } => failed,
        }
    }
}

impl From<baton_git::Error> for CliError {
    fn from(error: baton_git::Error) -> Self {
        use code::Error;
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::Refused { .. } => Self { kind: Kind::Rejected, ..failed },
            Error::ChangedOnBoth { .. } => {
                failed.hint("nothing was changed; commit your changes here, and run this command again").hint(
                    "the work then arrives on a branch of its own, where you can commit it and merge yours",
                )
            }
            Error::LocalChanges { .. } | Error::InTheWay { .. } | Error::Busy { .. } | Error::Unrelated => {
                failed.hint("nothing was changed; --worktree leaves this checkout alone")
            }
            Error::NotARepository { .. } => {
                failed.hint("run this in your clone of the project, or name that with --cwd")
            }
            Error::MissingBase { .. } => failed.hint("run `git fetch`, and then this command again"),
            Error::WorktreeExists { .. } => failed.hint("name another place with --worktree DIR"),
            Error::NoGit | Error::Git { .. } | Error::NotRestored { .. } => failed,
        }
    }
}
