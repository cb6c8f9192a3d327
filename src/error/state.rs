use baton_state::{Error, Origin, Settings};

use super::{CliError, Kind};
use crate::language::t;

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::UnknownSetting { key, .. } => failed.hint(match misplaced(&key) {
                Some((above, own)) => {
                    format!("a line below [{above}] is in that table; put it below [{own}]")
                }
                None => format!("the settings are {}", Settings::keys().collect::<Vec<_>>().join(", ")),
            }),
            Error::BadSetting { origin: Origin::Flag(_), .. } => Self { kind: Kind::Usage, ..failed },
            Error::NewerFormat { .. } => failed.hint(t!("hint-upgrade-file")),
            Error::Database { .. } => failed.hint(t!("hint-database")),
            Error::NoHome | Error::Io { .. } | Error::ConfigSyntax { .. } | Error::BadSetting { .. } => {
                failed
            }
        }
    }
}

/// For a dotted key that was written below another table's heading: that table, and its own.
fn misplaced(key: &str) -> Option<(&str, &str)> {
    let is_table = |name: &str| Settings::keys().any(|known| known.split('.').next() == Some(name));
    key.split_once('.').filter(|(above, own)| is_table(above) && is_table(own))
}
