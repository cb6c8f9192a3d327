//! Which process has each thread loaded. The locks are looked up and never tried: holding one for
//! an instant could keep Codex from resuming that thread.

use std::fs;
use std::path::Path;

use baton_os::process::{LockTable, Process};

/// Empty where the system does not list its locks.
pub(super) fn holders(root: &Path) -> Vec<(String, Process)> {
    let files: Vec<_> =
        fs::read_dir(root.join("thread-writer-locks")).into_iter().flatten().flatten().collect();
    if files.is_empty() {
        return Vec::new();
    }
    let table = LockTable::read();
    let holder = |file: &fs::DirEntry| {
        let id = file.file_name().to_str()?.strip_suffix(".lock")?.to_owned();
        Some((id, table.holder(&file.path())?))
    };
    files.iter().filter_map(holder).collect()
}
