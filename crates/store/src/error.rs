use std::path::{Path, PathBuf};

use baton_os::FileError;
use serde_json::Value;

use crate::jobs::Decision;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A config, a policy or a registry.
    #[error("cannot use {}: {reason}", path.display())]
    BadFile { path: PathBuf, reason: String },
    #[error("{name:?} has no ASCII letter or digit to make a folder's name of")]
    BadName { name: String },
    #[error("{} is a link or a special file, which could lead out of the store", path.display())]
    NotPlain { path: PathBuf },
    #[error("the project asks for store entries to be written to {}, where git may commit them", root.display())]
    NotAgreed { root: PathBuf },
    #[error("the store {} is outside the project {} that names it, so it is only read", root.display(), project.display())]
    OutsideProject { root: PathBuf, project: PathBuf },
    #[error("{} is over {most} MiB", path.display())]
    TooLarge { path: PathBuf, most: u64 },
    #[error("another baton has held {} for too long", path.display())]
    Locked { path: PathBuf },
    #[error("{} was edited while baton was writing it", path.display())]
    Edited { path: PathBuf },

    #[error("no store entry in {} matches {prefix:?}", root.display())]
    NoMatch { prefix: String, root: PathBuf },
    #[error("{prefix:?} matches {} store entries: {}", candidates.len(), candidates.join(", "))]
    Ambiguous { prefix: String, candidates: Vec<String> },
    #[error("there is already a store entry {place}")]
    Taken { place: String },
    #[error("{place} does not verify: {reasons}")]
    Damaged { place: String, reasons: String },
    #[error("{place} cannot be merged with itself")]
    SameHandoff { place: String },
    #[error("{} is not another store", path.display())]
    NotAStore { path: PathBuf },

    #[error("there is no file or session {name:?}")]
    NoSource { name: String },
    #[error("{} holds no turns", path.display())]
    NoTurns { path: PathBuf },
    #[error("{} has lines that are not JSON: {details}", path.display())]
    BadLines { path: PathBuf, details: String },

    #[error("{}: {}", .0.verdict.name(), .0.reason)]
    Refused(Box<Decision>),
    #[error("{place} names no command to verify it with")]
    NoSteps { place: String },
    #[error("{place} has no checkpoint")]
    NoCheckpoint { place: String },
    #[error("the seal of {} is broken: {reason}", path.display())]
    BrokenSeal { path: PathBuf, reason: &'static str },
    #[error("{place} has changed since its checkpoint was written")]
    StaleCheckpoint { place: String },
    #[error("there is no capability-registry.json here, in the store or beside config.toml")]
    NoRegistry,
    #[error("there is no capability {id:?}")]
    NoCapability { id: String },

    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
    #[error(transparent)]
    Handoff(#[from] baton_handoff::Error),
    #[error(transparent)]
    History(#[from] baton_history::Error),
    #[error(transparent)]
    Identity(#[from] baton_identity::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Error {
    /// Fails if a file's `format` is newer than `known`.
    pub(crate) fn unless_known(format: Option<&Value>, known: u32, path: &Path) -> Result<(), Self> {
        match format.and_then(Value::as_u64).map(|found| u32::try_from(found).unwrap_or(u32::MAX)) {
            Some(found) if found > known => {
                Err(baton_state::Error::NewerFormat { path: path.to_owned(), found, known }.into())
            }
            _ => Ok(()),
        }
    }
}
