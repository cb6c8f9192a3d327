//! What identifies a file, and what shows that it has changed.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::system::files;

/// What tells one state of a file from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stat {
    pub len: u64,
    /// The file's number on its disk.
    pub inode: u64,
    /// In nanoseconds. The second catches a tool that rewrites a file and puts the first back.
    pub(crate) modified: i64,
    pub(crate) changed: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Dir,
    /// A socket, a device or the like.
    Other,
}

/// Identifies a file under any of its names.
#[derive(PartialEq, Eq)]
pub(crate) struct FileId {
    pub device: u64,
    pub inode: u64,
}

impl Stat {
    pub fn of(file: &File) -> io::Result<Self> {
        files::stat_of(file)
    }

    /// It follows a link.
    pub fn at(path: &Path) -> io::Result<(FileKind, Self)> {
        files::stat_at(path)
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

/// Whether `path` still leads to the open `file`.
pub fn is_same_file(file: &File, path: &Path) -> bool {
    files::id_of(file).and_then(|open| Ok(open == files::id_at(path)?)).unwrap_or(false)
}

/// The time of the last modification, as seconds since 1970 and the nanoseconds after them.
pub fn modified_parts(metadata: &Metadata) -> (i64, i64) {
    let since =
        metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    (since.as_secs().cast_signed(), since.subsec_nanos().into())
}
