//! The receiver's side: rebuilds the sender's work, checks it, and puts it in a checkout or a new worktree.

mod branch;
mod incoming;
mod inspect;
mod interrupted;
mod keys;
mod names;
mod obstacles;
mod packed;
mod partial_clone;
pub(crate) mod received;
mod replacement;
mod switch;
mod undo;

use std::path::{Path, PathBuf};

use baton_os::fs::RealPath;
use baton_state::Env;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::objects::output::records;
use crate::repo::Repo;
use crate::{CodeState, Error, lfs, paths};
use incoming::Incoming;
use interrupted::ApplyMarker;
use received::{Received, Superseded};
use replacement::Replacement;

pub use inspect::{Checkout, inspect};
pub use packed::Captured;
pub use received::Arrival;
pub use switch::REPLACED;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ApplyTarget {
    /// The checkout that the directory is in.
    Here,
    /// A new worktree of its repository, by default beside it.
    Worktree(Option<PathBuf>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Applied {
    /// The session's directory, or the root if the result has no such directory.
    pub cwd: PathBuf,
    pub root: PathBuf,
    /// None if the checkout stays detached.
    pub branch: Option<String>,
    pub is_new_branch: bool,
    /// The branch or commit that the checkout left, if it did.
    pub switched_from: Option<String>,
    /// The work was there, and nothing was written.
    pub already_there: bool,
    /// The uncommitted files that the work had grown out of, and has replaced.
    pub replaced: Vec<String>,
    /// The changed files that the other host had not changed, which are as they were.
    pub kept: Vec<String>,
}

/// Recreates the sender's state, all or nothing. With `dry_run` it makes every check and writes nothing.
pub fn apply(
    env: &Env,
    dir: &Path,
    state: &CodeState,
    parts_dir: &Path,
    target: ApplyTarget,
    arrival: Option<&Arrival>,
    dry_run: bool,
) -> Result<Applied, Error> {
    state.validate()?;
    let mut repo = Repo::require(env, dir)?;
    repo.require_base(state)?;
    let incoming = Incoming::read(&repo, state, &env.cwd().join(parts_dir))?;
    if let Some(marker) = ApplyMarker::left(&repo, &incoming)? {
        // What is in the way cannot be told until it has been taken back.
        if dry_run {
            return Ok(Applied::at(&repo.root, state.branch.clone()));
        }
        marker.take_back(&repo, &incoming)?;
        repo = Repo::require(env, &repo.root)?;
    }
    let superseded = arrival.map(|work| Superseded::by(&repo, state, work)).transpose()?.flatten();
    let known = superseded
        .as_ref()
        .filter(|_| arrival.is_some_and(|work| work.is_known) && target == ApplyTarget::Here);
    let is_old = known.map(|known| known.is_all_shared(&incoming)).transpose()? == Some(true);
    let mut applied = match target {
        // To apply it again would undo whatever has been done here since.
        _ if is_old => Applied { already_there: true, ..Applied::at(&repo.root, repo.branch.clone()) },
        ApplyTarget::Here => here(&repo, &incoming, superseded.as_ref(), dry_run)?,
        ApplyTarget::Worktree(path) => {
            beside(&repo, &incoming, path.map(|path| env.resolve(&path)), dry_run)?
        }
    };
    tracing::debug!(root = %applied.root.display(), applied.already_there, dry_run, "applied the code");
    if !dry_run {
        lfs::store(&repo, &incoming.temp, &state.lfs_files)?;
        lfs::fill_in(env, &applied.root, &state.lfs_files)?;
    }
    if let Some(work) = arrival.filter(|_| !dry_run && !is_old) {
        Received::save(&Repo::require(env, &applied.root)?, &incoming, work)?;
    }
    if let Some(directory) = paths::unquote(&state.directory).filter(|directory| !directory.is_empty()) {
        let cwd = paths::on_disk(&applied.root, &directory);
        let is_real = cwd.is_dir() && cwd.real_path().is_ok_and(|real| real == cwd);
        if is_real || dry_run && has_directory(&incoming, &directory)? {
            applied.cwd = cwd;
        }
    }
    Ok(applied)
}

fn here<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    superseded: Option<&Superseded>,
    dry_run: bool,
) -> Result<Applied, Error> {
    let state = incoming.state;
    let replacement = superseded.map(|superseded| Replacement::find(repo, incoming, superseded));
    let replacement = replacement.transpose()?.unwrap_or_default();
    let changes = incoming.temp.diff(&replacement.tree(repo, incoming)?, &incoming.files)?;
    let overwritten =
        changes.iter().map(|change| &change.path).filter(|path| replacement.replaced.contains_key(*path));
    let replaced: Vec<String> = overwritten.map(|path| paths::show(path)).collect();
    if replaced.is_empty() && incoming.is_in(repo)? {
        return Ok(Applied { already_there: true, ..Applied::at(&repo.root, repo.branch.clone()) });
    }
    // Any repository has all that a whole history needs, so this alone stops one replacing another project.
    let commits = state.commits.iter().map(|commit| &commit.id);
    if state.base.is_none() && repo.head.is_some() && repo.missing(commits)?.len() == state.commits.len() {
        return Err(Error::Unrelated);
    }
    obstacles::check(repo, incoming, &replacement)?;
    let stays = state.branch.is_none() && repo.head == state.head;
    let own = superseded.filter(|superseded| superseded.is_own);
    let branch = if stays { None } else { Some(branch::choose(repo, incoming, own, true)?) };
    if !dry_run {
        switch::here(repo, incoming, branch.as_ref(), &replacement)?;
    }
    let kept = replacement.kept.iter().map(|path| paths::show(path)).collect();
    let applied = Applied { replaced, kept, ..Applied::at(&repo.root, repo.branch.clone()) };
    let Some(branch) = branch else { return Ok(applied) };
    Ok(Applied {
        is_new_branch: branch.is_new,
        switched_from: repo.branch.clone().or(repo.head.clone()).filter(|from| *from != branch.name),
        branch: Some(branch.name),
        ..applied
    })
}

fn beside<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    path: Option<PathBuf>,
    dry_run: bool,
) -> Result<Applied, Error> {
    let path = path.map(|path| real(&path));
    for (root, _) in repo.worktrees()? {
        let is_meant = path.as_ref().map_or(root != repo.root, |path| *path == root);
        if is_meant
            && let Some(other) = Repo::find(repo.git.env, &root)?.filter(|other| other.root == root)
            && incoming.is_in(&other)?
        {
            return Ok(Applied { already_there: true, ..Applied::at(&root, other.branch) });
        }
    }
    let root = path.unwrap_or_else(|| free_path(&repo.root, &branch::label(incoming.state)));
    if root.symlink_metadata().is_ok() && !root.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::WorktreeExists { path: root });
    }
    let branch = branch::choose(repo, incoming, None, false)?;
    if !dry_run {
        switch::in_worktree(repo, incoming, &branch, &root)?;
    }
    Ok(Applied { is_new_branch: branch.is_new, ..Applied::at(&root, Some(branch.name)) })
}

impl Applied {
    fn at(root: &Path, branch: Option<String>) -> Self {
        Self { cwd: root.into(), root: root.into(), branch, ..Self::default() }
    }
}

fn free_path(root: &Path, label: &str) -> PathBuf {
    let sibling = |suffix: String| {
        let mut path = root.as_os_str().to_owned();
        path.push(format!("-{suffix}"));
        PathBuf::from(path)
    };
    branch::numbered(label).map(sibling).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// As git will report it: with links resolved, as far as it exists.
fn real(path: &Path) -> PathBuf {
    path.real_path().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.into(),
    })
}

fn has_directory(incoming: &Incoming<'_>, directory: &[u8]) -> Result<bool, Error> {
    let listed =
        incoming.temp.git.run(&["ls-tree", "-r", "-d", "-z", "--name-only", &incoming.files], b"")?;
    Ok(records(&listed).any(|path| path == directory))
}
