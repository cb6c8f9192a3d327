//! Locks that end with their process, and writes that a kill leaves whole.
//!
//! A handoff is several files that must agree. They are written to a staging folder, and then a note of
//! where they belong. That note is the commit: whoever next takes the lock finishes what it says.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Error;
use super::layout::{PROJECTS, Place};

/// Of one file of a handoff, which is held in memory.
pub(super) const MAX_FILE: u64 = 1 << 30;
const TIMEOUT: Duration = Duration::from_secs(60);
const STAGING: &str = ".staging";
const NOTE: &str = "commit.json";

/// The right to read or change a store, until it is dropped.
pub(super) struct Lock {
    _file: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    from: Option<Place>,
    to: Place,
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
        drop(lock);
        Self::for_writing(root)
    }

    /// Never writes.
    pub fn for_looking(root: &Path) -> Result<Self, Error> {
        let path = root.join(".locks/store.lock");
        let file = path.is_file().then(|| File::open(&path).ok()).flatten();
        file.iter().try_for_each(|file| wait(&path, TIMEOUT, || file.try_lock_shared()))?;
        Ok(Self { _file: file })
    }
}

pub(super) fn lock(path: &Path, patience: Duration) -> Result<File, Error> {
    let file = append(path)?;
    wait(path, patience, || file.try_lock())?;
    Ok(file)
}

fn wait(
    path: &Path,
    patience: Duration,
    attempt: impl Fn() -> Result<(), TryLockError>,
) -> Result<(), Error> {
    let deadline = Instant::now() + patience;
    loop {
        match attempt() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                return Err(Error::Locked { path: path.to_owned() });
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// Moves the handoff at `from`, if there is one, to `to`, and gives it the files that `fill` creates.
pub(super) fn commit(
    root: &Path,
    _lock: &Lock,
    from: Option<&Place>,
    to: &Place,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let stage = || {
        exists(&folder(root, &[PROJECTS, &to.project])?.join(&to.folder), fs::Metadata::is_dir)?;
        let files = folder(root, &[STAGING, "files"])?;
        fill(&files)?;
        sync(&files)?;
        replace_json(&root.join(STAGING).join(NOTE), &Note { from: from.cloned(), to: to.clone() })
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
    let note = read(&staging.join(NOTE))?.and_then(|note| serde_json::from_slice::<Note>(&note).ok());
    let files = staging.join("files");
    if let Some(Note { from, to }) =
        note.filter(|note| note.from.iter().chain([&note.to]).all(Place::is_inside))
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
        sync(&target).and(sync(&project))?;
    }
    fs::remove_dir_all(&staging).map_err(Error::io("remove", staging))
}

/// Creates the folders below `base`, none of which may be a link.
pub(super) fn folder(base: &Path, names: &[&str]) -> Result<PathBuf, Error> {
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
pub(super) fn names(dir: &Path) -> Result<Vec<String>, Error> {
    if !exists(dir, fs::Metadata::is_dir)? {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(Error::io("read", dir))?;
    let mut names: Vec<String> = entries.iter().filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort();
    Ok(names)
}

/// `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    read_up_to(path, MAX_FILE)
}

pub(super) fn read_up_to(path: &Path, most: u64) -> Result<Option<Vec<u8>>, Error> {
    if !exists(path, fs::Metadata::is_file)? {
        return Ok(None);
    }
    if path.metadata().is_ok_and(|file| file.len() > most) {
        return Err(Error::TooLarge { path: path.to_owned(), most: most >> 20 });
    }
    fs::read(path).map(Some).map_err(Error::io("read", path))
}

pub(super) fn append(path: &Path) -> Result<File, Error> {
    exists(path, fs::Metadata::is_file)?;
    Ok(baton_os::fs::open_private(path)?)
}

/// A new file in the staging folder.
pub(super) fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let create = || {
        let mut out = BufWriter::new(OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?);
        write(&mut out)?;
        let file = out.into_inner()?;
        file.sync_all().and(file.metadata())
    };
    match create().map_err(Error::io("write", path))?.len() {
        ..=MAX_FILE => Ok(()),
        _ => Err(Error::TooLarge { path: path.to_owned(), most: MAX_FILE >> 20 }),
    }
}

/// Replaces one file in one step, unless it is already so.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if read(path).is_ok_and(|old| old.as_deref() == Some(bytes)) {
        return Ok(());
    }
    Ok(baton_os::fs::replace(path, bytes)?)
}

pub(super) fn replace_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    replace(path, format!("{:#}\n", serde_json::json!(value)).as_bytes())
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    fs::rename(from, to).map_err(Error::io("write", to))
}

/// Anything there but what `is_expected` is an error.
fn exists(path: &Path, is_expected: fn(&fs::Metadata) -> bool) -> Result<bool, Error> {
    match path.symlink_metadata() {
        Ok(found) if is_expected(&found) => Ok(true),
        Ok(_) => Err(Error::NotPlain { path: path.to_owned() }),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Error::io("read", path)(error)),
    }
}

fn sync(dir: &Path) -> Result<(), Error> {
    File::open(dir).and_then(|dir| dir.sync_all()).map_err(Error::io("write in", dir))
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
