//! The steps that put a checkout back as it was, after an apply has failed or was killed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::RealPath;

use super::incoming::Incoming;
use crate::objects::output::TreeChange;
use crate::repo::Repo;
use crate::run::Git;
use crate::{Error, paths, status};

pub(super) const REFLOG: &str = "baton: apply";

/// Takes back one step of an apply.
pub(super) type UndoStep<'u> = Box<dyn FnOnce() -> Result<(), Error> + 'u>;
pub(super) type Undo<'u> = Vec<UndoStep<'u>>;

/// Notes how the files stand, and gives the step that puts them back, however far a checkout got.
pub(super) fn restore_files<'u>(
    repo: &'u Repo<'_>,
    incoming: &'u Incoming<'_>,
    from: &str,
) -> Result<UndoStep<'u>, Error> {
    let changes = incoming.temp.diff(from, &incoming.files)?;
    let (mut dirs, mut saved) = (BTreeSet::new(), Vec::new());
    for (at, TreeChange { path, .. }) in changes.iter().enumerate() {
        let place = paths::on_disk(&repo.root, path);
        dirs.extend(
            paths::parents(path).map(|parent| paths::on_disk(&repo.root, parent)).chain([place.clone()]),
        );
        if status::file_at(repo, path)?.is_some() {
            let backup = incoming.temp.path(&format!("saved-{at}"));
            copy(&place, &backup)?;
            saved.push((backup, place));
        }
    }
    let is_dir = |dir: &PathBuf| dir.real_path().is_ok_and(|real| real == *dir && real.is_dir());
    let (old_dirs, new_dirs): (Vec<_>, Vec<_>) = dirs.into_iter().partition(is_dir);
    Ok(Box::new(move || {
        // Every step is tried: a file that cannot be written is most likely one that was not.
        let mut results = Vec::new();
        let intact: BTreeSet<_> =
            saved.iter().filter(|(backup, place)| is_same(backup, place)).map(|pair| &pair.1).collect();
        for TreeChange { path, .. } in &changes {
            let place = paths::on_disk(&repo.root, path);
            if !intact.contains(&place) && status::file_at(repo, path).is_ok_and(|found| found.is_some()) {
                results.push(remove_file(place)());
            }
        }
        results.extend(new_dirs.iter().rev().filter(|dir| is_dir(dir)).map(|dir| remove_dir(dir)));
        results.extend(old_dirs.iter().map(|dir| create_dir(dir)));
        let changed = saved.iter().filter(|(_, place)| !intact.contains(place));
        results.extend(changed.map(|(backup, place)| copy(backup, place)));
        results.into_iter().collect()
    }))
}

pub(super) fn remove_worktree(repo: &Repo<'_>, root: &Path) -> Result<(), Error> {
    let word = OsStr::new;
    repo.git.call(&[word("worktree"), word("remove"), word("--force"), root.as_os_str()], b"")
}

pub(super) fn set_head(git: &Git<'_>, branch: Option<&String>, commit: Option<&String>) -> Result<(), Error> {
    match (branch, commit) {
        (Some(branch), _) => {
            git.call(&["symbolic-ref", "-m", REFLOG, "HEAD", &format!("refs/heads/{branch}")], b"")
        }
        (None, Some(commit)) => git.call(&["update-ref", "--no-deref", "-m", REFLOG, "HEAD", commit], b""),
        (None, None) => Ok(()),
    }
}

/// Copies a file or a link. The time is kept, because git judges an index and its files by it.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<(), Error> {
    let copy = || {
        let found = from.symlink_metadata()?;
        if found.is_symlink() {
            return baton_os::fs::symlink(&from.read_link()?, to);
        }
        fs::copy(from, to)?;
        baton_os::fs::set_modified(to, found.modified()?)
    };
    Ok(copy().map_err(FileError::at("write", to))?)
}

/// Whether the file at `place` has not been written since it was copied.
fn is_same(backup: &Path, place: &Path) -> bool {
    let mark = |path: &Path| {
        let found = path.symlink_metadata().ok()?;
        Some(path.read_link().map_err(|_| (found.modified().ok(), found.len(), found.permissions())))
    };
    mark(backup) == mark(place)
}

pub(super) fn remove_file<'u>(path: PathBuf) -> UndoStep<'u> {
    Box::new(move || Ok(baton_os::fs::remove_file(&path).map_err(FileError::at("remove", &path))?))
}

pub(super) fn remove_dir(dir: &Path) -> Result<(), Error> {
    if dir.is_dir() { Ok(fs::remove_dir(dir).map_err(FileError::at("remove", dir))?) } else { Ok(()) }
}

pub(super) fn create_dir(dir: &Path) -> Result<(), Error> {
    Ok(fs::create_dir_all(dir).map_err(FileError::at("create", dir))?)
}
