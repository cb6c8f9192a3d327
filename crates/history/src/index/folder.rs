//! The index's folder: a database for each version of the index, and the locks by which processes share it.
//!
//! An older and a newer baton may run side by side, as an MCP server and a command do after an upgrade. So the
//! name of each file starts with its version, and another version's files stay for as long as they are in use.
//!
//! A database is replaced under a new name. Reusing the name would let a process that still has the
//! old one open write into the new one's log.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_agents::DirCache;
use baton_os::fs::{commit_path, create_private_file, is_absent, open_private, read_at_most, truncate};
use baton_os::{FileError, lock};
use baton_state::Env;

use super::db::{IndexDb, IndexFault};
use super::manifest::Manifest;

/// Raise it when the meaning of stored bytes changes. A change to one agent's reader raises that reader's own
/// version instead.
const FORMAT: u32 = 10;
const ENDING: &str = ".sqlite";
/// The names of over a million sessions.
const MAX_DIR_CACHE_BYTES: u64 = 128 << 20;
/// How long a removal waits for the searches and updates that have a database open.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(60);
/// Another version's index is taken to be out of use once nothing has written to it for this long.
const UNUSED_AFTER: Duration = Duration::from_hours(7 * 24);

#[derive(Clone, Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    /// Starts the name of each file of this version.
    prefix: String,
}

impl Folder {
    pub fn new(env: &Env) -> Self {
        Self { path: env.cache_dir().join("index"), prefix: format!("{FORMAT}-") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The agents' folders as they were at the last update.
    pub fn dir_cache(&self) -> DirCache {
        DirCache::from_bytes(
            &read_at_most(&self.own_file("folders"), MAX_DIR_CACHE_BYTES).unwrap_or_default(),
        )
    }

    /// It has a checksum, so a reader that meets half of it ignores it.
    pub fn save_dir_cache(&self, cache: &DirCache) -> Result<(), FileError> {
        let path = self.own_file("folders");
        if !cache.has_news() && path.exists() {
            return Ok(());
        }
        let mut file = open_private(&path)?;
        truncate(&file, 0)
            .and_then(|()| file.write_all(&cache.to_bytes()))
            .map_err(FileError::at("write", path))
    }

    pub fn summary_cache_file(&self) -> PathBuf {
        self.own_file("summaries")
    }

    /// The database is about to know all that the cache does.
    pub fn remove_summary_cache(&self) -> Result<(), FileError> {
        remove_if_there(self.summary_cache_file())
    }

    /// The database of this version, if there is one.
    pub fn current(&self) -> Option<PathBuf> {
        self.files().find(|(name, _)| self.is_own(name) && name.ends_with(ENDING)).map(|(_, path)| path)
    }

    /// An empty database in the place of `old`, unless another process has just made one.
    pub fn replace(&self, old: Option<&Path>) -> Result<PathBuf, IndexFault> {
        let _lock = self.lock_for_replacing()?;
        if let Some(other) = self.current().filter(|current| Some(current.as_path()) != old) {
            return Ok(other);
        }
        self.remove_where(|name| self.is_own(name))?;
        let staged = tempfile::Builder::new().prefix(&self.prefix).make_in(&self.path, create_private_file);
        let staged = staged.map_err(FileError::at("write in", &self.path))?.into_temp_path();
        let db = IndexDb::open(&staged)?;
        db.create_tables()?;
        db.write(|| Manifest::default().save(&db))?;
        drop(db);
        let path = staged.with_added_extension(&ENDING[1..]);
        commit_path(staged, &path)?;
        Ok(path)
    }

    /// Removes the index of every version.
    pub fn clear(&self) -> Result<(), FileError> {
        if !self.path.exists() {
            return Ok(());
        }
        let _lock = self.lock_for_replacing()?;
        self.remove_where(|_| true)
    }

    /// For when a session's words must go: this baton cannot take them out of another version's index.
    pub fn remove_other_versions(&self) -> Result<(), FileError> {
        let _lock = self.lock_for_replacing()?;
        self.remove_where(|name| !self.is_own(name))
    }

    /// Removes each other version of which no file has been written lately.
    pub fn remove_unused_versions(&self) -> Result<(), FileError> {
        let others: Vec<_> = self.files().filter(|(name, _)| !self.is_own(name) && !is_lock(name)).collect();
        let recent = others.iter().filter(|(_, path)| age(path).is_none_or(|age| age < UNUSED_AFTER));
        let in_use: Vec<&str> = recent.map(|(name, _)| version_of(name)).collect();
        for (_, path) in others.iter().filter(|(name, _)| !in_use.contains(&version_of(name))) {
            tracing::debug!(path = %path.display(), "removing a file of an index that is no longer used");
            remove_if_there(path.clone())?;
        }
        Ok(())
    }

    /// The right to update the index, which ends with the file or the process. `None` if it is taken.
    pub fn try_lock_for_update(&self) -> Result<Option<File>, FileError> {
        lock::try_exclusive(&self.own_file("update.lock"))
    }

    /// Bytes on disk.
    pub fn size(&self) -> u64 {
        self.files().filter_map(|(_, path)| path.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    fn lock_for_replacing(&self) -> Result<File, FileError> {
        lock::exclusive(&self.path.join("replace.lock"))
    }

    fn own_file(&self, name: &str) -> PathBuf {
        self.path.join(format!("{}{name}", self.prefix))
    }

    fn is_own(&self, name: &str) -> bool {
        name.starts_with(&self.prefix)
    }

    /// Locks stay, since a process may hold one.
    fn remove_where(&self, is_picked: impl Fn(&str) -> bool) -> Result<(), FileError> {
        let mut picked = self.files().filter(|(name, _)| !is_lock(name) && is_picked(name));
        picked.try_for_each(|(_, path)| remove_if_there(path))
    }

    fn files(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
    }
}

fn is_lock(name: &str) -> bool {
    name.ends_with(".lock")
}

/// The format that a file's name starts with.
fn version_of(name: &str) -> &str {
    name.split_once('-').map_or(name, |(version, _)| version)
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}

fn remove_if_there(path: PathBuf) -> Result<(), FileError> {
    match baton_os::fs::remove_once_closed(&path, CLOSING_TIMEOUT) {
        Err(error) if !is_absent(&error) => Err(FileError::at("remove", path)(error)),
        _ => Ok(()),
    }
}
