//! Which of a checkout's uncommitted changes give way to work that has grown out of them.

use std::collections::{BTreeSet, HashSet};

use super::incoming::Incoming;
use super::received::Superseded;
use crate::objects::output::{TreeEntries, TreeEntry, records};
use crate::objects::temp_repo::outcome;
use crate::repo::Repo;
use crate::status::{self, CheckoutStatus};
use crate::{Error, MAX_FILE_BYTES, paths};

/// A change that is in neither list is in the way.
#[derive(Default)]
pub(super) struct Replacement {
    /// The files that the work has superseded, as they are on disk.
    pub replaced: TreeEntries,
    /// The changed files that the other host has not changed.
    pub kept: BTreeSet<Vec<u8>>,
    /// What is staged of those.
    pub kept_staged: TreeEntries,
    /// What the work has for those of them that it does not have as HEAD does.
    passed_over: TreeEntries,
    /// The work is the user's own, and this is the checkout and the commit that it left from, or last came to.
    pub is_same_place: bool,
}

impl Replacement {
    pub fn find<'a>(
        repo: &Repo<'a>,
        incoming: &Incoming<'a>,
        superseded: &Superseded,
    ) -> Result<Self, Error> {
        let (temp, git) = (&incoming.temp, incoming.temp.over(repo));
        let head = temp.or_empty(repo.head.as_ref());
        let (new_files, new_index) =
            (temp.diff(head, &incoming.files)?, outcome(&temp.diff(head, &incoming.index)?));
        let CheckoutStatus { staged, unstaged, .. } = CheckoutStatus::tracked(&git)?;

        // Each changed path, with what the index has for it.
        let mut changed: TreeEntries = staged.clone().into_iter().chain(unstaged).collect();
        let tracked: HashSet<Vec<u8>> = changed.keys().cloned().collect();
        let others = git.run(&["ls-files", "--others", "--exclude-standard", "-z"], b"")?;
        let added = new_files.iter().filter(|change| change.old.is_none()).map(|change| &change.path[..]);
        // A file that is renamed only in its case seems to be there already, where the disk ignores that.
        let case = repo.case()?;
        let removed: HashSet<_> =
            new_files.iter().filter(|it| it.new.is_none()).map(|it| case.key(&it.path)).collect();
        let added = added.filter(|path| !removed.contains(&case.key(path)));
        for path in records(&others).filter(|path| superseded.has_path(path)).chain(added) {
            changed.entry(path.to_vec()).or_default();
        }
        let (on_disk, new_files) = (read(repo, incoming, &changed)?, outcome(&new_files));

        let left_out =
            incoming.state.left_out.iter().filter_map(|each| paths::unquote(each.path.as_deref()?));
        let left_out: HashSet<Vec<u8>> = left_out.collect();
        let is_same_place =
            superseded.is_own && superseded.has_branch(repo.branch.as_deref(), repo.head.as_deref());
        let mut replacement = Self { is_same_place, ..Self::default() };
        for (path, in_index) in changed {
            let is_touched = new_files.contains_key(&path) || new_index.contains_key(&path);
            let is_held = |entry: &Option<TreeEntry>| {
                superseded.has_file(&path, entry.as_ref())
                    || [&new_files, &new_index].iter().any(|new| new.get(&path) == Some(entry))
            };
            let file = on_disk
                .get(&path)
                .filter(|file| is_held(file) && (!staged.contains_key(&path) || is_held(&in_index)));
            let mut new_versions = [&new_files, &new_index].into_iter().filter_map(|new| new.get(&path));
            let is_unchanged_there = new_versions.all(|entry| superseded.is_shared(&path, entry.as_ref()));
            match file.filter(|_| is_touched || !left_out.contains(&path)) {
                Some(None) if !tracked.contains(&path) => {}
                Some(file) => replacement.replaced.extend([(path, file.clone())]),
                None if is_same_place && is_unchanged_there && (is_touched || tracked.contains(&path)) => {
                    replacement
                        .passed_over
                        .extend(new_files.get(&path).map(|new| (path.clone(), new.clone())));
                    replacement
                        .kept_staged
                        .extend(staged.contains_key(&path).then(|| (path.clone(), in_index)));
                    replacement.kept.insert(path);
                }
                None => {}
            }
        }
        Ok(replacement)
    }

    /// How the tree that the checkout changes from differs from HEAD's. A file that is the same there as in the
    /// work is not written.
    pub fn start(&self) -> TreeEntries {
        self.replaced.clone().into_iter().chain(self.passed_over.clone()).collect()
    }

    /// That tree.
    pub fn tree(&self, repo: &Repo<'_>, incoming: &Incoming<'_>) -> Result<String, Error> {
        incoming.temp.tree(incoming.temp.or_empty(repo.head.as_ref()), &self.start())
    }

    pub fn settles(&self, path: &[u8]) -> bool {
        self.replaced.contains_key(path) || self.kept.contains(path)
    }
}

/// The files as they are on disk. One that could never have travelled is left out.
fn read<'a>(repo: &Repo<'a>, incoming: &Incoming<'a>, files: &TreeEntries) -> Result<TreeEntries, Error> {
    let (mut present, mut absent) = (TreeEntries::new(), TreeEntries::new());
    for (path, entry) in files {
        match status::file_at(repo, path)? {
            None => absent.extend([(path.clone(), None)]),
            Some(found) if (found.is_file() || found.is_symlink()) && found.len() <= MAX_FILE_BYTES => {
                present.extend([(path.clone(), entry.clone())]);
            }
            Some(_) => {}
        }
    }
    Ok(status::store(repo, &incoming.temp, &present)?.into_iter().chain(absent).collect())
}
