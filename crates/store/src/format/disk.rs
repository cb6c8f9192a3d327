//! Locks that end with their process, and writes that a kill leaves whole.
//!
//! A store entry is several files that must agree. They are written to a staging folder, and then a note of
//! where they belong. That note is the commit: whoever next takes the lock finishes what it says.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_os::FileError;
use baton_os::fs::{create_private_file, sync_dir};
use baton_os::lock::{Mode, Wait};
use baton_session::text::decode;
use serde::{Deserialize, Serialize};

use super::PROJECTS;
use super::place::EntryPlace;
use crate::Error;

/// Of one file of a store entry.
pub(crate) const MAX_FILE: u64 = 1 << 30;
const BUFFER: usize = 64 << 10;
const TIMEOUT: Duration = Duration::from_secs(60);
const STAGING: &str = ".staging";
const NOTE: &str = "commit.json";

/// The right to read or change a store, until it is dropped.
pub(crate) struct Lock {
    _file: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct CommitNote {
    from: Option<EntryPlace>,
    to: EntryPlace,
}

impl Lock {
    pub fn for_writing(root: &Path) -> Result<Self, Error> {
        let file = lock(&folder(root, &[".locks"])?.join("store.lock"), TIMEOUT)?;
        finish(root)?;
        Ok(Self { _file: Some(file) })
    }

    /// Writes nothing, unless a write was cut short.
    pub fn for_reading(root: &Path) -> Result<Self, Error> {
        let lock = Self::for_looking(root)?;
        if !root.join(STAGING).join(NOTE).exists() {
            return Ok(lock);
        }
        tracing::debug!(root = %root.display(), "finishing a write that was cut short");
        drop(lock);
        Self::for_writing(root)
    }

    /// Never writes.
    pub fn for_looking(root: &Path) -> Result<Self, Error> {
        let path = root.join(".locks/store.lock");
        let file = path.is_file().then(|| File::open(&path).ok()).flatten();
        file.iter().try_for_each(|file| acquire(file, &path, Mode::Shared, TIMEOUT))?;
        Ok(Self { _file: file })
    }
}

pub(crate) fn lock(path: &Path, timeout: Duration) -> Result<File, Error> {
    let file = append(path)?;
    acquire(&file, path, Mode::Exclusive, timeout)?;
    Ok(file)
}

fn acquire(file: &File, path: &Path, mode: Mode, timeout: Duration) -> Result<(), Error> {
    let is_ours =
        baton_os::lock::acquire(file, mode, Wait::AtMost(timeout)).map_err(FileError::at("lock", path))?;
    if is_ours { Ok(()) } else { Err(Error::Locked { path: path.to_owned() }) }
}

/// Moves the store entry at `from`, if there is one, to `to`, and gives it the files that `fill` creates.
pub(crate) fn commit(
    root: &Path,
    _lock: &Lock,
    from: Option<&EntryPlace>,
    to: &EntryPlace,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let stage = || {
        exists(&folder(root, &[PROJECTS, &to.project])?.join(&to.folder), fs::Metadata::is_dir)?;
        let files = folder(root, &[STAGING, "files"])?;
        fill(&files)?;
        sync_dir(&files)?;
        replace_json(&root.join(STAGING).join(NOTE), &CommitNote { from: from.cloned(), to: to.clone() })
    };
    let staged = stage();
    // Without a note, this only clears up.
    let finished = finish(root);
    staged.and(finished)
}

/// Each step can be repeated.
fn finish(root: &Path) -> Result<(), Error> {
    let (staging, is_dir) = (root.join(STAGING), fs::Metadata::is_dir);
    if !exists(&staging, is_dir)? {
        return Ok(());
    }
    let note = read(&staging.join(NOTE))?.and_then(|note| serde_json::from_slice::<CommitNote>(&note).ok());
    let files = staging.join("files");
    if let Some(CommitNote { from, to }) =
        note.filter(|note| note.from.iter().chain([&note.to]).all(EntryPlace::is_inside))
        && exists(&files, is_dir)?
    {
        let project = folder(root, &[PROJECTS, &to.project])?;
        let target = project.join(&to.folder);
        if let Some(from) = from.filter(|from| *from != to)
            && exists(&root.join(PROJECTS).join(&from.project), is_dir)?
            && exists(&from.dir(root), is_dir)?
        {
            rename(&from.dir(root), &target)?;
        }
        if exists(&target, is_dir)? {
            for name in names(&files)? {
                rename(&files.join(&name), &target.join(&name))?;
            }
        } else {
            rename(&files, &target)?;
        }
        sync_dir(&target).and(sync_dir(&project))?;
    }
    Ok(fs::remove_dir_all(&staging).map_err(FileError::at("remove", staging))?)
}

/// Creates the folders below `base`, none of which may be a link.
pub(crate) fn folder(base: &Path, names: &[&str]) -> Result<PathBuf, Error> {
    let mut path = base.to_owned();
    for name in names {
        path.push(name);
        if !exists(&path, fs::Metadata::is_dir)? {
            baton_os::fs::create_private_dir(&path)?;
        }
    }
    Ok(path)
}

/// The names in a folder, sorted. One that is missing has none.
pub(crate) fn names(dir: &Path) -> Result<Vec<String>, Error> {
    if !exists(dir, fs::Metadata::is_dir)? {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(FileError::at("read", dir))?;
    let mut names: Vec<String> = entries.iter().filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort();
    Ok(names)
}

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    read_up_to(path, MAX_FILE)
}

/// Empty if there is no such file.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    Ok(decode(&read(path)?.unwrap_or_default()).into_owned())
}

