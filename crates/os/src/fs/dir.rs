//! Looking at many files in one folder, without resolving the folder's path for each.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, FileType, Mode, OFlags};

use super::metadata::Stat;

/// The cheapest way to open a folder whose files are to be looked at.
#[cfg(target_os = "linux")]
const ONLY_LOOK: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const ONLY_LOOK: OFlags = OFlags::RDONLY;

/// An open folder.
#[derive(Debug)]
pub struct Dir(OwnedFd);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Dir,
    /// A socket, a device or the like.
    Other,
}

impl Dir {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, ONLY_LOOK | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?))
    }

    /// The state of the folder itself.
    pub fn stat(&self) -> io::Result<Stat> {
        Ok(Stat::of_raw(&rustix::fs::fstat(&self.0)?))
    }

    /// The kind and the state of the entry `name`. It follows a link.
    #[inline]
    pub fn stat_entry(&self, name: &str) -> io::Result<(FileKind, Stat)> {
        let raw = rustix::fs::statat(&self.0, name, AtFlags::empty())?;
        let kind = match FileType::from_raw_mode(raw.st_mode) {
            FileType::RegularFile => FileKind::File,
            FileType::Directory => FileKind::Dir,
            _ => FileKind::Other,
        };
        Ok((kind, Stat::of_raw(&raw)))
    }
}
