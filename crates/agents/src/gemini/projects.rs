//! A session does not record its directory. The folder that it is in stands for one.

use std::path::{Path, PathBuf};

use baton_os::fs::{self, RealPath};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::read::json::with_parsed;
use crate::read::side_file;
use crate::write::as_compared;

const MARKER: &str = ".project_root";

pub(super) struct Projects {
    root: PathBuf,
    /// Directories and their folders' names, from `projects.json`.
    registry: Vec<(String, String)>,
}

impl Projects {
    /// The markers decide, and the CLI rebuilds its registry from them, so a bad registry counts as empty.
    pub fn load(root: &Path) -> Self {
        let text = side_file::text(&root.join("projects.json"));
        let registry = with_parsed(text, |file| {
            file.get("projects")
                .fields()
                .map(|(directory, name)| (directory.to_owned(), name.display()))
                .collect()
        });
        Self { root: root.to_owned(), registry: registry.unwrap_or_default() }
    }

    /// Older releases named the folder by a hash of the directory.
    pub fn directory_of(&self, folder: &str) -> Option<String> {
        let is_owner = |(directory, name): &&(String, String)| {
            name == folder || (folder.len() == 64 && hash(directory) == folder)
        };
        let recorded = self
            .marker("tmp", folder)
            .or_else(|| self.registry.iter().find(is_owner).map(|(directory, _)| directory.clone()));
        recorded.map(in_own_case)
    }

    /// The folder of `cwd`'s sessions, which is created by the CLI's rule if it has none.
    pub fn claim_folder(&self, cwd: &str) -> Result<PathBuf, Error> {
        let (tmp, cwd) = (self.root.join("tmp"), &*as_compared(cwd));
        let owner = |name: &str| {
            self.directory_of(name).or_else(|| self.marker("history", name)).map(|it| as_compared(&it))
        };
        let registered =
            self.registry.iter().filter(|(directory, _)| directory == cwd).map(|(_, name)| name.clone());
        let existing = tmp
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        let marked = existing.filter(|name| self.marker("tmp", name).is_some());
        let slug = slug(cwd);
        let mut fresh = std::iter::once(slug.clone()).chain((1..).map(|number| format!("{slug}-{number}")));
        let is_ours = |name: &String| fs::can_be_name(name) && owner(name).as_deref() == Some(cwd);
        let name = registered
            .chain(marked)
            .find(is_ours)
            .or_else(|| fresh.find(|name| owner(name).is_none_or(|owner| owner == cwd)));
        let folder = tmp.join(name.unwrap_or_default());
        match fs::write_new(&folder.join(MARKER), cwd.as_bytes()) {
            Err(_) if as_compared(side_file::text(&folder.join(MARKER)).trim()) == cwd => Ok(folder),
            written => Ok(written.map(|()| folder)?),
        }
    }

    fn marker(&self, base: &str, folder: &str) -> Option<String> {
        let text = side_file::text(&self.root.join(base).join(folder).join(MARKER));
        Some(text.trim().to_owned()).filter(|directory| !directory.is_empty())
    }
}

/// On Windows the CLI records a directory in lower case.
fn in_own_case(directory: String) -> String {
    let real = || Path::new(&directory).real_path().ok()?.into_os_string().into_string().ok();
    let real = baton_session::path::is_windows(&directory).then(real).flatten();
    real.filter(|real| as_compared(real) == directory).unwrap_or(directory)
}

pub(super) fn hash(directory: &str) -> String {
    hex::encode(Sha256::digest(directory))
}

fn slug(cwd: &str) -> String {
    let name = baton_session::path::names(cwd).next_back().unwrap_or_default().to_lowercase();
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "project".to_owned() } else { words.join("-") }
}
