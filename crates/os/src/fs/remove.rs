//! Removing folders.

use std::fs;
use std::io;
use std::path::Path;

use crate::platform::IS_WINDOWS;

/// Removes a folder with all that it holds, and follows no link.
///
/// Git's objects are read-only, and some file systems on Windows refuse to remove such a file.
pub fn remove_tree(dir: &Path) -> io::Result<()> {
    match fs::remove_dir_all(dir) {
        Err(error) if IS_WINDOWS && error.kind() == io::ErrorKind::PermissionDenied => {
            make_writable(dir).and_then(|()| fs::remove_dir_all(dir))
        }
        removed => removed,
    }
}

fn make_writable(dir: &Path) -> io::Result<()> {
    for entry in dir.read_dir()? {
        let (path, found) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        if found.is_dir() {
            make_writable(&path)?;
        } else if found.is_file() {
            let mut permissions = found.permissions();
            #[allow(clippy::permissions_set_readonly_false, reason = "on Windows it gives nobody access")]
            permissions.set_readonly(false);
            fs::set_permissions(path, permissions)?;
        }
    }
    Ok(())
}
