use std::io;
use std::path::PathBuf;

/// Why a file of additions was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{} is not valid JSON", path.display())]
    Syntax { path: PathBuf, source: serde_json::Error },
    /// `key` is a path such as `decisions[0].reason`.
    #[error("in {}, `{key}` {problem}", path.display())]
    Invalid { path: PathBuf, key: String, problem: String },
}
