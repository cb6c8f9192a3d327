use baton_inbox::{Error, Problem, State};

use super::{CliError, Kind};
use crate::language::t;

/// What to do about a message that was not accepted.
pub fn advice(problem: &Problem) -> String {
    match problem {
        Problem::Unlisted => t!("hint-held"),
        Problem::Gone | Problem::Unverifiable => t!("hint-ask-for-bundle"),
        Problem::NoToken => t!("hint-token"),
        Problem::NewerFormat => t!("hint-upgrade"),
        Problem::Unsigned { .. } => t!("hint-unsigned"),
        Problem::Expired { .. } => t!("hint-expired"),
        Problem::NotForYou => t!("hint-not-for-you"),
        Problem::Unchecked
        | Problem::Outage { .. }
        | Problem::Unfetched { .. }
        | Problem::Unopened { .. } => {
            t!("hint-check-again")
        }
        Problem::BadName
        | Problem::BadContent
        | Problem::UnknownCommit
        | Problem::Forged { .. }
        | Problem::Restored
        | Problem::Postdated
        | Problem::TooLarge
        | Problem::Damaged { .. } => t!("hint-drop"),
    }
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Bundle(error) => error.into(),
            Error::Code(error) => error.into(),
            Error::Identity(error) => error.into(),
            Error::State(error) => error.into(),
            Error::BadLogin { .. } | Error::BadName { .. } | Error::LinkToHost => {
                Self { kind: Kind::Usage, ..failed }
            }
            Error::BadLink { .. } => Self { kind: Kind::Usage, ..failed }.hint(t!("hint-link")),
            Error::NoToken | Error::Denied { .. } => failed.hint(t!("hint-token")),
            Error::Unavailable { .. } => failed.hint(t!("hint-try-later")),
            Error::NoUser { .. } => Self { kind: Kind::NotFound, ..failed },
            Error::NoOwnInbox => Self { kind: Kind::NotFound, ..failed }.hint(t!("hint-init")),
            Error::NoInbox { .. } => Self { kind: Kind::NotFound, ..failed }.hint(t!("hint-invitation")),
            Error::NoAccess { .. } => failed.hint(t!("hint-invitation")),
            Error::Git { .. } => failed.hint(t!("hint-git-access")),
            Error::NoKeys { login } => {
                Self { kind: Kind::NotFound, ..failed }.hint(t!("hint-get-card", login = login))
            }
            Error::UnprovenCard { login, .. } => {
                Self { kind: Kind::Rejected, ..failed }.hint(t!("hint-get-card", login = login))
            }
            Error::AnothersCard { .. } => failed.hint(t!("hint-anothers-card")),
            Error::NewerCard { .. } => failed.hint(t!("hint-upgrade-file")),
            Error::KeyChanged { name, login, .. } => {
                let source = login.map_or("CARD".to_owned(), |login| format!("gh:{login}"));
                Self { kind: Kind::Rejected, ..failed }.hint(t!(
                    "hint-key-changed",
                    name = name,
                    source = source
                ))
            }
            Error::Forwarding => failed.hint(t!("hint-forwarding")),
            Error::PackedForAnother { .. } => {
                Self { kind: Kind::Rejected, ..failed }.hint(t!("hint-send-the-session"))
            }
            Error::TooLarge => failed.hint(t!("hint-too-large")),
            Error::CannotSign { .. } => failed.hint(t!("hint-signing")),
            Error::Refused(_) => Self { kind: Kind::Rejected, ..failed },
            Error::NoItem { .. } => Self { kind: Kind::NotFound, ..failed }.hint(t!("hint-inbox-list")),
            Error::AmbiguousItem { .. } => {
                Self { kind: Kind::Ambiguous, ..failed }.hint(t!("hint-longer-id"))
            }
            Error::NotReady { state, problem, .. } => {
                let kind = if state == State::Waiting { Kind::Failed } else { Kind::Rejected };
                Self { kind, ..failed }.hint(advice(&problem))
            }
            Error::BadSetting { .. }
            | Error::OldSyntax { .. }
            | Error::OldValue { .. }
            | Error::NeedsGitHub { .. } => failed,
        }
    }
}
