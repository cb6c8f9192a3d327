use baton_identity::{CardError, Error};

use super::{CliError, Kind};
use crate::language::t;

impl From<CardError> for CliError {
    fn from(error: CardError) -> Self {
        Self::of(Kind::Usage, &error).hint(match error {
            CardError::Unknown => t!("hint-card-unknown"),
            CardError::Private => t!("hint-card-private"),
            CardError::Damaged => t!("hint-card-damaged"),
            CardError::Several => t!("hint-card-several"),
            CardError::Unsupported => t!("hint-card-unsupported"),
        })
    }
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::Card(error) => error.into(),
            Error::BadName { .. } | Error::EmptyPassphrase => Self { kind: Kind::Usage, ..failed },
            Error::BadKey { .. } => failed.hint(t!("hint-bad-key")),
            Error::KeyLocked { .. } => failed.hint(t!("hint-key-locked")),
            Error::SshAgent { .. } => failed.hint(t!("hint-ssh-agent")),
            Error::NameTaken { .. } => failed.hint(t!("hint-name-taken")),
            Error::KeyTaken { .. } => failed.hint(t!("hint-key-taken")),
            Error::NoContact { .. } => {
                Self { kind: Kind::NotFound, ..failed }.hint(t!("hint-contacts")).hint(t!("hint-add-contact"))
            }
            Error::BadContact { name } => failed.hint(t!("hint-bad-contact", name = name)),
            Error::CannotReceive { .. } => failed.hint(t!("hint-cannot-receive")),
            Error::NotForYou => failed.hint(t!("hint-send-card")),
            Error::NeedsPassphrase => failed.hint(t!("hint-needs-passphrase")),
            Error::TooCostly { .. } => failed.hint(t!("hint-too-costly")),
            Error::BadSignature | Error::Damaged => {
                Self { kind: Kind::Rejected, ..failed }.hint(t!("hint-resend"))
            }
            Error::Generate { .. }
            | Error::WrongKeyPassphrase { .. }
            | Error::Seal(_)
            | Error::Read(_)
            | Error::WrongPassphrase => failed,
        }
    }
}
