//! Which process has each thread loaded. The locks are looked up and never tried: holding one for
//! an instant could keep Codex from resuming that thread.

use std::fs;
use std::path::Path;

use baton_os::process::{LockTable, Process};

const FOLDER: &str = "thread-writer-locks";

/// The thread that `path` is the lock of.
pub(super) fn thread_of(path: &Path) -> Option<&str> {
    path.file_name()
        .filter(|_| path.parent().is_some_and(|it| it.ends_with(FOLDER)))?
        .to_str()?
        .strip_suffix(".lock")
}

/// Empty where the system does not list its locks.
pub(super) fn holders(root: &Path) -> Vec<(String, Process)> {
    let files: Vec<_> = fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten().collect();
    if files.is_empty() {
        return Vec::new();
    }
    let table = LockTable::read();
    let holder = |file: &fs::DirEntry| {
        let path = file.path();
        Some((thread_of(&path)?.to_owned(), table.holder(&path)?))
    };
    files.iter().filter_map(holder).collect()
}
