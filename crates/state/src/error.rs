use std::path::PathBuf;

use baton_os::FileError;

use crate::Origin;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("HOME is not set to an absolute path")]
    NoHome,
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is not valid TOML: {reason}", path.display())]
    ConfigSyntax { path: PathBuf, reason: String },
    #[error("unknown setting {key} in {origin}")]
    UnknownSetting { key: String, origin: Origin },
    #[error("{key} is {value} in {origin}, but must be {expected}")]
    BadSetting { key: &'static str, value: String, origin: Origin, expected: String },
    #[error("cannot use the database {}", path.display())]
    Database { path: PathBuf, source: rusqlite::Error },
    #[error("{} has format {found}, and this baton knows formats up to {known}", path.display())]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
}

/// An error's message, followed by the message of each of its causes.
pub fn describe(error: &dyn std::error::Error) -> String {
    // The cause of SQLite's error only says the same again, with a number.
    let chain = std::iter::successors(Some(error), |error| {
        error.source().filter(|cause| !cause.is::<rusqlite::ffi::Error>())
    });
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
