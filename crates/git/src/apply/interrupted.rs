//! A checkout cannot change in one step, so an apply that is killed leaves a marker in the repository.
//! The next apply of the same work takes back what that one wrote, and starts again.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::path_to_bytes;
use baton_os::lock::{self, Mode, Wait};
use serde::{Deserialize, Serialize};

use super::incoming::Incoming;
use super::undo;
use crate::objects::output::{TreeChange, TreeEntries, path_of};
use crate::repo::Repo;
use crate::{Error, paths, status};

const NAME: &str = "baton-apply";

/// What an apply set out to do.
#[derive(Serialize, Deserialize)]
pub(super) struct ApplyMarker {
    /// The tree of the files that it was writing.
    files: String,
    head: Option<String>,
    branch: Option<String>,
    /// The new worktree that it was making, as [`paths::quote`] spells it.
    worktree: Option<String>,
}

/// The marker of an apply that is under way. Its lock ends with the process.
pub(super) struct MarkerGuard {
    path: PathBuf,
    _lock: File,
}

impl ApplyMarker {
    pub fn set(
        repo: &Repo<'_>,
        incoming: &Incoming<'_>,
        worktree: Option<&Path>,
    ) -> Result<MarkerGuard, Error> {
        let path = repo.git_path(NAME)?;
        let mut file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&path)
            .map_err(FileError::at("write", &path))?;
        if matches!(try_lock(&file), Ok(false)) {
            return Err(Error::Busy { operation: "`baton resume --apply`" });
        }
        let held = MarkerGuard { _lock: file.try_clone().map_err(FileError::at("write", &path))?, path };
        let worktree = worktree.map(|root| paths::quote(&path_to_bytes(root)));
        let marker = Self {
            files: incoming.files.clone(),
            head: repo.head.clone(),
            branch: repo.branch.clone(),
            worktree,
        };
        let text = serde_json::json!(marker).to_string();
        baton_os::fs::truncate(&file, 0)
            .and_then(|()| file.write_all(text.as_bytes()))
            .map_err(FileError::at("write", &held.path))?;
        Ok(held)
    }

    /// The marker that a killed apply of this work left, unless the checkout has moved on since.
    pub fn left(repo: &Repo<'_>, incoming: &Incoming<'_>) -> Result<Option<Self>, Error> {
        let file = File::open(repo.git_path(NAME)?).ok().filter(|file| matches!(try_lock(file), Ok(true)));
        let marker = file.and_then(|file| serde_json::from_reader::<_, Self>(file).ok());
        let is_current = |marker: &Self| [&marker.head, &incoming.state.head].contains(&&repo.head);
        Ok(marker.filter(|marker| marker.files == incoming.files && is_current(marker)))
    }

    /// Puts the checkout back as it was before that apply. A file that has been edited since is left alone.
    pub fn take_back<'a>(&self, repo: &Repo<'a>, incoming: &Incoming<'a>) -> Result<(), Error> {
        tracing::debug!(root = %repo.root.display(), "taking back an apply that was killed");
        match self.worktree.as_deref().and_then(paths::unquote) {
            Some(root) => take_back_worktree(repo, incoming, &path_of(&root))?,
            None if incoming.is_in(repo)? => {}
            None => {
                let lock = repo.git_path("index.lock")?;
                if lock.exists() {
                    fs::remove_file(&lock).map_err(FileError::at("remove", lock))?;
                }
                undo::set_head(&repo.git, self.branch.as_ref(), self.head.as_ref())?;
                // The branch that was checked out may have been moved forward.
                if let Some(head) =
                    self.head.as_ref().filter(|_| self.branch == repo.branch && self.head != repo.head)
                {
                    repo.git.call(&["update-ref", "-m", undo::REFLOG, "HEAD", head], b"")?;
                }
                let changes =
                    incoming.temp.diff(incoming.temp.or_empty(self.head.as_ref()), &incoming.files)?;
                remove_written(repo, incoming, &changes)?;
                // The index is written last, so it still has the old files. Without --force, none is overwritten.
                let old = changes.iter().filter(|change| change.old.is_some()).map(|change| &change.path);
                let gone = old.filter(|path| paths::on_disk(&repo.root, path).symlink_metadata().is_err());
                repo.git.call(&["checkout-index", "--quiet", "-z", "--stdin"], &paths::joined(gone))?;
            }
        }
        let path = repo.git_path(NAME)?;
        Ok(fs::remove_file(&path).map_err(FileError::at("remove", path))?)
    }
}

impl Drop for MarkerGuard {
    fn drop(&mut self) {
        // A marker that stays costs the next apply a few checks.
        drop(fs::remove_file(&self.path));
    }
}

fn try_lock(file: &File) -> std::io::Result<bool> {
    lock::acquire(file, Mode::Exclusive, Wait::Never)
}

fn take_back_worktree<'a>(repo: &Repo<'a>, incoming: &Incoming<'a>, root: &Path) -> Result<(), Error> {
    let Some(new) = Repo::find(repo.git.env, root)?.filter(|new| new.root == root) else { return Ok(()) };
    if new.head != incoming.state.head || incoming.is_in(&new)? {
        return Ok(());
    }
    remove_written(&new, incoming, &incoming.temp.diff(&incoming.temp.empty_tree, &incoming.files)?)?;
    if root.read_dir().map_err(FileError::at("read", root))?.count() == 1 {
        undo::remove_worktree(repo, root)?;
    }
    Ok(())
}

/// Removes each file that is as the work has it, or empty, and the folders that this empties.
fn remove_written(repo: &Repo<'_>, incoming: &Incoming<'_>, changes: &[TreeChange]) -> Result<(), Error> {
    let (mut present, mut written) = (TreeEntries::new(), Vec::new());
    for TreeChange { path, new, .. } in changes.iter().filter(|change| change.new.is_some()) {
        match status::file_at(repo, path)? {
            Some(found) if found.is_file() && found.len() == 0 => written.push(path.clone()),
            Some(found) if found.is_file() || found.is_symlink() => {
                present.extend([(path.clone(), new.clone())])
            }
            _ => {}
        }
    }
    let stored = status::store(repo, &incoming.temp, &present)?;
    written.extend(
        present.into_iter().filter(|(path, new)| stored.get(path) == Some(new)).map(|(path, _)| path),
    );
    for place in written.iter().map(|path| paths::on_disk(&repo.root, path)) {
        fs::remove_file(&place).map_err(FileError::at("remove", &place))?;
        let mut folders = place.ancestors().skip(1).take_while(|folder| *folder != repo.root);
        // It stops at the first that is not empty.
        drop(folders.try_for_each(fs::remove_dir));
    }
    Ok(())
}
