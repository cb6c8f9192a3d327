use std::path::PathBuf;

use baton_session::Session;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{name:?} is neither a file nor a commit here")]
    NoFileOrCommit { name: String },
    #[error("cannot trace the lines of {}: {reason}", path.display())]
    NotTraceable { path: PathBuf, reason: String },
    #[error(transparent)]
    Git(#[from] baton_git::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
    /// The warnings say what could not be searched.
    #[error("no session matches {reference:?}")]
    NotFound { reference: String, warnings: Vec<String> },
    #[error("there is no file {}", path.display())]
    NoSuchFile { path: PathBuf },
    #[error("no session was started in {}", dir.display())]
    NoneHere { dir: PathBuf },
    #[error("{reference:?} matches {} sessions", candidates.len())]
    Ambiguous { reference: String, candidates: Vec<Session> },
    #[error("the query is not a valid regular expression")]
    Regex(#[source] regex::Error),
    #[error("cannot use the index in {}", path.display())]
    Index { path: PathBuf, source: crate::IndexFault },
    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
}
