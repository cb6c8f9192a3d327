//! A project is a git repository with its subfolders and worktrees, or else a folder.
//!
//! Git's own small files are read, and git is not run, since this is asked about every session.

use std::fs;
use std::path::{Path, PathBuf};

use baton_os::fs::RealPath;
use baton_session::{Session, path};
use baton_state::Env;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Project {
    /// In one of these spellings of a directory.
    At(Vec<PathBuf>),
    /// In or below one of these directories.
    Under(Vec<PathBuf>),
    /// In or below any directory of this name, or in a worktree of a repository of this name.
    Named(String),
}

impl Project {
    /// A path, or a bare word for a directory of that name anywhere.
    pub fn parse(env: &Env, text: &str) -> Self {
        // Another system's path can still be a session's directory.
        if (path::is_windows(text) || text.starts_with('/')) && !Path::new(text).is_absolute() {
            Self::Under(vec![text.into()])
        } else if text.contains(std::path::is_separator) || [".", "..", "~"].contains(&text) {
            Self::under(&env.resolve(Path::new(text)))
        } else {
            Self::Named(text.to_lowercase())
        }
    }

    pub fn at(dir: &Path) -> Self {
        Self::At(spellings(dir))
    }

    /// For the root of a checkout, that includes the repository's other checkouts.
    pub fn under(dir: &Path) -> Self {
        Self::Under(spellings(dir).into_iter().chain(checkouts(dir)).collect())
    }

    pub fn holds(&self, session: &Session) -> bool {
        session.cwd.as_deref().is_some_and(|cwd| self.holds_directory(cwd))
    }

    pub(crate) fn holds_directory(&self, cwd: &str) -> bool {
        let inside = |dir: &PathBuf| path::inside(&dir.to_string_lossy(), cwd);
        match self {
            Self::At(dirs) => dirs.iter().filter_map(inside).any(|rest| rest.is_empty()),
            Self::Under(dirs) => dirs.iter().any(|dir| inside(dir).is_some()),
            Self::Named(name) => {
                let checkout =
                    || Path::new(cwd).ancestors().find(|dir| dir.is_absolute() && dir.join(".git").exists());
                path::names(cwd).any(|part| part.to_lowercase() == *name)
                    || checkout().is_some_and(|root| name_of(root).to_lowercase() == *name)
            }
        }
    }
}

/// The name of the project that `dir` is in on this machine, if that is a repository.
pub fn project_name(env: &Env, dir: &Path) -> Option<String> {
    env.checkout_of(dir).filter(|_| dir.is_absolute()).map(name_of)
}

/// Most agents record a directory with its links resolved, but it may be gone by now.
pub(crate) fn spellings(dir: &Path) -> Vec<PathBuf> {
    std::iter::once(dir.to_owned()).chain(dir.real_path()).collect()
}

fn name_of(checkout: &Path) -> String {
    let repository = shared_git_dir(checkout).unwrap_or_else(|| checkout.to_owned());
    // A bare repository is `shop.git`, or `.bare` in `shop`.
    let mut names = repository.iter().rev().map(|name| name.to_string_lossy());
    let name = names.find(|name| ![".git", ".bare"].contains(&&**name)).unwrap_or_default();
    name.trim_end_matches(".git").to_owned()
}

/// The folder that a worktree shares with the repository's other checkouts. `None` for any other checkout.
fn shared_git_dir(checkout: &Path) -> Option<PathBuf> {
    let own = checkout.join(small_file(&checkout.join(".git"))?.strip_prefix("gitdir: ")?);
    own.join(small_file(&own.join("commondir"))?).real_path().ok()
}

/// The roots of all checkouts of the repository that has one at `root`.
pub(crate) fn checkouts(root: &Path) -> Vec<PathBuf> {
    let shared = shared_git_dir(root).unwrap_or_else(|| root.join(".git"));
    let worktrees = fs::read_dir(shared.join("worktrees")).into_iter().flatten().flatten();
    let links =
        worktrees.filter_map(|entry| Some(entry.path().join(small_file(&entry.path().join("gitdir"))?)));
    let main = Some(shared).filter(|shared| shared.ends_with(".git") && shared.is_dir());
    main.into_iter().chain(links).filter_map(|link| link.parent()?.real_path().ok()).collect()
}

fn small_file(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| baton_os::fs::read_at_most(path, 64 << 10).ok())??;
    Some(String::from_utf8_lossy(&bytes).trim().to_owned())
}
