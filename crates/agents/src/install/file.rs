//! Reading and replacing a file that is someone else's, and what baton remembers of it.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::{Durability, Existing, is_writable, path_to_bytes};
use baton_session::text::{hash, refuse_unmarked_utf16};
use baton_state::Env;
use serde::{Deserialize, Serialize};

use super::{EditRefusal, Error};
use crate::read::side_file::MAX_BYTES;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const BACKUPS_KEPT: usize = 3;

/// What a file would be without baton's entries, for as long as it is as baton left it.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    pub original: Option<String>,
    written: u64,
}

impl Receipt {
    pub fn new(original: Option<String>, written: &str) -> Self {
        Self { original, written: hash(written) }
    }

    /// Without one, entries are still found by what they run.
    pub fn load(env: &Env, of: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(Self::path(env, of)).ok()?).ok()
    }

    pub fn is_of(&self, text: Option<&str>) -> bool {
        text.map(hash) == Some(self.written)
    }

    pub fn save(&self, env: &Env, of: &Path) -> Result<(), Error> {
        Ok(baton_os::fs::replace(&Self::path(env, of), serde_json::json!(self).to_string().as_bytes())?)
    }

    pub fn forget(env: &Env, of: &Path) -> Result<(), Error> {
        let path = Self::path(env, of);
        if path.exists() {
            fs::remove_file(&path).map_err(FileError::at("remove", &path))?;
        }
        Ok(())
    }

    fn path(env: &Env, of: &Path) -> PathBuf {
        env.state_dir().join(format!("setup/{:016x}.json", hash(path_to_bytes(of))))
    }
}

/// `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>, Error> {
    match baton_os::fs::read_at_most(path, MAX_BYTES) {
        Ok(bytes) => {
            let text =
                String::from_utf8(bytes).ok().filter(|text| refuse_unmarked_utf16(text.as_bytes()).is_ok());
            text.map(Some)
                .ok_or_else(|| Error::Refused { path: path.to_owned(), reason: EditRefusal::Encoding })
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(FileError::at("read", path)(error).into()),
    }
}

/// A rename would get past the file's own mode, so that is looked at as well as its folder.
pub(super) fn is_read_only(path: &Path) -> bool {
    let target = target(path);
    let folder = target.ancestors().skip(1).find(|folder| folder.exists());
    target.metadata().is_ok_and(|metadata| metadata.permissions().readonly())
        || folder.is_some_and(|folder| !is_writable(folder))
}

/// The copy is not beside the file, where it could end up in a repository of dotfiles.
pub(super) fn back_up(env: &Env, path: &Path, text: &str) -> Result<PathBuf, Error> {
    let relative =
        path.strip_prefix(env.home()).unwrap_or(path).to_string_lossy().replace(['/', '\\', ':'], "_");
    let name = format!("{}.", relative.trim_start_matches(['.', '_']));
    let stem = format!("{name}{}", env.now().strftime("%Y%m%dT%H%M%SZ"));
    let (folder, mut copies) = (env.state_dir().join("backups"), 1);
    let mut backup = folder.join(&stem);
    while backup.exists() {
        copies += 1;
        backup = folder.join(format!("{stem}-{copies}"));
    }
    baton_os::fs::write_new(&backup, text.as_bytes())?;
    forget_older(&folder, &name, &backup).map_err(FileError::at("remove old backups in", folder))?;
    Ok(backup)
}

/// A backup holds whatever keys the file held, so only the last few of each file are kept.
fn forget_older(folder: &Path, name: &str, newest: &Path) -> io::Result<()> {
    let mut older = Vec::new();
    for entry in folder.read_dir()? {
        let (path, file) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let time = file.to_str().and_then(|file| file.strip_prefix(name));
        if time.is_some_and(|time| time.starts_with(|c: char| c.is_ascii_digit())) && path != newest {
            older.push((path.metadata()?.modified()?, path));
        }
    }
    older.sort();
    older.iter().rev().skip(BACKUPS_KEPT - 1).try_for_each(|(_, path)| fs::remove_file(path))
}

/// Writes or deletes the file that `path` leads to, in one step. False if it no longer holds `before`.
pub(super) fn replace(path: &Path, before: Option<&str>, after: Option<&str>) -> Result<bool, Error> {
    let target = target(path);
    let mut staged = None;
    if let Some(text) = after {
        let mut file = baton_os::fs::stage(&target)?;
        file.write_all(text.as_bytes())
            .and_then(|()| file.keep_owner_and_mode())
            .and_then(|()| file.as_file().sync_all())
            .map_err(FileError::at("write", path))?;
        staged = Some(file);
    }
    if read(path)?.as_deref() != before {
        return Ok(false);
    }
    match staged {
        Some(file) => file
            .commit(Durability::None, Existing::Replace)
            .map_err(|it| FileError::at("write", path)(it.source))?,
        None => delete(&target).map_err(FileError::at("remove", path))?,
    }
    Ok(true)
}

/// Removes the folders that this leaves empty too: baton's own, and the agent's folder of such files.
fn delete(path: &Path) -> io::Result<()> {
    const OWN: [&str; 3] = ["skills/baton", "skills/baton-hint", "plugins/baton-screen"];
    const SHARED: [&str; 3] = ["skills", "plugins", "extensions"];
    fs::remove_file(path)?;
    for folder in path.ancestors().skip(1) {
        let is_own = folder.ancestors().take(2).any(|dir| OWN.iter().any(|own| dir.ends_with(own)));
        let may_go = is_own || SHARED.iter().any(|shared| folder.ends_with(shared));
        if may_go && !folder.is_symlink() && folder.read_dir()?.next().is_none() {
            fs::remove_dir(folder)?;
        }
        if !is_own {
            break;
        }
    }
    Ok(())
}

/// Where `path` leads, even if nothing is there yet.
fn target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}
