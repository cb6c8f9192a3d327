//! What the shelf and the copies of repositories both do with their files.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use super::Error;

/// Waits for it. It is held until the file is dropped.
pub(super) fn lock(path: &Path) -> Result<File, Error> {
    let file = baton_os::fs::open_private(path)?;
    file.lock().map_err(Error::io("lock", path))?;
    Ok(file)
}

pub(super) fn remove_if_present(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io("remove", path)(error)),
        _ => Ok(()),
    }
}
