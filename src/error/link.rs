use baton_link::{Error, invitation};

use super::{CliError, Kind};

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::Live(error) => error.into(),
            Error::State(error) => error.into(),
            Error::NoSuchHost(_) => {
                Self { kind: Kind::NotFound, ..failed }.hint("`baton peers` shows the linked hosts")
            }
            Error::AmbiguousHost { candidates, .. } => {
                let lines: String =
                    candidates.iter().map(|host| format!("\n  {}  {}", host.id, host.name)).collect();
                Self::new(Kind::Ambiguous, failed.message + &lines).hint("give the id")
            }
            Error::DamagedKey { .. } => {
                failed.hint("restore it from a backup, or move it aside and link each host again")
            }
            Error::Code(invitation::Error::Newer(_)) => failed.hint("upgrade baton"),
            Error::Code(_) => {
                Self { kind: Kind::Usage, ..failed }.hint("copy the whole code, which starts with baton1_")
            }
            Error::Roster(_) => failed,
        }
    }
}
