use baton_link::{Error, invitation};

use super::{AppError, ErrorCode};

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let failed = Self::of(ErrorCode::Failed, &error);
        match error {
            Error::Live(error) => error.into(),
            Error::State(error) => error.into(),
            Error::File(error) => error.into(),
            Error::NoSuchHost(_) => {
                Self { code: ErrorCode::NotFound, ..failed }.hint("`baton peers` shows the linked hosts")
            }
            Error::AmbiguousHost { candidates, .. } => {
                let lines: String =
                    candidates.iter().map(|host| format!("\n  {}  {}", host.id, host.name)).collect();
                Self::new(ErrorCode::Ambiguous, failed.message.english() + &lines)
                    .hint("give the id of the host that you mean")
            }
            Error::DamagedKey { .. } => {
                failed.hint("restore it from a backup, or move it aside and link each host again")
            }
            Error::Code(invitation::Error::Newer(_)) => failed.hint("upgrade baton"),
            Error::Code(_) => Self { code: ErrorCode::Usage, ..failed }
                .hint("copy the whole code, which starts with baton1_"),
            Error::Roster(_) => failed,
        }
    }
}
