//! Temporary files and folders that do not outlive an interrupted process for long.
//!
//! A signal removes them. After `kill -9` the next process to make one in the same place does, and it can
//! tell which are abandoned because each is held open by its maker.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard, RwLock, RwLockReadGuard};
use tempfile::{Builder, NamedTempFile};

use crate::system::{files, private};

const FILE_PREFIX: &str = ".baton-";
const RANDOM_CHARACTERS: usize = 6;
const SUFFIX: &str = ".tmp";
/// One that is still empty may be about to be held.
const GRACE: Duration = Duration::from_secs(60);

struct Made {
    paths: Vec<PathBuf>,
    swept: BTreeSet<PathBuf>,
}

static MADE: Mutex<Made> = Mutex::new(Made { paths: Vec::new(), swept: BTreeSet::new() });
static UNINTERRUPTED: RwLock<()> = RwLock::new(());

/// Creates a file in `parent` for the owner alone.
pub(crate) fn file(parent: &Path) -> io::Result<NamedTempFile> {
    let mut made = prepare(parent, FILE_PREFIX);
    let file = builder(FILE_PREFIX).make_in(parent, private::create_private_file)?;
    files::hold(file.as_file());
    made.paths.push(file.path().to_owned());
    Ok(file)
}

/// A folder that is removed when this is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    held: Option<File>,
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Windows removes nothing that is open.
        self.held = None;
        remove(&self.path);
    }
}

impl Folder {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves it to the caller, or to a sweep after this process has ended.
    pub fn keep(self) -> PathBuf {
        let path = self.path.clone();
        std::mem::forget(self);
        path
    }
}

/// Creates a folder in `parent` for the owner alone.
pub fn folder(parent: &Path, prefix: &str) -> io::Result<Folder> {
    let mut made = prepare(parent, prefix);
    let path = private::temporary_folder(builder(prefix), parent)?;
    made.paths.push(path.clone());
    Ok(Folder { held: files::open_folder(&path).inspect(files::hold).ok(), path })
}

/// Whether `path` has the name of one of these files.
pub fn is_file(path: &Path) -> bool {
    is_named(path, FILE_PREFIX)
}

/// Holds off [`remove_all`], and so the end of the process, for work that must finish or undo itself.
/// It must not be nested.
pub fn uninterrupted() -> impl Sized {
    Uninterrupted(UNINTERRUPTED.read())
}

struct Uninterrupted(RwLockReadGuard<'static, ()>);

/// A signal that came meanwhile takes effect here, before the thread can go on to anything else.
impl Drop for Uninterrupted {
    fn drop(&mut self) {
        RwLockReadGuard::bump(&mut self.0);
    }
}

/// For a process that a signal is about to end, and which will therefore drop nothing. It can make no
/// more until the result is dropped.
pub fn remove_all() -> impl Sized {
    let (uninterrupted, made) = (UNINTERRUPTED.write(), MADE.lock());
    made.paths.iter().for_each(|path| remove(path));
    (uninterrupted, made)
}

fn builder(prefix: &str) -> Builder<'_, 'static> {
    let mut builder = Builder::new();
    builder.prefix(prefix).rand_bytes(RANDOM_CHARACTERS).suffix(SUFFIX);
    builder
}

fn prepare(parent: &Path, prefix: &str) -> MutexGuard<'static, Made> {
    let mut made = MADE.lock();
    made.paths.retain(|path| path.exists());
    if made.swept.insert(parent.join(prefix)) {
        sweep(parent, prefix);
    }
    made
}

fn sweep(parent: &Path, prefix: &str) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_named(&path, prefix) && is_abandoned(&path) {
            tracing::debug!(path = %path.display(), "removing an abandoned temporary file");
            remove(&path);
        }
    }
}

fn is_named(path: &Path, prefix: &str) -> bool {
    let random = path.file_name().and_then(|name| name.to_str()?.strip_prefix(prefix)?.strip_suffix(SUFFIX));
    random.is_some_and(|random| random.len() == RANDOM_CHARACTERS)
}

fn is_abandoned(path: &Path) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    let is_used = if found.is_dir() {
        path.read_dir().is_ok_and(|mut entries| entries.next().is_some())
    } else {
        found.len() > 0
    };
    let is_old = found.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > GRACE));
    (found.is_dir() || found.is_file()) && (is_used || is_old) && !files::is_held(path)
}

/// Nobody is there to tell of a failure, and the next sweep tries again.
fn remove(path: &Path) {
    drop(fs::remove_file(path).or_else(|_| crate::fs::remove_tree(path)));
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_sweep_takes_only_what_was_abandoned() {
        let home = tempfile::tempdir().unwrap();
        let mut in_use = file(home.path()).unwrap();
        in_use.write_all(b"half").unwrap();
        for (name, text) in
            [(".baton-killed.tmp", "half"), (".baton-recent.tmp", ""), (".baton-notes.tmp", "mine")]
        {
            fs::write(home.path().join(name), text).unwrap();
        }
        sweep(home.path(), FILE_PREFIX);

        let left: BTreeSet<_> =
            fs::read_dir(home.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        let kept = [".baton-recent.tmp", ".baton-notes.tmp"].map(|name| home.path().join(name));
        assert_eq!(left, kept.into_iter().chain([in_use.path().to_owned()]).collect());
    }
}
