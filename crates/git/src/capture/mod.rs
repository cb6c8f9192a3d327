//! The sender's side: chooses the commits and changes that may be sent, and writes them as parts.

mod filter;
mod history;
mod lfs_content;
mod uncommitted;
mod write_parts;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use baton_os::fs::path_to_bytes;
use baton_session::Redactor;
use baton_state::Env;

use crate::apply::received::{Received, versions_of};
use crate::objects::output::{TreeChange, TreeEntry};
use crate::objects::temp_repo::{TempRepo, outcome, shown};
use crate::repo::Repo;
use crate::run::Git;
use crate::state::is_branch_name;
use crate::{Captured, CodeState, Error, LeftOut, LeftOutReason, paths, remote};
use filter::OutgoingFilter;
use uncommitted::{Uncommitted, turn_off_filters};
use write_parts::write_parts;

/// Writes the work in `dir`'s repository into `parts_dir`. None outside a repository.
///
/// The files in or below `include` travel even if they hold a secret. As in git, `:/PATH` is from the root.
/// A secret that `known` has seen is recognised even where nothing gives it away. It learns the code's too.
pub fn capture(
    env: &Env,
    dir: &Path,
    parts_dir: &Path,
    include: &[PathBuf],
    known: &mut Redactor,
) -> Result<Option<CodeState>, Error> {
    let Some(mut repo) = Repo::find(env, dir)? else { return Ok(None) };
    let filters = turn_off_filters(&mut repo)?;
    let temp = TempRepo::new(&repo)?;
    let work = Uncommitted::read(&repo, &temp, &filters)?;
    let wanted: Vec<Vec<u8>> = include.iter().map(|path| in_repository(env, &repo.root, path)).collect();
    let mut outgoing = OutgoingFilter::new(&temp, known.clone(), &wanted);
    let mut chosen = choose(&repo, &temp, &mut outgoing, &work)?;
    // A secret that was found late may stand bare in something that was read early.
    if outgoing.redactor.known() > known.known() {
        outgoing = OutgoingFilter::new(&temp, outgoing.redactor, &wanted);
        chosen = choose(&repo, &temp, &mut outgoing, &work)?;
    }
    let (mut state, trees) = chosen;
    let prefix = Git::new(env, &env.cwd().join(dir)).run(&["rev-parse", "--show-prefix"], b"")?;
    let directory = prefix.strip_suffix(b"/\n").unwrap_or_default();
    if paths::is_safe(directory) && !outgoing.holds_secret(directory) {
        state.directory = paths::show(directory);
    }
    let checkout_branch = state.branch.clone();
    Received::describe(&repo, &temp, &trees[3], &mut state)?;
    state.captured = Some(Captured {
        root: repo.root.clone(),
        versions: versions_of(&temp, &state, &trees[1], &trees[3])?.1,
        renamed_from: checkout_branch.filter(|name| Some(name) != state.branch.as_ref()),
    });
    tracing::debug!(commits = state.commits.len(), left_out = state.left_out.len(), "captured the code");
    state.included = std::mem::take(&mut outgoing.included).into_iter().collect();
    write_parts(&repo, &temp, &state, &trees, &outgoing, &env.cwd().join(parts_dir))?;
    *known = outgoing.redactor;
    Ok(Some(state))
}

/// A path that the user typed, as git would name it. One that leads out of the repository was meant from its root.
pub fn in_repository(env: &Env, root: &Path, path: &Path) -> Vec<u8> {
    let whole = env.resolve(path);
    let inside = path.strip_prefix(":").or_else(|_| whole.strip_prefix(root)).unwrap_or(path);
    let names = inside.components().filter(|name| *name != std::path::Component::CurDir);
    path_to_bytes(&names.collect::<PathBuf>()).into_owned()
}

/// The state, and the trees between which its patches lead.
fn choose(
    repo: &Repo<'_>,
    temp: &TempRepo<'_>,
    outgoing: &mut OutgoingFilter<'_>,
    work: &Uncommitted,
) -> Result<(CodeState, [String; 4]), Error> {
    let remote = remote::names(repo)?.into_iter().next();
    let url = remote.as_ref().map(|name| remote::url(repo, name)).transpose()?.flatten();
    let mut state = CodeState {
        object_format: repo.format,
        remote: url.map(|url| outgoing.redact(&url)),
        branch: repo
            .branch
            .clone()
            .filter(|name| is_branch_name(name) && !outgoing.holds_secret(name.as_bytes())),
        unfinished: repo.unfinished()?.map(str::to_owned),
        ..CodeState::default()
    };
    if repo.branch.as_ref().is_some_and(|name| outgoing.holds_secret(name.as_bytes())) {
        state.left_out.push(LeftOut::because(LeftOutReason::Secret));
    }
    history::choose(repo, temp, outgoing, remote.as_deref(), &mut state)?;
    let mut left_out: Vec<_> =
        work.skipped.iter().map(|(path, reason)| outgoing.name(path, (*reason, None))).collect();
    let mut step = |from: &str, to: &str, only_adds| {
        sendable_changes(temp, outgoing, from, to, only_adds, &mut left_out)
    };

    // The changes of commits that stay behind are in the index too, and so travel as staged.
    let head = temp.or_empty(state.head.as_ref()).to_owned();
    let (index, staged) = step(&head, &temp.tree(temp.or_empty(repo.head.as_ref()), &work.staged)?, false)?;
    let (tracked, unstaged) = step(&index, &temp.tree(&index, &work.unstaged)?, false)?;
    let (all, untracked) = step(&tracked, &temp.tree(&tracked, &work.untracked)?, true)?;
    (state.staged, state.unstaged, state.untracked) = (shown(&staged), shown(&unstaged), shown(&untracked));
    left_out.sort_by(|a, b| a.path.cmp(&b.path));
    left_out.dedup();
    state.left_out.extend(left_out);
    lfs_content::choose(repo, temp, outgoing, &index, &mut state)?;
    Ok((state, [head, index, tracked, all]))
}

/// Goes from one tree towards another as far as may travel, and gives the tree that this reaches.
fn sendable_changes(
    temp: &TempRepo<'_>,
    outgoing: &mut OutgoingFilter<'_>,
    from: &str,
    to: &str,
    only_adds: bool,
    left_out: &mut Vec<LeftOut>,
) -> Result<(String, Vec<TreeChange>), Error> {
    let changes = temp.diff(from, to)?;
    let mut verdicts = outgoing.objections(&changes, &[])?;
    let (mut staying, mut above_staying) = (HashSet::new(), HashSet::new());
    for (change, verdict) in changes.iter().zip(&mut verdicts) {
        if change.old.iter().chain(&change.new).any(TreeEntry::is_submodule) {
            *verdict = Some((LeftOutReason::Repository, None));
        } else if only_adds && change.old.is_some() {
            *verdict = verdict.or(Some((LeftOutReason::Depends, None)));
        }
        if verdict.is_some() && change.old.is_some() {
            staying.insert(change.path.as_slice());
            above_staying.extend(paths::parents(&change.path));
        }
    }
    let mut kept = Vec::new();
    for (change, verdict) in changes.iter().zip(verdicts) {
        // A file in place of a directory, or the reverse, would remove what has to stay.
        let displaces = above_staying.contains(change.path.as_slice())
            || paths::parents(&change.path).any(|parent| staying.contains(parent));
        match verdict.or(displaces.then_some((LeftOutReason::Depends, None))) {
            Some(reason) => left_out.push(outgoing.name(&change.path, reason)),
            None => kept.push(change.clone()),
        }
    }
    Ok((temp.tree(from, &outcome(&kept))?, kept))
}
