use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{Access, AtFlags, CWD, FileType, Mode, OFlags, access, openat};
use rustix::io::Errno;

use crate::fs::{FileId, FileKind, Stat};
use crate::lock;

/// The cheapest way to open a folder whose files are to be looked at.
#[cfg(target_os = "linux")]
const ONLY_LOOK: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const ONLY_LOOK: OFlags = OFlags::RDONLY;

/// An open folder, for looking at many of its files without resolving its path for each.
#[derive(Debug)]
pub struct Dir(OwnedFd);

impl Dir {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, ONLY_LOOK | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?))
    }

    /// The state of the folder itself.
    pub fn stat(&self) -> io::Result<Stat> {
        Ok(convert(&rustix::fs::fstat(&self.0)?).1)
    }

    /// The kind and the state of the entry `name`. It follows a link.
    #[inline]
    pub fn stat_entry(&self, name: &str) -> io::Result<(FileKind, Stat)> {
        Ok(convert(&rustix::fs::statat(&self.0, name, AtFlags::empty())?))
    }
}

#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
#[inline]
fn convert(raw: &rustix::fs::Stat) -> (FileKind, Stat) {
    let nanoseconds = |seconds: i64, part: i64| seconds.saturating_mul(1_000_000_000).saturating_add(part);
    let kind = match FileType::from_raw_mode(raw.st_mode) {
        FileType::RegularFile => FileKind::File,
        FileType::Directory => FileKind::Dir,
        _ => FileKind::Other,
    };
    let stat = Stat {
        len: raw.st_size as u64,
        inode: raw.st_ino as u64,
        modified: nanoseconds(raw.st_mtime as i64, raw.st_mtime_nsec as i64),
        changed: nanoseconds(raw.st_ctime as i64, raw.st_ctime_nsec as i64),
    };
    (kind, stat)
}

pub fn stat_of(file: &File) -> io::Result<Stat> {
    Ok(convert(&rustix::fs::fstat(file)?).1)
}

pub fn stat_at(path: &Path) -> io::Result<(FileKind, Stat)> {
    Ok(convert(&rustix::fs::stat(path)?))
}

pub(crate) fn id_of(file: &File) -> io::Result<FileId> {
    file.metadata().map(|found| FileId { device: found.dev(), inode: found.ino() })
}

pub(crate) fn id_at(path: &Path) -> io::Result<FileId> {
    path.metadata().map(|found| FileId { device: found.dev(), inode: found.ino() })
}

/// For hashes, files and the input of other programs.
pub fn path_to_bytes(path: &Path) -> Cow<'_, [u8]> {
    Cow::Borrowed(path.as_os_str().as_bytes())
}

/// The reverse of [`path_to_bytes`], and the path in another program's output.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Reads from `offset`, and returns how many bytes it got. Do not rely on the file's cursor afterwards.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Sets the length of a file, even of one that is open for appending.
pub fn truncate(file: &File, len: u64) -> io::Result<()> {
    file.set_len(len)
}

/// It works on a read-only file and on a folder too.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(time)
}

pub fn open_folder(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn sync_dir(dir: &Path) -> io::Result<()> {
    File::open(dir)?.sync_all()
}

/// An open file is never in the way of a rename.
pub fn is_in_use(_error: &io::Error) -> bool {
    false
}

/// False if the lock is taken.
pub fn lock(file: &File, mode: lock::Mode, waits: bool) -> io::Result<bool> {
    let attempt = match (mode, waits) {
        (lock::Mode::Shared, true) => return file.lock_shared().map(|()| true),
        (lock::Mode::Exclusive, true) => return file.lock().map(|()| true),
        (lock::Mode::Shared, false) => file.try_lock_shared(),
        (lock::Mode::Exclusive, false) => file.try_lock(),
    };
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Makes [`is_held`] true for as long as `file` is open.
pub fn hold(file: &File) {
    drop(file.try_lock());
}

/// Where there are no locks, everything counts as held.
pub fn is_held(path: &Path) -> bool {
    !File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}

/// Whether this user may write to `path`.
pub fn is_writable(path: &Path) -> bool {
    access(path, Access::WRITE_OK).is_ok()
}

/// Creates `link`, which leads to `target`.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Opens `relative` under `root` for reading. `None` if `root` or any part of `relative` is a link.
///
/// Each part is opened from the one before it, so a link that is made meanwhile cannot lead out of
/// `root`. The caller must make sure that `relative` is not absolute and has no `..`.
pub fn open_without_links(root: &Path, relative: &Path) -> io::Result<Option<File>> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    let opened = openat(CWD, root, flags, Mode::empty()).and_then(|root| {
        relative.iter().try_fold(root, |folder, part| openat(folder, part, flags, Mode::empty()))
    });
    match opened {
        Ok(file) => Ok(Some(file.into())),
        Err(Errno::LOOP) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// How much this user can still write to the disk that holds the folder `dir`.
pub fn free_bytes(dir: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(dir)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// The system's own error for a full disk.
pub fn disk_full_error() -> io::Error {
    Errno::NOSPC.into()
}
