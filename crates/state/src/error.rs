use std::path::PathBuf;

use baton_os::FileError;

use crate::Origin;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not set to an absolute path", baton_os::platform::HOME_VARIABLE)]
    NoHome,
    #[error("{variable} is not the address of an HTTP or SOCKS proxy, such as http://proxy:3128")]
    BadProxy { variable: &'static str },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is not valid TOML: {reason}", path.display())]
    ConfigSyntax { path: PathBuf, reason: String },
    #[error("unknown setting {key} in {origin}")]
    UnknownSetting { key: String, origin: Origin },
    #[error("{key} is {value} in {origin}, but must be {expected}")]
    BadSetting { key: String, value: String, origin: Origin, expected: String },
    #[error("cannot use the database {}", path.display())]
    Database { path: PathBuf, source: rusqlite::Error },
    #[error("{} has format {found}, and this baton knows formats up to {known}", path.display())]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
}

/// An error's message, followed by the message of each of its causes.
pub fn describe(error: &dyn std::error::Error) -> String {
    let chain = std::iter::once(error.to_string()).chain(causes(error).map(ToString::to_string));
    chain.collect::<Vec<_>>().join(": ")
}

/// Its causes, without SQLite's own, which only says the same again with a number.
pub fn causes(
    error: &(impl std::error::Error + ?Sized),
) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    let chain = std::iter::successors(error.source(), |cause| cause.source());
    chain.take_while(|cause| !cause.is::<rusqlite::ffi::Error>())
}
