//! Which process holds a file's lock. The lock is looked up and never tried, because holding it for an
//! instant could make its real user fail.

use std::fs;
use std::path::Path;

use super::files::id_at;
use crate::fs::FileId;
use crate::process::Process;

/// The file locks that were held at one moment, each as a process id and an inode.
#[derive(Debug)]
pub struct LockTable(Vec<(u32, u64)>);

impl LockTable {
    /// Empty where the system has no `/proc`.
    pub fn read() -> Self {
        let table = fs::read_to_string("/proc/locks").unwrap_or_default();
        Self(table.lines().filter_map(pid_and_inode).collect())
    }

    pub fn holder(&self, path: &Path) -> Option<Process> {
        let lock = id_at(path).ok()?;
        let (pid, _) = self.0.iter().find(|(pid, inode)| *inode == lock.inode && has_open(*pid, &lock))?;
        Process::find(*pid)
    }
}

/// From `1: FLOCK ADVISORY WRITE 512 08:01:9001 0 EOF`. A process that waits has a `->` before that.
fn pid_and_inode(line: &str) -> Option<(u32, u64)> {
    let mut fields = line.split_whitespace().skip(4);
    Some((fields.next()?.parse().ok()?, fields.next()?.rsplit(':').next()?.parse().ok()?))
}

/// The table's device numbers are not those of `stat` on every file system.
fn has_open(pid: u32, lock: &FileId) -> bool {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let mut files = descriptors.filter_map(|descriptor| id_at(&descriptor.path()).ok());
    files.any(|file| file == *lock)
}
