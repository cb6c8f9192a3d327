//! Finds what an apply would overwrite. Git itself overwrites ignored files.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use baton_os::FileError;
use baton_os::fs::path_to_bytes;

use super::incoming::Incoming;
use super::replacement::Replacement;
use crate::objects::output::{TreeChange, TreeEntries, records};
use crate::repo::Repo;
use crate::status::{self, CheckoutStatus};
use crate::{Error, paths};

pub(crate) fn check<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    replacement: &Replacement,
) -> Result<(), Error> {
    if let Some(operation) = repo.unfinished()? {
        return Err(Error::Busy { operation });
    }
    let temp = &incoming.temp;
    let from = &replacement.tree(repo, incoming)?;
    let mut changes = temp.diff(from, &incoming.files)?;
    let mut status = CheckoutStatus::tracked(&temp.over(repo))?;
    for changes in [&mut status.staged, &mut status.unstaged] {
        changes.retain(|path, _| !replacement.settles(path));
    }
    let mut changed = status.changed();
    changed.extend(hidden_changes(repo, incoming, &changes)?);
    if !changed.is_empty() {
        return Err(match replacement.is_same_place {
            true => Error::ChangedOnBoth { paths: changed },
            false => Error::LocalChanges { paths: changed },
        });
    }
    // A file that is staged and then deleted needs its place too.
    changes.extend(temp.diff(from, &incoming.index)?.into_iter().filter(|change| change.old.is_none()));
    let is_file = |change: &&TreeChange| change.old.as_ref().is_some_and(|old| !old.is_submodule());
    let case = repo.case()?;
    let tracked: HashSet<_> = changes.iter().filter(is_file).map(|change| case.key(&change.path)).collect();
    let is_tracked = |path: &[u8]| tracked.contains(&case.key(path));
    let mut found = BTreeSet::new();
    for change in &changes {
        let Some(new) = &change.new else { continue };
        if new.is_submodule() && change.old.as_ref().is_some_and(|old| old.is_submodule()) {
            continue;
        }
        let is_dir =
            |path| paths::on_disk(&repo.root, path).symlink_metadata().is_ok_and(|found| found.is_dir());
        let first = paths::parents(&change.path).find(|parent| !is_dir(parent)).unwrap_or(&change.path);
        untracked(&repo.root, first, &is_tracked, &mut found)?;
    }
    if found.is_empty() { Ok(()) } else { Err(Error::InTheWay { paths: found.into_iter().collect() }) }
}

/// Collects the files at or below `path` that are not tracked.
fn untracked(
    root: &Path,
    path: &[u8],
    is_tracked: &dyn Fn(&[u8]) -> bool,
    found: &mut BTreeSet<String>,
) -> Result<(), Error> {
    let place = paths::on_disk(root, path);
    match place.symlink_metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
        Err(error) => return Err(FileError::at("read", place)(error).into()),
        Ok(dir) if dir.is_dir() => {
            for entry in place.read_dir().map_err(FileError::at("read", &place))? {
                let name = entry.map_err(FileError::at("read", &place))?.file_name();
                untracked(root, &[path, b"/", &path_to_bytes(Path::new(&name))].concat(), is_tracked, found)?;
            }
        }
        Ok(_) => found.extend((!is_tracked(path)).then(|| paths::show(path))),
    }
    Ok(())
}

/// Edits that `assume-unchanged` or `skip-worktree` keeps out of the status, to files that would be written.
fn hidden_changes<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    changes: &[TreeChange],
) -> Result<Vec<String>, Error> {
    let listed = incoming.temp.over(repo).run(&["ls-files", "-v", "-z"], b"")?;
    let marked: HashSet<_> = records(&listed)
        .filter(|record| !record.starts_with(b"H "))
        .filter_map(|record| record.get(2..))
        .collect();
    let mut present = TreeEntries::new();
    for TreeChange { path, old, .. } in
        changes.iter().filter(|change| marked.contains(change.path.as_slice()))
    {
        if status::file_at(repo, path)?.is_some() {
            present.insert(path.clone(), old.clone());
        }
    }
    let stored = status::store(repo, &incoming.temp, &present)?;
    let differing = present.iter().filter(|(path, old)| stored.get(*path) != Some(old));
    Ok(differing.map(|(path, _)| paths::show(path)).collect())
}
