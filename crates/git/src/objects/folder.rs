//! Reads files and history from git's objects. There is never a working tree, so no link, filter or
//! attribute in a repository has any effect.

use std::io::Write;

use baton_session::text::one_line;

use super::output;
use crate::run::Git;
use crate::{Commit, Error};

pub const FILE_MODE: &str = "100644";
pub const FOLDER_MODE: &str = "040000";

/// An entry of a tree. Its name is whatever a writer chose, and goes on no command line unchecked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FolderEntry {
    pub mode: String,
    pub object: String,
    pub name: Vec<u8>,
}

/// An entry that a commit wrote or removed.
pub struct FolderChange {
    pub commit: String,
    pub before: Option<FolderEntry>,
    pub after: Option<FolderEntry>,
}

/// One folder of a repository. An empty `path` is the root.
pub struct TreeFolder<'a> {
    pub git: &'a Git<'a>,
    pub path: String,
}

impl FolderEntry {
    fn named(name: &[u8], output::TreeEntry { mode, id }: output::TreeEntry) -> Self {
        Self { mode, object: id, name: name.into() }
    }

    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.name).into_owned()
    }

    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

impl TreeFolder<'_> {
    /// Empty if the folder does not exist.
    pub fn entries(&self, commit: &str) -> Result<Vec<FolderEntry>, Error> {
        self.list(&["ls-tree", "-z", "--full-tree", commit])
    }

    /// With those of the folders below, whose names then have a `/`.
    pub fn all_files(&self, commit: &str) -> Result<Vec<FolderEntry>, Error> {
        self.list(&["ls-tree", "-z", "--full-tree", "-r", commit])
    }

    /// `None` unless it is a plain file of at most `most` bytes.
    pub fn size(&self, entry: &FolderEntry, most: u64) -> Result<Option<u64>, Error> {
        // One that was too large to be fetched with the rest has no size.
        let size = || self.git.text(&["cat-file", "--batch-check=%(objectsize)"], entry.object.as_bytes());
        let size = entry.is_file().then(size).transpose()?;
        Ok(size.and_then(|size| size.parse().ok()).filter(|size| *size <= most))
    }

    /// `None` unless it is a plain file of at most `most` bytes of UTF-8.
    pub fn text(&self, entry: &FolderEntry, most: u64) -> Result<Option<String>, Error> {
        let mut bytes = Vec::new();
        let read = self.size(entry, most)?.map(|_| self.copy(entry, &mut bytes)).transpose()?;
        Ok(read.and_then(|()| String::from_utf8(bytes).ok()))
    }

    pub fn copy(&self, entry: &FolderEntry, to: &mut dyn Write) -> Result<(), Error> {
        self.git.copy(&["cat-file", "blob", &entry.object], b"", to)
    }

    /// The last commit up to `commit` that touched a file, whose `name` has been checked.
    pub fn last_commit(&self, commit: &str, name: &str) -> Result<Option<Commit>, Error> {
        let path = self.path_of(name);
        let text = self
            .git
            .text(&["rev-list", "-1", "--encoding=UTF-8", "--format=%s", commit, "--", &path], b"")?;
        let (id, subject) = text.split_once('\n').unwrap_or((&text, ""));
        Ok(id.strip_prefix("commit ").map(|id| Commit { id: id.to_owned(), subject: one_line(subject, 200) }))
    }

    /// What the commits that `rev-list` gives for `selection` did to the folder's own entries.
    pub fn changes(&self, selection: &[&str]) -> Result<Vec<FolderChange>, Error> {
        let commits = self.git.run(&[&["rev-list", "--reverse"], selection, &["--"]].concat(), b"")?;
        let mut arguments = vec!["diff-tree", "--stdin", "-z", "--root", "--no-renames", "--no-abbrev"];
        if !self.path.is_empty() {
            arguments.extend(["-r", "--", &self.path]);
        }
        let output = self.git.run(&arguments, &commits)?;
        let changes = output::changes(&output).ok_or_else(|| Error::unreadable("diff-tree"))?;
        let own = |(commit, output::TreeChange { path, old, new })| {
            let name = self.name_in(&path).filter(|name| !name.contains(&b'/'))?;
            let [before, after] = [old, new].map(|entry| Some(FolderEntry::named(name, entry?)));
            Some(FolderChange { commit, before, after })
        };
        Ok(changes.into_iter().filter_map(own).collect())
    }

    pub fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) }
    }

    fn name_in<'p>(&self, path: &'p [u8]) -> Option<&'p [u8]> {
        path.strip_prefix(self.path_of("").as_bytes())
    }

    fn list(&self, arguments: &[&str]) -> Result<Vec<FolderEntry>, Error> {
        let (inside, mut arguments) = (self.path_of(""), arguments.to_vec());
        if !inside.is_empty() {
            arguments.extend(["--", &inside]);
        }
        let output = self.git.run(&arguments, b"")?;
        let entries = output::tree(&output).ok_or_else(|| Error::unreadable("ls-tree"))?.into_iter();
        Ok(entries.filter_map(|(path, entry)| Some(FolderEntry::named(self.name_in(path)?, entry))).collect())
    }
}
