//! What is kept on disk for one host: a folder of bundles, each beside a record in JSON.

use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::{Durability, Existing, remove_tree, write_atomic};
use baton_session::text::hash;
use baton_state::hosts::Host;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::remove;

/// Each JSON file in `folder` that holds a `T`, with its path.
pub(super) fn records_in<T: DeserializeOwned>(folder: &Path) -> Vec<(PathBuf, T)> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let read = |path: PathBuf| Some((path.clone(), serde_json::from_slice(&std::fs::read(path).ok()?).ok()?));
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).filter_map(read).collect()
}

pub(super) fn save_record(path: &Path, record: &impl Serialize) -> Result<(), FileError> {
    write_atomic(path, Durability::Full, Existing::Replace, |file| Ok(serde_json::to_writer(file, record)?))
}

/// The folder under `root` for this pairing with a host. A later pairing does not inherit it.
pub(super) fn folder_of(root: &Path, host: &Host) -> PathBuf {
    root.join(format!("{:016x}", hash(format!("{} {}", host.id, host.pairing))))
}

/// Removes the folders under `root` that belong to none of `hosts`.
pub(super) fn keep_folders_of<'a>(
    root: &Path,
    hosts: impl Iterator<Item = &'a Host>,
) -> Result<(), FileError> {
    let kept: Vec<PathBuf> = hosts.map(|host| folder_of(root, host)).collect();
    let all = std::fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
    all.filter(|folder| !kept.contains(folder))
        .try_for_each(|folder| remove_tree(&folder).map_err(FileError::at("remove", &folder)))
}

/// The path of the record that is called `name`.
pub(super) fn record_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{:016x}.json", hash(name)))
}

pub(super) fn bundle_beside(record: &Path) -> PathBuf {
    record.with_extension("baton")
}

/// The bundle goes first, so that a kill leaves none that no record names.
pub(super) fn remove_with_bundle(record: &Path) -> Result<(), FileError> {
    remove(&bundle_beside(record)).and_then(|()| remove(record))
}
