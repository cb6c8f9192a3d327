//! baton's own folders, which `setup --remove` keeps and `setup --purge` deletes.

use baton_os::FileError;
use baton_state::Env;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OwnFolder {
    /// `settings`, `data`, `state` or `cache`.
    pub kind: &'static str,
    pub path: String,
    /// What is in the folder, in words.
    pub holds: &'static str,
}

pub(super) fn existing(env: &Env) -> Vec<OwnFolder> {
    let all = [
        ("settings", env.xdg_config().join("baton"), "config.toml"),
        ("data", env.data_dir(), "your keys, the archive, the handoff store, and what you have received"),
        ("state", env.state_dir(), "contacts, hosts, messages, and backups of agents' settings"),
        ("cache", env.cache_dir(), "the search index"),
    ];
    all.into_iter()
        .filter(|(_, path, _)| path.symlink_metadata().is_ok())
        .map(|(kind, path, holds)| OwnFolder { kind, path: path.to_string_lossy().into_owned(), holds })
        .collect()
}

/// Returns the folders that it deleted.
pub(super) fn delete_all(env: &Env) -> Result<Vec<OwnFolder>, FileError> {
    let folders = existing(env);
    for OwnFolder { path, .. } in &folders {
        baton_os::fs::remove_tree(path.as_ref()).map_err(FileError::at("remove", path))?;
    }
    Ok(folders)
}
