//! Where things are in the archive, its format version, and its lock.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source};
use baton_os::fs::{is_absent, read_at_most, replace};
use baton_os::lock;
use baton_session::text::hash;
use baton_state::Env;

use super::Error;

pub(super) const FORMAT: u32 = 1;
pub(super) const MANIFEST: &str = "session.json";
/// Starts the name of the manifest of a version that a rewritten source replaced.
pub(super) const EARLIER: &str = "earlier-";
/// Stands in the folder of a forgotten session, and holds its id.
pub(super) const FORGOTTEN: &str = "forgotten";
/// Stands in the folder of a first copy until that has its manifest.
pub(super) const UNFINISHED: &str = "unfinished";
/// For a file that is read whole. A manifest takes 20 bytes for each MiB, and the cache 300 for a session.
const MAX_BYTES: u64 = 128 << 20;

pub(super) struct Root(pub PathBuf);

/// The right to change the archive. It ends with the process, however that ends.
pub(super) struct Lock {
    _file: File,
}

impl Root {
    /// `None` if there is no archive. One of a newer format is refused.
    pub fn existing(env: &Env) -> Result<Option<Self>, Error> {
        let root = Self::of(env);
        Ok((root.has_format()? || root.0.is_dir()).then_some(root))
    }

    pub fn of(env: &Env) -> Self {
        Self(env.data_dir().join("archive"))
    }

    /// That of the session in `slot`.
    pub fn folder(&self, slot: &str) -> PathBuf {
        slot.split('/').fold(self.0.clone(), |folder, name| folder.join(name))
    }

    fn has_format(&self) -> Result<bool, Error> {
        let path = self.0.join("format");
        let Some(text) = read_if_there(&path)? else { return Ok(false) };
        let damaged = || Error::Damaged { path: path.clone(), reason: "it is not a format number".into() };
        check_format(&path, String::from_utf8_lossy(&text).trim().parse().ok().ok_or_else(damaged)?)?;
        Ok(true)
    }

    /// Waits for other writers, and creates the archive if there is none.
    pub fn lock(&self) -> Result<Lock, Error> {
        self.has_format()?;
        self.locked(lock::exclusive(&self.0.join("lock"))?)
    }

    /// The same, but `None` at once if there is another writer.
    pub fn try_lock(&self) -> Result<Option<Lock>, Error> {
        self.has_format()?;
        lock::try_exclusive(&self.0.join("lock"))?.map(|file| self.locked(file)).transpose()
    }

    /// The format is looked at again, since the writer before may have been a newer baton.
    fn locked(&self, file: File) -> Result<Lock, Error> {
        if !self.has_format()? {
            replace(&self.0.join("format"), format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(Lock { _file: file })
    }
}

pub(super) fn check_format(path: &Path, found: u32) -> Result<(), Error> {
    if found > FORMAT {
        return Err(baton_state::Error::NewerFormat { path: path.to_owned(), found, known: FORMAT }.into());
    }
    Ok(())
}

/// `AGENT/NAME`, the session's folder below the root.
pub(super) fn slot(source: &Source) -> String {
    format!("{}/{}", source.format_name(), folder_name(&source.key))
}

pub(super) fn agent_of(slot: &str) -> Option<Agent> {
    Agent::named(slot.split_once('/')?.0)
}

/// The key if that is a safe name, also where case does not tell names apart, or else with its hash.
fn folder_name(key: &str) -> String {
    const LONGEST: usize = 80;
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let name: String = key.chars().take(LONGEST).map(|c| if is_safe(c) { c } else { '_' }).collect();
    if name == key && !key.is_empty() && !key.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return name;
    }
    format!("{name}.{:016x}", hash(key))
}

pub(super) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match read_at_most(path, MAX_BYTES) {
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            Err(Error::Damaged { path: path.to_owned(), reason: error.to_string() })
        }
        other => other.map(Some).map_err(Error::io("read", path)),
    }
}

/// The names in `dir`. A missing folder is empty.
pub(super) fn names(dir: &Path) -> Result<Vec<String>, Error> {
    let entries = match fs::read_dir(dir) {
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        other => other.map_err(Error::io("read", dir))?,
    };
    let names = entries.map(|entry| entry.map(|entry| entry.file_name().to_string_lossy().into_owned()));
    names.collect::<Result<_, _>>().map_err(Error::io("read", dir))
}

pub(super) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.map_err(Error::io("remove", path)),
    }
}

/// Removes the files in `dir` whose names are picked.
pub(super) fn remove_where(dir: &Path, is_picked: impl Fn(&str) -> bool) -> Result<(), Error> {
    names(dir)?.iter().filter(|name| is_picked(name)).try_for_each(|name| remove(&dir.join(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_a_folder_of_its_own() {
        assert_eq!(folder_name("3f2a9c1e-00"), "3f2a9c1e-00");
        let long = "a".repeat(300);
        let keys = ["ses_aB", "ses_Ab", "ses_ab", "..", "__", "a/b", "a_b", "", &long, &long[1..]];
        let names: std::collections::HashSet<_> = keys.map(|key| folder_name(key).to_lowercase()).into();
        assert_eq!(names.len(), keys.len());
        assert!(names.iter().all(|name| !name.contains('/') && !name.contains("..") && name.len() < 100));
    }
}
