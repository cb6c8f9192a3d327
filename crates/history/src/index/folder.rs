//! The index's folder: one database, and the locks by which processes share it.
//!
//! A database is replaced under a new name. Reusing the name would let a process that still has the
//! old one open write into the new one's log.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use baton_agents::DirCache;
use baton_os::fs::{open_private, read_at_most};
use baton_state::{Env, Error};

use super::manifest::Manifest;
use super::store::{IndexFault, Store};

/// Raise it when the meaning of stored bytes changes. A change to a reader needs nothing here.
const FORMAT: u32 = 4;
const ENDING: &str = ".sqlite";
/// The names of over a million sessions.
const MAX_LISTINGS_BYTES: u64 = 128 << 20;

#[derive(Clone, Debug)]
pub(super) struct Folder(PathBuf);

impl Folder {
    pub fn new(env: &Env) -> Self {
        Self(env.cache_dir().join("index"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn listings(&self) -> DirCache {
        DirCache::from_bytes(&read_at_most(&self.listings_file(), MAX_LISTINGS_BYTES).unwrap_or_default())
    }

    /// They have a checksum, so a reader that meets half of them ignores them.
    pub fn keep_listings(&self, listings: &DirCache) -> Result<(), Error> {
        let path = self.listings_file();
        if !listings.has_news() && path.exists() {
            return Ok(());
        }
        let mut file = open_private(&path)?;
        file.set_len(0).and_then(|()| file.write_all(&listings.to_bytes())).map_err(Error::io("write", path))
    }

    pub fn skims_file(&self) -> PathBuf {
        self.0.join(format!("{}skims", prefix()))
    }

    /// The database is about to know all that they do.
    pub fn remove_skims(&self) -> Result<(), Error> {
        remove_if_there(self.skims_file())
    }

    fn listings_file(&self) -> PathBuf {
        self.0.join(format!("{}listings", prefix()))
    }

    /// The database of this build, if there is one.
    pub fn current(&self) -> Option<PathBuf> {
        let prefix = prefix();
        self.files()
            .find(|(name, _)| name.starts_with(&prefix) && name.ends_with(ENDING))
            .map(|(_, path)| path)
    }

    /// An empty database in the place of `old`, unless another process has just made one.
    pub fn replace(&self, old: Option<&Path>) -> Result<PathBuf, IndexFault> {
        let _lock = self.lock("replace.lock")?;
        if let Some(other) = self.current().filter(|current| Some(current.as_path()) != old) {
            return Ok(other);
        }
        self.remove_databases()?;
        let staged = tempfile::Builder::new().prefix(&prefix()).tempfile_in(&self.0);
        let staged = staged.map_err(Error::io("write in", &self.0))?.into_temp_path();
        let store = Store::open(&staged)?;
        store.create_tables()?;
        store.write(|| Manifest::default().save(&store))?;
        drop(store);
        let path = staged.with_added_extension(&ENDING[1..]);
        staged.persist(&path).map_err(|failure| Error::io("write", &path)(failure.error))?;
        Ok(path)
    }

    /// Removes every database, of any build.
    pub fn clear(&self) -> Result<(), Error> {
        if !self.0.exists() {
            return Ok(());
        }
        let _lock = self.lock("replace.lock")?;
        self.remove_databases()
    }

    /// The right to update the index, which ends with the file or the process. `None` if it is taken.
    pub fn try_lock_for_update(&self) -> Result<Option<File>, Error> {
        let path = self.0.join("update.lock");
        let file = open_private(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", path)(error)),
        }
    }

    /// Bytes on disk.
    pub fn size(&self) -> u64 {
        self.files().filter_map(|(_, path)| path.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    fn lock(&self, name: &str) -> Result<File, Error> {
        let path = self.0.join(name);
        let file = open_private(&path)?;
        file.lock().map(|()| file).map_err(Error::io("lock", path))
    }

    fn remove_databases(&self) -> Result<(), Error> {
        // SQLite removes its side files when the last process closes them.
        self.files()
            .filter(|(name, _)| !name.ends_with(".lock"))
            .try_for_each(|(_, path)| remove_if_there(path))
    }

    fn files(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
    }
}

fn remove_if_there(path: PathBuf) -> Result<(), Error> {
    match fs::remove_file(&path) {
        Err(error) if !baton_os::fs::is_absent(&error) => Err(Error::io("remove", path)(error)),
        _ => Ok(()),
    }
}

fn prefix() -> String {
    format!("{FORMAT}-{}-", baton_agents::READERS_VERSION)
}
