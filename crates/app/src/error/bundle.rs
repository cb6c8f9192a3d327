use std::path::Path;

use baton_bundle::{BundleRefusal, Error, TrustStatus, Verdict};

use super::{AppError, ErrorCode};
use crate::{Message, language, message, translation};

/// `None` if the bundle is intact and trusted.
pub fn rejection(path: &Path, verdict: &Verdict) -> Option<AppError> {
    let hint = match verdict.status {
        TrustStatus::Trusted => return None,
        TrustStatus::UnknownSigner => message!("hint-unknown-signer"),
        TrustStatus::NotAddressedToYou => message!("hint-give-card"),
        TrustStatus::Tampered | TrustStatus::Invalid => message!("hint-ask-again"),
        TrustStatus::NewerFormat => message!("hint-upgrade"),
    };
    let reason = language::reason(verdict).unwrap_or_default();
    let english = format!("{} is refused: {}", path.display(), reason.english());
    let message = Message::with_translation(
        english,
        translation!("is-refused", path = path.display(), reason = reason),
    );
    Some(AppError::new(ErrorCode::Rejected, message).hint(hint))
}

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::Agents(error) => error.into(),
            Error::Identity(error) => error.into(),
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::Code(error) => Self::from(error).hint(message!("hint-no-code")),
            Error::Refused { refusal, .. } => {
                Self { code: ErrorCode::Rejected, ..failed }.hint(match refusal {
                    BundleRefusal::Tampered(_) | BundleRefusal::Invalid(_) => message!("hint-ask-again"),
                    BundleRefusal::Newer(_) => message!("hint-upgrade"),
                    BundleRefusal::NotForYou => message!("hint-give-card"),
                })
            }
            Error::InTheWay { .. } => failed.hint(message!("hint-other-name")),
            Error::TooManyFiles { .. } => failed.hint(message!("hint-too-many-files")),
            Error::Empty { .. } | Error::TooLarge { .. } => failed,
        }
    }
}

impl From<baton_git::Error> for AppError {
    fn from(error: baton_git::Error) -> Self {
        use baton_git::Error;
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::Refused { .. } => Self { code: ErrorCode::Rejected, ..failed },
            Error::ChangedOnBoth { .. } => {
                failed.hint("nothing was changed; commit your changes here, and run this command again").hint(
                    "the work then arrives on a branch of its own, where you can commit it and merge yours",
                )
            }
            Error::LocalChanges { .. } => failed
                .hint("nothing was changed; --worktree leaves this checkout alone")
                .hint("or commit your changes, or set them aside with `git stash -u`"),
            Error::InTheWay { .. } => failed
                .hint("nothing was changed; --worktree leaves this checkout alone")
                .hint("or set those files aside with `git stash -u`, and move any that git ignores"),
            Error::Busy { .. } | Error::Unrelated => {
                failed.hint("nothing was changed; --worktree leaves this checkout alone")
            }
            Error::NotARepository { .. } => {
                failed.hint("run this in your clone of the project, or name that with --cwd")
            }
            Error::MissingBase { .. } => failed.hint("run `git fetch`, and then this command again"),
            Error::WorktreeExists { .. } => failed.hint("name another place with --worktree DIR"),
            Error::OldGit { .. } => failed.hint("upgrade git; only the code needs it, not the session"),
            Error::BadNames { .. } | Error::SameNames { .. } => failed.hint(
                "nothing was changed; ask the sender to rename them, or resume the session without its code",
            ),
            Error::NotFetched { .. } => {
                failed.hint("nothing was changed; try again when its remote can be reached")
            }
            Error::NoGit | Error::Git { .. } | Error::NotRestored { .. } => failed,
        }
    }
}
