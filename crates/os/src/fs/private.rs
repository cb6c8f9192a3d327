//! Creating files and folders that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use super::path::parent;
use crate::FileError;

/// Creates `dir` and any missing parents, for the owner alone.
pub fn create_private_dir(dir: &Path) -> Result<(), FileError> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(FileError::at("create", dir))
}

/// Opens `path` for appending, and creates it for the owner alone if it is missing.
///
/// Closing any descriptor of a file drops the process's POSIX locks on it, so this must not be
/// called on a database that is open.
pub fn open_private(path: &Path) -> Result<File, FileError> {
    create_private_dir(parent(path))?;
    private_options().create(true).append(true).open(path).map_err(FileError::at("write", path))
}

/// Like [`OpenOptions::new`], but a file that it creates is for the owner alone.
pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}
