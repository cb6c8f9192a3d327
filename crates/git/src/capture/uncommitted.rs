//! Copies a checkout's staged, unstaged and untracked changes into a temporary repository.

use std::collections::HashSet;
use std::fs::File;

use crate::lfs::Pointer;
use crate::objects::output::{TreeEntries, TreeEntry, records};
use crate::objects::temp_repo::TempRepo;
use crate::repo::Repo;
use crate::status::{self, CheckoutStatus};
use crate::{Error, LeftOutReason, MAX_FILE_BYTES, MAX_TOTAL_BYTES, paths};

/// What is not committed, stored in the temporary repository.
pub(super) struct Uncommitted {
    pub staged: TreeEntries,
    pub unstaged: TreeEntries,
    pub untracked: TreeEntries,
    pub skipped: Vec<(Vec<u8>, LeftOutReason)>,
}

impl Uncommitted {
    pub fn read<'a>(repo: &Repo<'a>, temp: &TempRepo<'a>, filters: &HashSet<String>) -> Result<Self, Error> {
        let CheckoutStatus { staged, unstaged, untracked } = CheckoutStatus::of(&temp.over(repo))?;
        let mut work =
            Self { staged, unstaged: TreeEntries::new(), untracked: TreeEntries::new(), skipped: Vec::new() };
        let mut untracked: Vec<_> = untracked.into_iter().map(|path| (path, None)).collect();
        // Small files are the likeliest to be somebody's work, so they get the room first.
        untracked.sort_by_cached_key(|(path, _)| {
            paths::on_disk(&repo.root, path).symlink_metadata().ok().map(|found| found.len())
        });
        let mut room = MAX_TOTAL_BYTES;
        for (files, to) in [(Vec::from_iter(unstaged), &mut work.unstaged), (untracked, &mut work.untracked)]
        {
            let filtered = filtered(repo, temp, filters, &files)?;
            let mut present = TreeEntries::new();
            for (path, entry) in files {
                // With its filter off, git takes a file for changed once it has been touched.
                if filtered.contains(&path) && is_unchanged_lfs_file(repo, temp, &path, entry.as_ref())? {
                    continue;
                }
                match size_of(repo, &path, entry.as_ref()) {
                    Err(reason) => {
                        work.skipped.push((path.strip_suffix(b"/").unwrap_or(&path).into(), reason))
                    }
                    Ok(None) => to.extend([(path, None)]),
                    Ok(Some(_)) if filtered.contains(&path) => {
                        work.skipped.push((path, LeftOutReason::Filtered))
                    }
                    Ok(Some(size)) if size > room => work.skipped.push((path, LeftOutReason::OverTotal)),
                    Ok(Some(size)) => {
                        room -= size;
                        present.insert(path, entry);
                    }
                }
            }
            to.extend(status::store(repo, temp, &present)?);
        }
        Ok(work)
    }
}

/// None if the file was deleted.
fn size_of(repo: &Repo<'_>, path: &[u8], entry: Option<&TreeEntry>) -> Result<Option<u64>, LeftOutReason> {
    if path.ends_with(b"/") || entry.is_some_and(TreeEntry::is_submodule) {
        return Err(LeftOutReason::Repository);
    }
    if !paths::is_safe(path) {
        return Err(LeftOutReason::UnsafePath);
    }
    let Some(found) = status::file_at(repo, path).map_err(|_| LeftOutReason::Unreadable)? else {
        return Ok(None);
    };
    if found.len() > MAX_FILE_BYTES {
        return Err(LeftOutReason::TooLarge);
    }
    let is_readable =
        found.is_symlink() || found.is_file() && File::open(paths::on_disk(&repo.root, path)).is_ok();
    if is_readable { Ok(Some(found.len())) } else { Err(LeftOutReason::Unreadable) }
}

fn is_unchanged_lfs_file(
    repo: &Repo<'_>,
    temp: &TempRepo<'_>,
    path: &[u8],
    in_index: Option<&TreeEntry>,
) -> Result<bool, Error> {
    let is_file = status::file_at(repo, path).is_ok_and(|found| found.is_some_and(|found| found.is_file()));
    let Some(entry) = in_index.filter(|_| is_file) else { return Ok(false) };
    let matches = |pointer: Pointer| {
        File::open(paths::on_disk(&repo.root, path)).and_then(|file| pointer.matches(file))
    };
    Ok(Pointer::in_each(temp, &[entry])?.remove(0).is_some_and(|pointer| matches(pointer).unwrap_or(false)))
}

/// A filter such as Git LFS writes into `.git`, and what it makes is of no use without that.
pub(super) fn turn_off_filters(repo: &mut Repo<'_>) -> Result<HashSet<String>, Error> {
    let keys = repo.git.ask(&["config", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$"])?;
    let name = |key: &str| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned());
    let names: HashSet<_> = keys.unwrap_or_default().lines().filter_map(name).collect();
    for name in &names {
        for (key, value) in [("clean", ""), ("process", ""), ("required", "false")] {
            repo.git = repo.git.clone().setting(format!("filter.{name}.{key}"), value);
        }
    }
    Ok(names)
}

fn filtered<'a>(
    repo: &Repo<'a>,
    temp: &TempRepo<'a>,
    filters: &HashSet<String>,
    files: &[(Vec<u8>, Option<TreeEntry>)],
) -> Result<HashSet<Vec<u8>>, Error> {
    if filters.is_empty() {
        return Ok(HashSet::new());
    }
    let input = paths::joined(files.iter().map(|(path, _)| path));
    let output = temp.over(repo).run(&["check-attr", "-z", "--stdin", "filter"], &input)?;
    let fields: Vec<_> = records(&output).collect();
    let found =
        fields.as_chunks().0.iter().filter(|[_, _, name]| filters.contains(&*String::from_utf8_lossy(name)));
    Ok(found.map(|[path, ..]| path.to_vec()).collect())
}
