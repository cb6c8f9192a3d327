use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path} holds no conversation")]
    Empty { path: String },
    #[error("{path} does not belong to an agent that baton can start, so it cannot be resumed where it is")]
    NoAgent { path: String },
    /// `is_recorded` if it is the session's own directory, rather than one that the user named.
    #[error("there is no directory at {}", path.display())]
    NoDirectory { path: PathBuf, is_recorded: bool },
    #[error("the path {} is not valid UTF-8, which the agents' formats need", path.display())]
    NotUtf8 { path: PathBuf },
    #[error("{agent} does not have the session that was written for it, {id}")]
    Vanished { agent: &'static str, id: String },
    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}
