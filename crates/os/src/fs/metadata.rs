//! What identifies a file, and what shows that it has changed.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};

/// What tells one state of a file from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stat {
    pub len: u64,
    pub inode: u64,
    /// In nanoseconds. The second catches a tool that rewrites a file and puts the first back.
    modified: i64,
    changed: i64,
}

impl Stat {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            len: metadata.len(),
            inode: metadata.ino(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    #[inline]
    pub(super) fn of_raw(stat: &rustix::fs::Stat) -> Self {
        Self {
            len: stat.st_size as u64,
            inode: stat.st_ino as u64,
            modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }

    pub fn modified(&self) -> Timestamp {
        Timestamp::from_nanosecond(self.modified.into()).unwrap_or_default()
    }

    /// Never true on a file system whose times are too coarse to say.
    pub fn is_older_than(&self, age: Duration) -> bool {
        let is_precise = self.changed % 10_000_000 != 0;
        is_precise
            && Timestamp::now().as_nanosecond() - i128::from(self.changed) > age.as_nanos().cast_signed()
    }
}

#[inline]
fn nanoseconds(seconds: i64, part: i64) -> i64 {
    seconds.saturating_mul(1_000_000_000).saturating_add(part)
}

/// Whether `path` still leads to the open `file`.
pub fn is_same_file(file: &File, path: &Path) -> bool {
    file.metadata().and_then(|open| Ok(FileId::of(&open) == FileId::of(&path.metadata()?))).unwrap_or(false)
}

/// Whether this user may write to `path`.
pub fn is_writable(path: &Path) -> bool {
    access(path, Access::WRITE_OK).is_ok()
}

/// The time of the last modification, as seconds since 1970 and the nanoseconds after them.
pub fn modified_parts(metadata: &Metadata) -> (i64, i64) {
    (metadata.mtime(), metadata.mtime_nsec())
}

/// Identifies a file under any of its names.
#[derive(PartialEq, Eq)]
pub(crate) struct FileId {
    device: u64,
    pub inode: u64,
}

impl FileId {
    pub fn of(metadata: &Metadata) -> Self {
        Self { device: metadata.dev(), inode: metadata.ino() }
    }
}
