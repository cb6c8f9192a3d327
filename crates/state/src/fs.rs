//! Writing files so that only their owner can read them and nobody sees half of one.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, temporary};

/// A whole file. One that is larger than `limit`, or endless, is an error.
pub fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let len = file.metadata()?.len();
    if len <= limit {
        bytes.reserve_exact(len as usize);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if len.max(bytes.len() as u64) > limit {
        let limit =
            if limit < 1 << 20 { format!("{} KiB", limit >> 10) } else { format!("{} MiB", limit >> 20) };
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over {limit}")));
    }
    Ok(bytes)
}

/// Creates `dir` and any missing parents, for the owner alone.
pub fn create_private_dir(dir: &Path) -> Result<(), Error> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(Error::io("create", dir))
}

/// Opens `path` for appending, and creates it for the owner alone if it is missing.
///
/// Closing any descriptor of a file drops the process's POSIX locks on it, so this must not be
/// called on a database that is open.
pub fn open_private(path: &Path) -> Result<File, Error> {
    create_private_dir(parent(path))?;
    OpenOptions::new().create(true).append(true).mode(0o600).open(path).map_err(Error::io("write", path))
}

/// Writes a new file in one step. An existing file is an error, and is left as it is.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let file = staged(path, bytes)?;
    file.persist_noclobber(path).map(drop).map_err(|failure| Error::io("write", path)(failure.error))
}

/// Puts a file in place in one step, and returns once that would survive a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    staged(path, bytes)?.persist(path).map_err(|failure| Error::io("write", path)(failure.error))?;
    sync_dir(parent(path))
}

/// Returns once the names in `dir` would survive a power cut.
pub fn sync_dir(dir: &Path) -> Result<(), Error> {
    File::open(dir).and_then(|dir| dir.sync_all()).map_err(Error::io("write", dir))
}

/// Whether an error says that there is no such file, rather than that it cannot be reached.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// A temporary file beside `path`, which is removed unless it is persisted.
pub fn stage(path: &Path) -> Result<NamedTempFile, Error> {
    create_private_dir(parent(path))?;
    temporary::file(parent(path)).map_err(Error::io("write", path))
}

fn staged(path: &Path, bytes: &[u8]) -> Result<NamedTempFile, Error> {
    let mut file = stage(path)?;
    file.write_all(bytes).and_then(|()| file.as_file().sync_all()).map_err(Error::io("write", path))?;
    Ok(file)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
