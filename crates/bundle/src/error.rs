use std::path::PathBuf;

use super::BundleDefect;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is refused: {refusal}", path.display())]
    Refused { path: PathBuf, refusal: BundleRefusal },
    #[error("{path} holds no conversation")]
    Empty { path: String },
    #[error("{part} would be larger than the {} MiB that a bundle allows", most >> 20)]
    TooLarge { part: String, most: u64 },
    #[error("{files} files are changed or untracked, and a bundle's list of them can have at most {} MiB", most >> 20)]
    TooManyFiles { files: usize, most: u64 },
    #[error("{} exists and is not known to be a bundle", path.display())]
    InTheWay { path: PathBuf },
    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
    #[error(transparent)]
    Code(#[from] baton_git::Error),
    #[error(transparent)]
    Identity(#[from] baton_identity::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

/// Why nothing of a file can be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BundleRefusal {
    #[error("it was damaged or tampered with: {0}")]
    Tampered(BundleDefect),
    /// It is something that baton never writes, whoever signed it.
    #[error("it is not a valid bundle: {0}")]
    Invalid(BundleDefect),
    #[error("it has the newer format {0}, and this baton knows formats up to {known}", known = super::manifest::FORMAT)]
    Newer(u64),
    #[error("it is not addressed to you: it is encrypted to someone else's key")]
    NotForYou,
}

impl Error {
    /// For `map_err`: says what was being done to which file.
    pub(super) fn io(verb: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        move |source| baton_os::FileError::at(verb, path)(source).into()
    }
}
