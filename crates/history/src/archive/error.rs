use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the archive is damaged at {}: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("no archived session matches {reference:?}")]
    NotArchived { reference: String },
    #[error("{reference:?} matches {} archived sessions", candidates.len())]
    Ambiguous { reference: String, candidates: Vec<String> },
    #[error("{} is not in an agent's own folder", path.display())]
    NotInStore { path: PathBuf },
    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

impl Error {
    /// For `map_err`: says what was being done to which file.
    pub(super) fn io(verb: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| baton_os::FileError::at(verb, path)(source).into()
    }

    /// The message with its cause, for a warning.
    pub fn describe(&self) -> String {
        baton_state::describe(self)
    }
}
