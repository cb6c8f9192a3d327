use std::io;
use std::path::PathBuf;

use crate::fs::native;

/// A failed operation on a file, with what was being done and to which path.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {}", path.display())]
pub struct FileError {
    pub verb: &'static str,
    pub path: PathBuf,
    pub source: io::Error,
}

impl FileError {
    /// For `map_err`: says what was being done to which file.
    pub fn at(verb: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self {
            verb,
            path: native(&path.into()).into_owned(),
            source: without_temporary_name(source),
        }
    }
}

/// The `tempfile` crate adds the name of a file that the user has never heard of.
fn without_temporary_name(error: io::Error) -> io::Error {
    let said = error.get_ref().map(ToString::to_string).unwrap_or_default();
    said.split_once(" at path \"").map(|(cause, _)| io::Error::new(error.kind(), cause)).unwrap_or(error)
}
