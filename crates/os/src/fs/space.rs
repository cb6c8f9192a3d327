//! Free space on a disk.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::StatVfs;

/// How much this user can still write to the disk that holds `path`.
pub fn free_bytes(path: &Path) -> io::Result<u64> {
    Ok(available(&rustix::fs::statvfs(path)?))
}

/// Like [`free_bytes`], for an open file.
pub fn free_bytes_of(file: &File) -> io::Result<u64> {
    Ok(available(&rustix::fs::fstatvfs(file)?))
}

/// The system's own error for a full disk.
pub fn disk_full_error() -> io::Error {
    rustix::io::Errno::NOSPC.into()
}

fn available(disk: &StatVfs) -> u64 {
    disk.f_bavail.saturating_mul(disk.f_frsize)
}
