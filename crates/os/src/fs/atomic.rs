//! Writing a file in one step, so that nobody sees half of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempPath};

use super::path::parent;
use super::private::create_private_dir;
use crate::system::{files, private};
use crate::{FileError, temp};

/// How long a rename waits for another program to close the file.
const RENAME_LIMIT: Duration = Duration::from_secs(3);
const RENAME_POLL: Duration = Duration::from_millis(20);

/// What a power cut can do to a write that has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// Nothing is synced, so the file may be left empty.
    None,
    /// The file is synced, so either the old or the new one is left whole.
    Contents,
    /// Its folder is synced too, so the new file is left.
    Full,
}

/// What a write does to a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Replace,
    /// The write fails with [`io::ErrorKind::AlreadyExists`], and the file is left as it is.
    Refuse,
}

/// Puts what `write` writes at `path` in one step, and creates any missing folders.
///
/// Use [`stage`] to do other work between writing the file and putting it in place.
pub fn write_atomic<T>(
    path: &Path,
    durability: Durability,
    existing: Existing,
    write: impl FnOnce(&mut File) -> io::Result<T>,
) -> Result<T, FileError> {
    let mut staged = stage(path)?;
    let value = write(staged.file.as_file_mut()).map_err(FileError::at("write", path))?;
    staged.commit(durability, existing).map(|()| value)
}

/// Writes a new file in one step. An existing file is an error, and is left as it is.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_atomic(path, Durability::Contents, Existing::Refuse, |file| file.write_all(bytes))
}

/// Puts a file in place in one step, and returns once that would survive a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_atomic(path, Durability::Full, Existing::Replace, |file| file.write_all(bytes))
}

/// Starts an atomic write of `path`, and creates any missing folders.
pub fn stage(path: &Path) -> Result<StagedFile, FileError> {
    create_private_dir(parent(path))?;
    let file = temp::file(parent(path)).map_err(FileError::at("write", path))?;
    Ok(StagedFile { file, target: path.to_owned() })
}

/// A temporary file beside its target, which is removed unless it is committed.
#[derive(Debug)]
pub struct StagedFile {
    file: NamedTempFile,
    target: PathBuf,
}

impl StagedFile {
    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    /// Where the file is until it is committed.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Takes the owner and the permissions of the file that it will replace, if there is one.
    pub fn keep_owner_and_mode(&self) -> io::Result<()> {
        if self.target.exists() { private::copy_access(&self.target, &self.file) } else { Ok(()) }
    }

    /// Renames the file to its target.
    pub fn commit(self, durability: Durability, existing: Existing) -> Result<(), FileError> {
        let Self { file, target } = self;
        if durability != Durability::None {
            file.as_file().sync_all().map_err(FileError::at("write", &target))?;
        }
        // It stays open, so that no sweep takes it for abandoned.
        let (_open, staged) = file.into_parts();
        match existing {
            Existing::Replace => commit_path(staged, &target)?,
            Existing::Refuse => commit_new(staged, &target).map_err(FileError::at("write", &target))?,
        }
        if durability == Durability::Full { sync_dir(parent(&target)) } else { Ok(()) }
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}

/// Renames a temporary file that a library wrote and synced by its path, such as a database.
pub fn commit_path(mut staged: TempPath, path: &Path) -> Result<(), FileError> {
    rename(&staged, path)?;
    staged.disable_cleanup(true);
    Ok(())
}

fn commit_new(staged: TempPath, path: &Path) -> io::Result<()> {
    let mut staged = Some(staged);
    retry_while_in_use(RENAME_LIMIT, || {
        let renamed = staged.take().map_or(Ok(()), |staged| staged.persist_noclobber(path));
        renamed.map_err(|failure| {
            staged = Some(failure.path);
            failure.error
        })
    })
}

/// Renames a file or a folder, and replaces any file at `to`.
pub fn rename(from: &Path, to: &Path) -> Result<(), FileError> {
    retry_while_in_use(RENAME_LIMIT, || std::fs::rename(from, to)).map_err(FileError::at("write", to))
}

/// On Windows, a virus scanner or an indexer that has a file open keeps it from being renamed or replaced.
pub(super) fn retry_while_in_use(
    limit: Duration,
    mut attempt: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(error) if files::is_in_use(&error) && began.elapsed() < limit => {
                std::thread::sleep(RENAME_POLL);
            }
            result => return result,
        }
    }
}

/// Returns once the names in `dir` would survive a power cut.
pub fn sync_dir(dir: &Path) -> Result<(), FileError> {
    files::sync_dir(dir).map_err(FileError::at("write", dir))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::fs::is_private;

    #[test]
    fn a_refused_or_failed_write_leaves_only_the_old_file() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("file");
        write_new(&path, b"old").unwrap();
        assert_eq!(write_new(&path, b"new").unwrap_err().source.kind(), io::ErrorKind::AlreadyExists);
        let fail = |file: &mut File| file.write_all(b"half").and(Err::<(), _>(io::Error::other("cut")));
        assert!(write_atomic(&path, Durability::Full, Existing::Replace, fail).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(dir.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_file_is_private_unless_it_keeps_the_old_access() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("file");
        fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"), &path).unwrap();
        let staged = stage(&path).unwrap();
        staged.keep_owner_and_mode().unwrap();
        staged.commit(Durability::None, Existing::Replace).unwrap();
        assert!(!is_private(&path).unwrap());

        replace(&path, b"new").unwrap();
        assert!(is_private(&path).unwrap());
    }

    #[test]
    fn a_file_that_another_program_has_open_for_a_moment_is_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("file");
        replace(&path, b"old").unwrap();
        let mut options = File::options();
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 1);
        let scanner = options.read(true).open(&path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(5 * RENAME_POLL);
            drop(scanner);
        });
        replace(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }
}
