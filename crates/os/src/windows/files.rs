use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::os::windows::fs::{FileExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::SystemTime;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_DISK_FULL, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, GENERIC_READ,
    GENERIC_WRITE,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ADD_FILE, FILE_ATTRIBUTE_DIRECTORY, FILE_BASIC_INFO,
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FILE_SHARE_DELETE,
    FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_WRITE_ATTRIBUTES, FileBasicInfo, GetDiskFreeSpaceExW,
    GetFileInformationByHandle, GetFileInformationByHandleEx, LOCKFILE_EXCLUSIVE_LOCK,
    LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, ReOpenFile,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::{check, is, own, wide_path};
use crate::fs::{FileId, FileKind, Stat};
use crate::lock::Mode;

pub(super) const SHARE_ALL: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
/// File times count tenths of a microsecond from 1601.
const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;
/// Nobody else can read or write the bytes that are locked, so the lock is on one that no file reaches.
const LOCKED_BYTE_HIGH: u32 = 1 << 30;

/// A folder, for looking at many of its files.
#[derive(Debug)]
pub struct Dir(PathBuf, Stat);

impl Dir {
    pub fn open(path: &Path) -> io::Result<Self> {
        match stat_at(path)? {
            (FileKind::Dir, stat) => Ok(Self(path.to_owned(), stat)),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    /// The state of the folder itself.
    pub fn stat(&self) -> io::Result<Stat> {
        Ok(self.1)
    }

    /// The kind and the state of the entry `name`. It follows a link.
    ///
    /// The folder's own listing would be cheaper, but it lags behind a file that an agent has open.
    pub fn stat_entry(&self, name: &str) -> io::Result<(FileKind, Stat)> {
        stat_at(&self.0.join(name))
    }
}

/// Opens a file or a folder. With access to the attributes alone, no other program's use of it is in the way.
pub(super) fn open(path: &Path, access: u32, sharing: u32) -> io::Result<File> {
    File::options()
        .access_mode(access)
        .share_mode(sharing)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
}

fn describe(file: &File) -> io::Result<(FileKind, Stat, u64)> {
    let (mut facts, mut times) = (BY_HANDLE_FILE_INFORMATION::default(), FILE_BASIC_INFO::default());
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: The handle is open, and each structure is the one that its call fills.
    unsafe {
        check(GetFileInformationByHandle(handle, &mut facts))?;
        check(GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size))?;
    }
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let nanoseconds = |ticks: i64| ticks.saturating_sub(TICKS_BEFORE_1970).saturating_mul(100);
    let stat = Stat {
        len: join(facts.nFileSizeHigh, facts.nFileSizeLow),
        inode: join(facts.nFileIndexHigh, facts.nFileIndexLow),
        modified: nanoseconds(times.LastWriteTime),
        // FAT has no time of change.
        changed: nanoseconds(times.ChangeTime.max(times.LastWriteTime)),
    };
    let kind =
        if facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY == 0 { FileKind::File } else { FileKind::Dir };
    Ok((kind, stat, facts.dwVolumeSerialNumber.into()))
}

pub fn stat_of(file: &File) -> io::Result<Stat> {
    describe(file).map(|(_, stat, _)| stat)
}

pub fn stat_at(path: &Path) -> io::Result<(FileKind, Stat)> {
    describe(&open(path, FILE_READ_ATTRIBUTES, SHARE_ALL)?).map(|(kind, stat, _)| (kind, stat))
}

pub(crate) fn id_of(file: &File) -> io::Result<FileId> {
    describe(file).map(|(_, stat, device)| FileId { device, inode: stat.inode })
}

pub(crate) fn id_at(path: &Path) -> io::Result<FileId> {
    id_of(&open(path, FILE_READ_ATTRIBUTES, SHARE_ALL)?)
}

/// For hashes, files and the input of other programs. It is UTF-8, with `/` between the names.
pub fn path_to_bytes(path: &Path) -> Cow<'_, [u8]> {
    path.to_string_lossy().replace('\\', "/").into_bytes().into()
}

/// The reverse of [`path_to_bytes`], and the path in another program's output.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).replace('/', r"\").into()
}

/// Reads from `offset`, and returns how many bytes it got. Do not rely on the file's cursor afterwards.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

/// Sets the length of a file, even of one that is open for appending.
pub fn truncate(file: &File, len: u64) -> io::Result<()> {
    // SAFETY: The first handle is open, and the second is new.
    File::from(unsafe { own(ReOpenFile(file.as_raw_handle(), GENERIC_WRITE, SHARE_ALL, 0)) }?).set_len(len)
}

/// It works on a read-only file and on a folder too.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    open(path, FILE_WRITE_ATTRIBUTES, SHARE_ALL)?.set_modified(time)
}

pub fn open_folder(path: &Path) -> io::Result<File> {
    open(path, GENERIC_READ, SHARE_ALL)
}

/// NTFS keeps a journal of its names, and other file systems cannot flush a folder.
pub fn sync_dir(_dir: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether the error may only mean that another program has the file open.
pub fn is_in_use(error: &io::Error) -> bool {
    is(error, ERROR_SHARING_VIOLATION) || is(error, ERROR_ACCESS_DENIED)
}

/// False if the lock is taken.
pub fn lock(file: &File, mode: Mode, waits: bool) -> io::Result<bool> {
    let flags = if mode == Mode::Exclusive { LOCKFILE_EXCLUSIVE_LOCK } else { 0 }
        | if waits { 0 } else { LOCKFILE_FAIL_IMMEDIATELY };
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = LOCKED_BYTE_HIGH;
    // SAFETY: The handle is open and synchronous, so the call is over when it returns.
    match check(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) }) {
        Err(error) if is(&error, ERROR_LOCK_VIOLATION) => Ok(false),
        locked => locked.map(|()| true),
    }
}

/// Having a file open is enough to make [`is_held`] true.
pub fn hold(_file: &File) {}

pub fn is_held(path: &Path) -> bool {
    open(path, GENERIC_READ, 0).is_err()
}

/// Whether this user may write to `path`.
pub fn is_writable(path: &Path) -> bool {
    !open(path, FILE_ADD_FILE, SHARE_ALL).is_err_and(|error| is(&error, ERROR_ACCESS_DENIED))
}

/// Creates `link`, which leads to `target`. That takes Developer Mode or an administrator.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    let is_folder = link.as_ref().with_file_name("").join(&target).is_dir();
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// Opens `relative` under `root` for reading. `None` if `root` or any part of `relative` is a link or a junction.
///
/// Each part stays open, and so cannot be replaced by a link meanwhile. The caller must make sure that `relative`
/// is not absolute and has no `..`.
pub fn open_without_links(root: &Path, relative: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    options.read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE);
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    let (mut path, mut parts) = (PathBuf::new(), Vec::new());
    for name in std::iter::once(root.as_os_str()).chain(relative) {
        path.push(name);
        let part = options.open(&path)?;
        if part.metadata()?.is_symlink() {
            return Ok(None);
        }
        parts.push(part);
    }
    File::open(path).map(Some)
}

/// How much this user can still write to the disk that holds the folder `dir`.
pub fn free_bytes(dir: &Path) -> io::Result<u64> {
    let (name, mut free) = (wide_path(&dir.join(""))?, 0);
    // SAFETY: The name ends in NUL, and the other figures are optional.
    check(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, null_mut(), null_mut()) }).map(|()| free)
}

/// The system's own error for a full disk.
pub fn disk_full_error() -> io::Error {
    io::Error::from_raw_os_error(ERROR_DISK_FULL.cast_signed())
}
