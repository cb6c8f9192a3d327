use baton_state::{Error, Origin, Settings};

use super::{CliError, Kind};
use crate::language::t;

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::UnknownSetting { .. } => {
                failed.hint(format!("the settings are {}", Settings::keys().collect::<Vec<_>>().join(", ")))
            }
            Error::BadSetting { origin: Origin::Flag(_), .. } => Self { kind: Kind::Usage, ..failed },
            Error::NewerFormat { .. } => failed.hint(t!("hint-upgrade-file")),
            Error::NoHome
            | Error::Io { .. }
            | Error::ConfigSyntax { .. }
            | Error::BadSetting { .. }
            | Error::Database { .. } => failed,
        }
    }
}
