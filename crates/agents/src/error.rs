use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot read the database {}", path.display())]
    Database { path: PathBuf, source: rusqlite::Error },
    #[error("{} is in an unknown format, or is damaged throughout", path.display())]
    UnknownFormat { path: PathBuf },
    #[error("{} changed while it was being read", path.display())]
    Changed { path: PathBuf },
    #[error("{label} is not installed: there is no `{program}` on PATH")]
    NotInstalled { label: &'static str, program: &'static str, install_command: &'static str },
    #[error("baton can read the sessions of {label}, but cannot {action}")]
    Unsupported { label: &'static str, action: &'static str },
    #[error("`{command}` failed: {reason}")]
    Command { command: String, reason: String },
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

impl Error {
    pub(crate) fn read(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read { path: path.into(), source }
    }

    pub(crate) fn too_large(path: impl Into<PathBuf>, what: &str, limit: u64) -> Self {
        Self::read(path)(io::Error::other(format!("{what} can have at most {} MiB", limit >> 20)))
    }

    /// Whether reading the same bytes again would fail in the same way.
    pub fn is_lasting(&self) -> bool {
        match self {
            Self::Read { source, .. } => source.raw_os_error().is_none(),
            other => matches!(other, Self::UnknownFormat { .. }),
        }
    }

    /// The message with its cause, for a warning.
    pub fn describe(&self) -> String {
        baton_state::describe(self)
    }
}
