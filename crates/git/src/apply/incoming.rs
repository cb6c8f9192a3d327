//! Rebuilds another person's state in a temporary repository, and checks it there.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::{names, partial_clone};
use crate::objects::output::{TreeChange, TreeEntries};
use crate::objects::temp_repo::{TempRepo, outcome, shown};
use crate::repo::Repo;
use crate::run::lines;
use crate::state::{COMMITS, STAGED, UNSTAGED, UNTRACKED};
use crate::status::{self, CheckoutStatus};
use crate::{CodeState, Error, LeftOutReason, MAX_FILE_BYTES, MAX_TOTAL_BYTES, lfs, parts, paths};

pub(super) struct Incoming<'a> {
    pub temp: TempRepo<'a>,
    pub state: &'a CodeState,
    /// The tree of the index.
    pub index: String,
    /// The tree of the working directory, with the untracked files.
    pub files: String,
    /// New in the unstaged changes, as after `git add --intent-to-add`.
    pub intended: Vec<Vec<u8>>,
}

impl<'a> Incoming<'a> {
    pub fn read(repo: &Repo<'a>, state: &'a CodeState, dir: &Path) -> Result<Self, Error> {
        names::check_system(state.listed().filter_map(|path| paths::unquote(path)))?;
        partial_clone::fetch_base(repo, state)?;
        let temp = TempRepo::new(repo)?;
        parts::unbundle(&temp, state, dir)?;
        lfs::check(&temp, &state.lfs_files)?;
        let head = temp.or_empty(state.head.as_ref());
        if !state.commits.is_empty() {
            let listed = temp.over(repo).text(&["rev-list", "--stdin"], &parts::range(state));
            let listed = listed.map_err(Error::blame(COMMITS))?;
            // A shallow clone lists fewer, if it ends at one of them.
            let named: BTreeSet<_> = state.commits.iter().map(|commit| commit.id.as_str()).collect();
            if !listed.lines().any(|id| id == head) || !listed.lines().all(|id| named.contains(id)) {
                return Err(Error::refused(format!("{COMMITS} does not hold the commits that are listed")));
            }
            let required: Vec<_> = state.required().cloned().collect();
            check(&temp, &temp.introduced(&required, head).map_err(Error::blame(COMMITS))?)?;
        }
        temp.git.call(&["read-tree", head], b"")?;
        let (index, _) = patch(&temp, head, dir, STAGED, &state.staged)?;
        let (tracked, unstaged) = patch(&temp, &index, dir, UNSTAGED, &state.unstaged)?;
        let (files, untracked) = patch(&temp, &tracked, dir, UNTRACKED, &state.untracked)?;
        if untracked.iter().any(|change| change.old.is_some()) {
            return Err(Error::refused(format!("{UNTRACKED} changes a tracked file")));
        }
        let intended =
            unstaged.into_iter().filter(|change| change.old.is_none()).map(|change| change.path).collect();
        names::check_case(repo, &temp, &files)?;
        Ok(Self { temp, state, index, files, intended })
    }

    /// Whether the checkout is in this state already, apart from untracked files of its own.
    pub fn is_in(&self, repo: &Repo<'a>) -> Result<bool, Error> {
        if repo.head != self.state.head {
            return Ok(false);
        }
        let status = CheckoutStatus::tracked(&self.temp.over(repo))?;
        let staged = outcome(&self.temp.diff(self.temp.or_empty(repo.head.as_ref()), &self.index)?);
        let changes = self.temp.diff(&self.index, &self.files)?;
        let mut wanted = outcome(&changes);
        if status.staged != staged || !status.unstaged.keys().all(|path| wanted.contains_key(path)) {
            return Ok(false);
        }
        let mut present = TreeEntries::new();
        for TreeChange { path, old, new } in changes {
            let found = status::file_at(repo, &path)?;
            match (found, new) {
                (None, None) => {}
                (Some(found), Some(_)) if found.is_file() || found.is_symlink() => {
                    present.extend([(path, old)])
                }
                _ => return Ok(false),
            }
        }
        wanted.retain(|_, entry| entry.is_some());
        Ok(status::store(repo, &self.temp, &present)? == wanted)
    }

    /// The objects that the commits and the index need, and those of a `backup` commit, for `pack-objects`.
    pub fn objects(&self, repo: &Repo<'a>, backup: Option<&str>) -> Result<Vec<u8>, Error> {
        let mut tips = vec![self.index.clone()];
        if let Some(backup) = backup {
            tips.extend(repo.head.iter().map(|head| format!("^{head}")).chain([backup.to_owned()]));
        }
        if !self.intended.is_empty() {
            tips.push(self.temp.alone.text(&["hash-object", "-w", "--stdin"], b"")?);
        }
        let input = [parts::range(self.state), lines(tips)].concat();
        self.temp.over(repo).run(&["rev-list", "--objects", "--no-object-names", "--stdin"], &input)
    }
}

/// Applies a patch to the temporary index, which holds `from`.
fn patch(
    temp: &TempRepo<'_>,
    from: &str,
    dir: &Path,
    name: &str,
    listed: &[String],
) -> Result<(String, Vec<TreeChange>), Error> {
    if listed.is_empty() {
        return Ok((from.into(), Vec::new()));
    }
    let args = ["apply", "--cached", "--whitespace=nowarn", "--unidiff-zero"];
    let applied = temp.git.stream(&args, parts::open(dir, name)?, |out| io::copy(out, &mut io::sink()));
    let tree = applied.and_then(|_| temp.alone.text(&["write-tree", "--missing-ok"], b""));
    let tree = tree.map_err(Error::blame(name))?;
    let changes = temp.diff(from, &tree)?;
    if BTreeSet::from_iter(&shown(&changes)) != BTreeSet::from_iter(listed) {
        return Err(Error::refused(format!("{name} does not change the files that are listed")));
    }
    if changes
        .iter()
        .flat_map(|change| change.old.iter().chain(&change.new))
        .any(|entry| entry.is_submodule())
    {
        return Err(Error::refused(format!("{name} changes a submodule")));
    }
    check(temp, &changes)?;
    Ok((tree, changes))
}

fn check(temp: &TempRepo<'_>, changes: &[TreeChange]) -> Result<(), Error> {
    let refuse =
        |path: &[u8], reason: LeftOutReason| Err(Error::refused(format!("{} {reason}", paths::show(path))));
    let blob = |change: &TreeChange| change.new.clone().filter(|new| !new.is_submodule()).map(|new| new.id);
    let sizes = temp.sizes(changes.iter().filter_map(blob))?;
    let mut total = 0;
    for change in changes {
        if !paths::is_safe(&change.path) {
            return refuse(&change.path, LeftOutReason::UnsafePath);
        }
        match blob(change).map_or(Some(0), |id| sizes.get(&id).copied()) {
            None => return refuse(&change.path, LeftOutReason::Unreadable),
            Some(size) if size > MAX_FILE_BYTES => return refuse(&change.path, LeftOutReason::TooLarge),
            Some(size) if total + size > MAX_TOTAL_BYTES => {
                return refuse(&change.path, LeftOutReason::OverTotal);
            }
            Some(size) => total += size,
        }
    }
    names::check_system(changes.iter().map(|change| change.path.clone()))?;
    match temp.unsafe_links(changes.iter())?.into_iter().min() {
        Some(path) => refuse(path, LeftOutReason::UnsafeLink),
        None => Ok(()),
    }
}
