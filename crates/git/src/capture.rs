//! The sender's side.

use std::collections::HashSet;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use baton_session::Redactor;
use baton_state::Env;

use super::output::{TreeChange, TreeEntries, TreeEntry, path_of, records};
use super::received::Received;
use super::repo::Repo;
use super::run::Git;
use super::scratch::{TempRepo, outcome, shown};
use super::screen::OutgoingFilter;
use super::status::{self, CheckoutStatus};
use super::{
    CodeState, Error, LeftOut, LeftOutReason, MAX_FILE_BYTES, MAX_TOTAL_BYTES, branch, history, parts, paths,
    remote,
};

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
    let scratch = TempRepo::new(&repo)?;
    let work = Work::read(&repo, &scratch, &filters)?;
    let wanted: Vec<Vec<u8>> = include.iter().map(|path| in_repository(env, &repo.root, path)).collect();
    let mut screen = OutgoingFilter::new(&scratch, known.clone(), &wanted);
    let mut chosen = choose(&repo, &scratch, &mut screen, &work)?;
    // A secret that was found late may stand bare in something that was read early.
    if screen.redactor.known() > known.known() {
        screen = OutgoingFilter::new(&scratch, screen.redactor, &wanted);
        chosen = choose(&repo, &scratch, &mut screen, &work)?;
    }
    let (mut state, trees) = chosen;
    let prefix = Git::new(env, &env.cwd().join(dir)).run(&["rev-parse", "--show-prefix"], b"")?;
    let prefix = path_of(&prefix);
    let directory = prefix.as_os_str().as_bytes().strip_suffix(b"/").unwrap_or_default();
    if paths::is_safe(directory) && !screen.holds_secret(directory) {
        state.directory = paths::show(directory);
    }
    Received::describe(&repo, &scratch, &trees[3], &mut state)?;
    state.included = std::mem::take(&mut screen.included).into_iter().collect();
    parts::write(&repo, &scratch, &state, &trees, &screen, &env.cwd().join(parts_dir))?;
    *known = screen.redactor;
    Ok(Some(state))
}

/// A path that the user typed, as git would name it. One that leads out of the repository was meant from its root.
pub fn in_repository(env: &Env, root: &Path, path: &Path) -> Vec<u8> {
    let whole = env.resolve(path);
    let inside = path.strip_prefix(":").or_else(|_| whole.strip_prefix(root)).unwrap_or(path);
    let names = inside.components().filter(|name| *name != std::path::Component::CurDir);
    names.collect::<PathBuf>().as_os_str().as_bytes().to_vec()
}

/// The state, and the trees between which its patches lead.
fn choose(
    repo: &Repo<'_>,
    scratch: &TempRepo<'_>,
    screen: &mut OutgoingFilter<'_>,
    work: &Work,
) -> Result<(CodeState, [String; 4]), Error> {
    let remote = remote::names(repo)?.into_iter().next();
    let url = remote.as_ref().map(|name| remote::url(repo, name)).transpose()?.flatten();
    let mut state = CodeState {
        object_format: repo.format,
        remote: url.map(|url| screen.redact(&url)),
        branch: repo
            .branch
            .clone()
            .filter(|name| branch::is_valid(name) && !screen.holds_secret(name.as_bytes())),
        unfinished: repo.unfinished()?.map(str::to_owned),
        ..CodeState::default()
    };
    if repo.branch.as_ref().is_some_and(|name| screen.holds_secret(name.as_bytes())) {
        state.left_out.push(LeftOut::because(LeftOutReason::Secret));
    }
    history::choose(repo, scratch, screen, remote.as_deref(), &mut state)?;
    let mut left_out: Vec<_> =
        work.skipped.iter().map(|(path, reason)| screen.name(path, (*reason, None))).collect();
    let mut step =
        |from: &str, to: &str, only_adds| sift(scratch, screen, from, to, only_adds, &mut left_out);

    // The changes of commits that stay behind are in the index too, and so travel as staged.
    let head = scratch.or_empty(state.head.as_ref()).to_owned();
    let (index, staged) =
        step(&head, &scratch.tree(scratch.or_empty(repo.head.as_ref()), &work.staged)?, false)?;
    let (tracked, unstaged) = step(&index, &scratch.tree(&index, &work.unstaged)?, false)?;
    let (all, untracked) = step(&tracked, &scratch.tree(&tracked, &work.untracked)?, true)?;
    (state.staged, state.unstaged, state.untracked) = (shown(&staged), shown(&unstaged), shown(&untracked));
    left_out.sort_by(|a, b| a.path.cmp(&b.path));
    left_out.dedup();
    state.left_out.extend(left_out);
    Ok((state, [head, index, tracked, all]))
}

/// Goes from one tree towards another as far as may travel, and gives the tree that this reaches.
fn sift(
    scratch: &TempRepo<'_>,
    screen: &mut OutgoingFilter<'_>,
    from: &str,
    to: &str,
    only_adds: bool,
    left_out: &mut Vec<LeftOut>,
) -> Result<(String, Vec<TreeChange>), Error> {
    let changes = scratch.diff(from, to)?;
    let mut verdicts = screen.judge(&changes, &[])?;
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
            Some(reason) => left_out.push(screen.name(&change.path, reason)),
            None => kept.push(change.clone()),
        }
    }
    Ok((scratch.tree(from, &outcome(&kept))?, kept))
}

/// What is not committed, stored in the scratch repository.
struct Work {
    staged: TreeEntries,
    unstaged: TreeEntries,
    untracked: TreeEntries,
    skipped: Vec<(Vec<u8>, LeftOutReason)>,
}

impl Work {
    fn read<'a>(repo: &Repo<'a>, scratch: &TempRepo<'a>, filters: &HashSet<String>) -> Result<Self, Error> {
        let CheckoutStatus { staged, unstaged, untracked } = CheckoutStatus::of(&scratch.over(repo))?;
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
            let filtered = filtered(repo, scratch, filters, &files)?;
            let mut present = TreeEntries::new();
            for (path, entry) in files {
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
            to.extend(status::store(repo, scratch, &present)?);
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

/// A filter such as Git LFS writes into `.git`, and what it makes is of no use without that.
fn turn_off_filters(repo: &mut Repo<'_>) -> Result<HashSet<String>, Error> {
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
    scratch: &TempRepo<'a>,
    filters: &HashSet<String>,
    files: &[(Vec<u8>, Option<TreeEntry>)],
) -> Result<HashSet<Vec<u8>>, Error> {
    if filters.is_empty() {
        return Ok(HashSet::new());
    }
    let input = paths::joined(files.iter().map(|(path, _)| path));
    let output = scratch.over(repo).run(&["check-attr", "-z", "--stdin", "filter"], &input)?;
    let fields: Vec<_> = records(&output).collect();
    let found =
        fields.as_chunks().0.iter().filter(|[_, _, name]| filters.contains(&*String::from_utf8_lossy(name)));
    Ok(found.map(|[path, ..]| path.to_vec()).collect())
}
