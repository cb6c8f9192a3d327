use baton_identity::{CardError, Error};

use super::{AppError, ErrorCode};
use crate::message;

impl From<CardError> for AppError {
    fn from(error: CardError) -> Self {
        Self::of(ErrorCode::Usage, &error).hint(match error {
            CardError::Unknown => message!("hint-card-unknown"),
            CardError::Private => message!("hint-card-private"),
            CardError::Damaged => message!("hint-card-damaged"),
            CardError::Several => message!("hint-card-several"),
            CardError::Unsupported => message!("hint-card-unsupported"),
        })
    }
}

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::Card(error) => error.into(),
            Error::BadName { .. } | Error::EmptyPassphrase => Self { code: ErrorCode::Usage, ..failed },
            Error::BadKey { .. } => failed.hint(message!("hint-bad-key")),
            Error::KeyLocked { .. } => failed.hint(message!("hint-key-locked")),
            Error::SshAgent { .. } => failed.hint(message!("hint-ssh-agent")),
            Error::NameTaken { .. } => failed.hint(message!("hint-name-taken")),
            Error::KeyTaken { .. } => failed.hint(message!("hint-key-taken")),
            Error::NoContact { .. } => Self { code: ErrorCode::NotFound, ..failed }
                .hint(message!("hint-contacts"))
                .hint(message!("hint-add-contact")),
            Error::BadContact { name } => failed.hint(message!("hint-bad-contact", name = name)),
            Error::CannotReceive { .. } => failed.hint(message!("hint-cannot-receive")),
            Error::NotForYou => failed.hint(message!("hint-send-card")),
            Error::NeedsPassphrase => failed.hint(message!("hint-needs-passphrase")),
            Error::TooCostly { .. } => failed.hint(message!("hint-too-costly")),
            Error::BadSignature | Error::Damaged => {
                Self { code: ErrorCode::Rejected, ..failed }.hint(message!("hint-resend"))
            }
            Error::Generate { .. }
            | Error::WrongKeyPassphrase { .. }
            | Error::Seal(_)
            | Error::Read(_)
            | Error::WrongPassphrase => failed,
        }
    }
}
