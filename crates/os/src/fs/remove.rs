//! Removing files and folders, of which git makes some read-only. Some file systems on Windows refuse to remove those.

use std::fs;
use std::io;
use std::path::Path;

use crate::platform::IS_WINDOWS;

/// Removes a folder with all that it holds, and follows no link.
pub fn remove_tree(dir: &Path) -> io::Result<()> {
    match fs::remove_dir_all(dir) {
        Err(error) if IS_WINDOWS && error.kind() == io::ErrorKind::PermissionDenied => {
            make_writable(dir).and_then(|()| fs::remove_dir_all(dir))
        }
        removed => removed,
    }
}

/// Removes a file, or a link itself.
pub fn remove_file(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if IS_WINDOWS && error.kind() == io::ErrorKind::PermissionDenied => {
            make_writable(path).and_then(|()| fs::remove_file(path))
        }
        removed => removed,
    }
}

/// Windows cannot remove a database that another process has open, so there it waits for up to `limit`.
pub fn remove_once_closed(path: &Path, limit: std::time::Duration) -> io::Result<()> {
    super::atomic::retry_while_in_use(limit, || fs::remove_file(path))
}

fn make_writable(path: &Path) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    if found.is_dir() {
        path.read_dir()?.try_for_each(|entry| make_writable(&entry?.path()))?;
    } else if found.is_file() {
        let mut permissions = found.permissions();
        #[allow(clippy::permissions_set_readonly_false, reason = "on Windows it gives nobody access")]
        permissions.set_readonly(false);
        fs::set_permissions(path, permissions)?;
    }
    Ok(())
}
