//! Advisory file locks. A lock is held until its file is dropped or its process ends, and keeps out only other locks.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::FileError;
use crate::fs::open_private;
use crate::system::files;

const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Shared,
    Exclusive,
}

/// How long to wait for a lock that is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Never,
    AtMost(Duration),
    Forever,
}

/// Locks an open file. Returns false if the lock was still taken at the end of the wait.
pub fn acquire(file: &File, mode: Mode, wait: Wait) -> io::Result<bool> {
    let limit = match wait {
        Wait::Forever => return files::lock(file, mode, true),
        Wait::AtMost(limit) => limit,
        Wait::Never => Duration::ZERO,
    };
    let began = Instant::now();
    while !files::lock(file, mode, false)? {
        if began.elapsed() >= limit {
            return Ok(false);
        }
        std::thread::sleep(POLL);
    }
    Ok(true)
}

/// Waits for the exclusive lock on `path`, and creates that file if it is missing.
pub fn exclusive(path: &Path) -> Result<File, FileError> {
    let file = open_private(path)?;
    acquire(&file, Mode::Exclusive, Wait::Forever).map_err(FileError::at("lock", path))?;
    Ok(file)
}

/// Like [`exclusive`], but returns `None` at once if the lock is taken.
pub fn try_exclusive(path: &Path) -> Result<Option<File>, FileError> {
    let file = open_private(path)?;
    let is_ours = acquire(&file, Mode::Exclusive, Wait::Never).map_err(FileError::at("lock", path))?;
    Ok(is_ours.then_some(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_locks_keep_out_only_an_exclusive_one() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let [first, second, writer] = [(); 3].map(|()| open_private(&path).unwrap());
        assert!(acquire(&first, Mode::Shared, Wait::Forever).unwrap());
        assert!(acquire(&second, Mode::Shared, Wait::Never).unwrap());
        assert!(!acquire(&writer, Mode::Exclusive, Wait::AtMost(POLL)).unwrap());
        assert!(try_exclusive(&path).unwrap().is_none());
        drop((first, second));
        assert!(acquire(&writer, Mode::Exclusive, Wait::AtMost(Duration::from_secs(60))).unwrap());
    }

    #[test]
    fn a_locked_file_can_still_be_read_and_written() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let _held = exclusive(&path).unwrap();
        std::fs::write(&path, "text").unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"text");
    }
}