pub(crate) fn read_up_to(path: &Path, most: u64) -> Result<Option<Vec<u8>>, Error> {
    let bytes = exists_within(path, most)?.then(|| fs::read(path));
    Ok(bytes.transpose().map_err(FileError::at("read", path))?)
}

/// Visits each line with its ending. Returns whether there is such a file.
pub(crate) fn each_line(path: &Path, mut visit: impl FnMut(&[u8])) -> Result<bool, Error> {
    let read = || {
        let (mut file, mut line) = (BufReader::with_capacity(BUFFER, File::open(path)?), Vec::new());
        while file.read_until(b'\n', &mut line)? > 0 {
            visit(&line);
            line.clear();
            line.shrink_to(BUFFER);
        }
        Ok(())
    };
    Ok(exists_within(path, MAX_FILE)?.then(read).transpose().map_err(FileError::at("read", path))?.is_some())
}

/// A file of more than `most` bytes is an error.
fn exists_within(path: &Path, most: u64) -> Result<bool, Error> {
    let is_there = exists(path, fs::Metadata::is_file)?;
    if is_there && path.metadata().is_ok_and(|file| file.len() > most) {
        return Err(Error::TooLarge { path: path.to_owned(), most: most >> 20 });
    }
    Ok(is_there)
}

pub(crate) fn append(path: &Path) -> Result<File, Error> {
    exists(path, fs::Metadata::is_file)?;
    Ok(baton_os::fs::open_private(path)?)
}

/// A new file in the staging folder.
pub(crate) fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let create = || {
        let mut out = BufWriter::new(create_private_file(path)?);
        write(&mut out)?;
        let file = out.into_inner()?;
        file.sync_all().and(file.metadata())
    };
    match create().map_err(FileError::at("write", path))?.len() {
        ..=MAX_FILE => Ok(()),
        _ => Err(Error::TooLarge { path: path.to_owned(), most: MAX_FILE >> 20 }),
    }
}

/// Replaces one file in one step, unless it is already so.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if read(path).is_ok_and(|old| old.as_deref() == Some(bytes)) {
        return Ok(());
    }
    Ok(baton_os::fs::replace(path, bytes)?)
}

pub(crate) fn replace_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    replace(path, format!("{:#}\n", serde_json::json!(value)).as_bytes())
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    Ok(baton_os::fs::rename(from, to)?)
}

/// Anything there but what `is_expected` is an error.
fn exists(path: &Path, is_expected: fn(&fs::Metadata) -> bool) -> Result<bool, Error> {
    match path.symlink_metadata() {
        Ok(found) if is_expected(&found) => Ok(true),
        Ok(_) => Err(Error::NotPlain { path: path.to_owned() }),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(FileError::at("read", path)(error).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_is_waited_for_only_so_long() {
        let dir = tempfile::tempdir().unwrap();
        let take = || lock(&dir.path().join("lock"), Duration::ZERO);
        let _held = take().unwrap();
        assert!(matches!(take(), Err(Error::Locked { .. })));
    }
}
