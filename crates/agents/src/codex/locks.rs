//! Which process has each thread loaded. The locks are looked up and never tried: holding one for
//! an instant could keep Codex from resuming that thread.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::live::Process;

/// Empty where the system has no `/proc`.
pub(super) fn holders(root: &Path) -> Vec<(String, Process)> {
    let files: Vec<_> =
        fs::read_dir(root.join("thread-writer-locks")).into_iter().flatten().flatten().collect();
    if files.is_empty() {
        return Vec::new();
    }
    let table = fs::read_to_string("/proc/locks").unwrap_or_default();
    let held: Vec<(u32, u64)> = table.lines().filter_map(pid_and_inode).collect();
    let holder = |file: &fs::DirEntry| {
        let id = file.file_name().to_str()?.strip_suffix(".lock")?.to_owned();
        let lock = file.metadata().ok()?;
        let (pid, _) = held.iter().find(|(pid, inode)| *inode == lock.ino() && has_open(*pid, &lock))?;
        Some((id, Process::find(*pid)?))
    };
    files.iter().filter_map(holder).collect()
}

/// From `1: FLOCK ADVISORY WRITE 512 08:01:9001 0 EOF`. A process that waits has a `->` before that.
fn pid_and_inode(line: &str) -> Option<(u32, u64)> {
    let mut fields = line.split_whitespace().skip(4);
    Some((fields.next()?.parse().ok()?, fields.next()?.rsplit(':').next()?.parse().ok()?))
}

/// The table's device numbers are not those of `stat` on every file system.
fn has_open(pid: u32, lock: &fs::Metadata) -> bool {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let mut files = descriptors.filter_map(|descriptor| fs::metadata(descriptor.path()).ok());
    files.any(|file| (file.dev(), file.ino()) == (lock.dev(), lock.ino()))
}
