use std::path::PathBuf;

use baton_os::FileError;

use crate::BundleRefusal;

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
    File(#[from] FileError),
}
