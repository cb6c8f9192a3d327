//! Makes commits from objects, with no index and no working tree.

use std::ffi::OsStr;
use std::path::Path;

use baton_git::objects::{FILE_MODE, FOLDER_MODE, FolderEntry, TreeFolder};

use super::Repository;
use crate::Error;

/// A change to one folder.
pub(crate) struct Edit {
    pub folder: String,
    pub add: Vec<FolderEntry>,
    pub remove: Vec<FolderEntry>,
    pub message: String,
    pub is_signed: bool,
}

impl Repository<'_> {
    pub fn add_bytes(&self, name: &str, bytes: &[u8]) -> Result<FolderEntry, Error> {
        let object = self.git.text(&["hash-object", "-w", "--no-filters", "--stdin"], bytes)?;
        Ok(FolderEntry { mode: FILE_MODE.into(), object, name: name.into() })
    }

    /// The entry has no name yet.
    pub fn add_file(&self, path: &Path) -> Result<FolderEntry, Error> {
        let arguments = ["hash-object", "-w", "--no-filters", "--"].map(OsStr::new);
        let object = self.git.run(&[&arguments[..], &[path.as_os_str()]].concat(), b"")?;
        Ok(FolderEntry {
            mode: FILE_MODE.into(),
            object: String::from_utf8_lossy(&object).trim().into(),
            name: Vec::new(),
        })
    }

    /// Whether the user has git sign every commit.
    pub fn signs_always(&self) -> Result<bool, Error> {
        Ok(self.git.ask(&["config", "--type=bool", "commit.gpgSign"])?.as_deref() == Some("true"))
    }

    pub fn can_sign(&self) -> Result<bool, Error> {
        Ok(self.signs_always()? || self.git.ask(&["config", "user.signingKey"])?.is_some())
    }

    pub(crate) fn commit(&self, parent: Option<&str>, edit: &Edit) -> Result<String, Error> {
        let tree = self.write_tree(parent, "", edit)?;
        let mut arguments = vec!["commit-tree", &tree];
        arguments.extend(parent.into_iter().flat_map(|parent| ["-p", parent]));
        arguments.extend(edit.is_signed.then_some("-S"));
        let mut git = self.git.clone();
        let has_address = git.ask(&["config", "user.email"])?.is_some() || git.env.var("EMAIL").is_some();
        if !has_address {
            git = git.setting("user.email", &self.author.address);
        }
        if git.ask(&["config", "user.name"])?.is_none() {
            git = git.setting("user.name", &self.author.name);
        }
        git.text(&arguments, format!("{}\n", edit.message).as_bytes()).map_err(|error| match error {
            baton_git::Error::Git { message, .. } if edit.is_signed => Error::CannotSign { detail: message },
            other => other.into(),
        })
    }

    /// The new tree of `path`, which is the edit's folder or one above it.
    fn write_tree(&self, parent: Option<&str>, path: &str, edit: &Edit) -> Result<String, Error> {
        let folder = TreeFolder { git: &self.git, path: path.to_owned() };
        let mut entries = parent.map(|parent| folder.entries(parent)).transpose()?.unwrap_or_default();
        let added = match edit.folder[path.len()..].split('/').find(|name| !name.is_empty()) {
            Some(name) => {
                let object = self.write_tree(parent, &folder.path_of(name), edit)?;
                vec![FolderEntry { mode: FOLDER_MODE.into(), object, name: name.into() }]
            }
            None => {
                entries.retain(|entry| !edit.remove.contains(entry));
                edit.add.clone()
            }
        };
        entries.retain(|entry| added.iter().all(|new| new.name != entry.name));
        let record = |FolderEntry { mode, object, name }: &FolderEntry| {
            let kind = match mode.as_str() {
                FOLDER_MODE => "tree",
                "160000" => "commit",
                _ => "blob",
            };
            [format!("{mode} {kind} {object}\t").as_bytes(), name, b"\0"].concat()
        };
        Ok(self.git.text(
            &["mktree", "-z", "--missing"],
            &entries.iter().chain(&added).flat_map(record).collect::<Vec<_>>(),
        )?)
    }
}
