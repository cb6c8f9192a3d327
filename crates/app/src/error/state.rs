use baton_state::{Error, Origin, Settings};

use super::{AppError, ErrorCode};
use crate::message;

impl From<Error> for AppError {
    fn from(error: Error) -> Self {
        let is_typed = matches!(
            error,
            Error::UnknownSetting { origin: Origin::Flag(_), .. }
                | Error::BadSetting { origin: Origin::Flag(_), .. }
        );
        let failed = Self::of(if is_typed { ErrorCode::Usage } else { ErrorCode::Failed }, &error);
        match error {
            Error::UnknownSetting { key, .. } => failed.hint(match misplaced(&key).filter(|_| !is_typed) {
                Some((above, own)) => {
                    format!("a line below [{above}] is in that table; put it below [{own}]")
                }
                None if let Some(keys) = agent_keys_beside(&key) => format!("there are {keys}"),
                None => format!("the settings are {}", Settings::keys().collect::<Vec<_>>().join(", ")),
            }),
            Error::NewerFormat { .. } => failed.hint(message!("hint-upgrade-file")),
            Error::Database { .. } => failed.hint(message!("hint-database")),
            Error::NoHome
            | Error::BadProxy { .. }
            | Error::File(_)
            | Error::ConfigSyntax { .. }
            | Error::BadSetting { .. } => failed,
        }
    }
}

impl From<baton_os::FileError> for AppError {
    fn from(error: baton_os::FileError) -> Self {
        Self::of(ErrorCode::Failed, &error)
    }
}

/// For a dotted key that was written below another table's heading: that table, and its own.
fn misplaced(key: &str) -> Option<(&str, &str)> {
    let is_table = |name: &str| Settings::keys().any(|known| known.split('.').next() == Some(name));
    key.split_once('.').filter(|(above, own)| is_table(above) && is_table(own))
}

/// The keys of the same table, if that has one for each agent.
fn agent_keys_beside(key: &str) -> Option<String> {
    let mut keys = crate::setup::agent_keys();
    keys.retain(|known| known.split('.').next() == key.split('.').next());
    (!keys.is_empty()).then(|| keys.join(", "))
}
