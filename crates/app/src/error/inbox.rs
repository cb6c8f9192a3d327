use baton_inbox::{Error, ItemState, Problem};

use super::{AppError, ErrorCode};
use crate::{Message, message};

/// What to do about a message that was not accepted.
pub fn advice(problem: &Problem) -> Message {
    match problem {
        Problem::Unlisted => message!("hint-held"),
        Problem::Gone | Problem::Unverifiable => message!("hint-ask-for-bundle"),
        Problem::NoToken => message!("hint-token"),
        Problem::NewerFormat => message!("hint-upgrade"),
        Problem::Unsigned { .. } => message!("hint-unsigned"),
        Problem::Expired { .. } => message!("hint-expired"),
        Problem::NotForYou => message!("hint-not-for-you"),
        Problem::Unchecked
        | Problem::Outage { .. }
        | Problem::Unfetched { .. }
        | Problem::Unopened { .. } => {
            message!("hint-check-again")
        }
        Problem::BadName
        | Problem::BadContent
        | Problem::UnknownCommit
        | Problem::Forged { .. }
        | Problem::Restored
        | Problem::Postdated
        | Problem::TooLarge
        | Problem::Damaged { .. } => message!("hint-drop"),
    }
}

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::Bundle(error) => error.into(),
            Error::Code(error) => error.into(),
            Error::Identity(error) => error.into(),
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::BadLogin { .. } | Error::BadName { .. } | Error::LinkToHost => {
                Self { code: ErrorCode::Usage, ..failed }
            }
            Error::BadLink { .. } => Self { code: ErrorCode::Usage, ..failed }.hint(message!("hint-link")),
            Error::NoToken | Error::Denied { .. } => failed.hint(message!("hint-token")),
            Error::Unavailable { .. } => failed.hint(message!("hint-try-later")),
            Error::NoUser { .. } => Self { code: ErrorCode::NotFound, ..failed },
            Error::NoOwnInbox => Self { code: ErrorCode::NotFound, ..failed }.hint(message!("hint-init")),
            Error::NoInbox { .. } => {
                Self { code: ErrorCode::NotFound, ..failed }.hint(message!("hint-invitation"))
            }
            Error::NoAccess { .. } => failed.hint(message!("hint-invitation")),
            Error::Git { repository, .. } if std::path::Path::new(&repository).is_absolute() => {
                failed.hint(message!("hint-folder"))
            }
            Error::Git { .. } => failed.hint(message!("hint-git-access")),
            Error::NoKeys { login } => {
                Self { code: ErrorCode::NotFound, ..failed }.hint(message!("hint-get-card", login = login))
            }
            Error::UnprovenCard { login, .. } => {
                Self { code: ErrorCode::Rejected, ..failed }.hint(message!("hint-get-card", login = login))
            }
            Error::AnothersCard { .. } => failed.hint(message!("hint-anothers-card")),
            Error::NewerCard { .. } => failed.hint(message!("hint-upgrade-file")),
            Error::KeyChanged { name, login, .. } => {
                let source = login.map_or("CARD".to_owned(), |login| format!("gh:{login}"));
                Self { code: ErrorCode::Rejected, ..failed }.hint(message!(
                    "hint-key-changed",
                    name = name,
                    source = source
                ))
            }
            Error::Forwarding => failed.hint(message!("hint-forwarding")),
            Error::PackedForAnother { .. } => {
                Self { code: ErrorCode::Rejected, ..failed }.hint(message!("hint-send-the-session"))
            }
            Error::TooLarge => failed.hint(message!("hint-too-large")),
            Error::CannotSign { .. } => failed.hint(message!("hint-signing")),
            Error::Refused(_) => Self { code: ErrorCode::Rejected, ..failed },
            Error::NoItem { .. } => {
                Self { code: ErrorCode::NotFound, ..failed }.hint(message!("hint-inbox-list"))
            }
            Error::AmbiguousItem { .. } => {
                Self { code: ErrorCode::Ambiguous, ..failed }.hint(message!("hint-longer-id"))
            }
            Error::NotReady { state, problem, .. } => {
                let code = if state == ItemState::Waiting { ErrorCode::Failed } else { ErrorCode::Rejected };
                Self { code, ..failed }.hint(advice(&problem))
            }
            Error::BadSetting { .. }
            | Error::OldSyntax { .. }
            | Error::OldValue { .. }
            | Error::NeedsGitHub { .. } => failed,
        }
    }
}
