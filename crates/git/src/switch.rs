//! The only code that writes to a receiver's repository. Each step is noted, so that it can be undone.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use super::branch::Branch;
use super::incoming::Incoming;
use super::interrupted::Mark;
use super::output::TreeChange;
use super::replacement::Replacement;
use super::repo::Repo;
use super::run::Git;
use super::{Error, paths, status};

/// Holds the files that the latest apply replaced. Its reflog has the earlier ones.
pub const REPLACED: &str = "refs/baton/replaced";
pub(super) const REFLOG: &str = "baton: apply";

type Undo<'u> = Vec<Box<dyn FnOnce() -> Result<(), Error> + 'u>>;

pub(super) fn here<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    branch: Option<&Branch>,
    replacement: &Replacement,
) -> Result<(), Error> {
    all_or_nothing(repo, incoming, None, |undo| {
        let index = repo.git_path("index")?;
        let lock = index.with_extension("lock");
        File::create_new(&lock).map_err(Error::io("create", &lock))?;
        undo.push(remove_file(lock.clone()));
        let next = incoming.scratch.path("next");
        if index.exists() {
            copy(&index, &next)?;
        }
        let from = &replacement.tree(repo, incoming)?;
        let git = incoming.scratch.over(repo).index(&next);
        incoming.scratch.put(&git, &replacement.start())?;
        // A file that was only touched would count as changed.
        git.ask(&["update-index", "-q", "--ignore-submodules", "--refresh"])?;
        git.call(&["read-tree", "--dry-run", "-m", "-u", from, &incoming.files], b"")?;
        let backup = (!replacement.replaced.is_empty()).then(|| commit(repo, incoming, from)).transpose()?;
        import(repo, incoming, backup.as_deref(), undo)?;
        if let Some(backup) = backup {
            let old = repo.git.ask(&["rev-parse", "--quiet", "--verify", REPLACED])?;
            set_ref(repo, REPLACED.to_owned(), old, backup, undo)?;
        }
        undo.push(restore_files(repo, incoming, from)?);
        check_out(&git, incoming, from)?;
        incoming.scratch.put(&git, &replacement.kept_staged)?;
        copy(&next, &lock)?;
        if let Some(branch) = branch {
            place_branch(repo, incoming, branch, undo)?;
            if repo.branch.as_ref() != Some(&branch.name) {
                set_head(&repo.git, Some(&branch.name), None)?;
                undo.push(Box::new(|| set_head(&repo.git, repo.branch.as_ref(), repo.head.as_ref())));
            }
        }
        fs::rename(&lock, &index).map_err(Error::io("write", &index))
    })
}

pub(super) fn in_worktree<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    branch: &Branch,
    root: &Path,
) -> Result<(), Error> {
    all_or_nothing(repo, incoming, Some(root), |undo| {
        import(repo, incoming, None, undo)?;
        place_branch(repo, incoming, branch, undo)?;
        let absent: Vec<_> = root.ancestors().take_while(|dir| !dir.exists()).map(PathBuf::from).collect();
        let existed = absent.is_empty();
        undo.push(Box::new(move || {
            if existed {
                return fs::create_dir_all(root).map_err(Error::io("create", root));
            }
            absent.iter().try_for_each(|dir| remove_dir(dir))
        }));
        let (name, path) = (OsStr::new(&branch.name), root.as_os_str());
        let word = OsStr::new;
        let how = match incoming.state.head {
            Some(_) => [word("--no-checkout"), word("--"), path, name],
            None => [word("--orphan"), word("-b"), name, path],
        };
        repo.git.call(&[&[word("worktree"), word("add"), word("--quiet")][..], &how].concat(), b"")?;
        undo.push(Box::new(move || remove_worktree(repo, root)));
        let new = Repo::require(repo.git.env, root)?;
        let git = incoming.scratch.over(&new).index(&new.git_path("index")?);
        check_out(&git, incoming, &incoming.scratch.empty_tree)
    })
}

pub(super) fn remove_worktree(repo: &Repo<'_>, root: &Path) -> Result<(), Error> {
    let word = OsStr::new;
    repo.git.call(&[word("worktree"), word("remove"), word("--force"), root.as_os_str()], b"")
}

fn all_or_nothing<'u>(
    repo: &Repo<'_>,
    incoming: &Incoming<'_>,
    worktree: Option<&Path>,
    steps: impl FnOnce(&mut Undo<'u>) -> Result<(), Error>,
) -> Result<(), Error> {
    let _uninterrupted = baton_os::temp::uninterrupted();
    let _mark = Mark::set(repo, incoming, worktree)?;
    let mut undo = Undo::new();
    let Err(cause) = steps(&mut undo) else { return Ok(()) };
    let failures: Vec<_> = undo.into_iter().rev().filter_map(|step| step().err()).collect();
    Err(match failures.into_iter().next() {
        Some(source) => Error::NotRestored { cause: cause.into(), source: source.into() },
        None => cause,
    })
}

/// Checks out every file as if it were tracked, and then takes the index back to what was staged.
fn check_out(git: &Git<'_>, incoming: &Incoming<'_>, from: &str) -> Result<(), Error> {
    git.call(&["read-tree", "-m", "-u", from, &incoming.files], b"")?;
    git.call(&["read-tree", "-m", "-i", &incoming.index], b"")?;
    if incoming.intended.is_empty() {
        return Ok(());
    }
    let args = ["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
    git.call(&args, &paths::joined(&incoming.intended))
}

/// Notes how the files stand, and gives the step that puts them back, however far a checkout got.
fn restore_files<'u>(
    repo: &'u Repo<'_>,
    incoming: &'u Incoming<'_>,
    from: &str,
) -> Result<Box<dyn FnOnce() -> Result<(), Error> + 'u>, Error> {
    let changes = incoming.scratch.diff(from, &incoming.files)?;
    let (mut dirs, mut saved) = (BTreeSet::new(), Vec::new());
    for (at, TreeChange { path, .. }) in changes.iter().enumerate() {
        let place = paths::on_disk(&repo.root, path);
        dirs.extend(
            paths::parents(path).map(|parent| paths::on_disk(&repo.root, parent)).chain([place.clone()]),
        );
        if status::file_at(repo, path).map_err(Error::io("read", &place))?.is_some() {
            let backup = incoming.scratch.path(&format!("saved-{at}"));
            copy(&place, &backup)?;
            saved.push((backup, place));
        }
    }
    let is_dir = |dir: &PathBuf| dir.canonicalize().is_ok_and(|real| real == *dir && real.is_dir());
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
        results.extend(old_dirs.iter().map(|dir| fs::create_dir_all(dir).map_err(Error::io("create", dir))));
        let changed = saved.iter().filter(|(_, place)| !intact.contains(place));
        results.extend(changed.map(|(backup, place)| copy(backup, place)));
        results.into_iter().collect()
    }))
}

/// Moves the new objects into the repository, as one pack.
fn import<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    backup: Option<&str>,
    undo: &mut Undo<'_>,
) -> Result<(), Error> {
    const EMPTY_PACK: u64 = 12;
    let mut pack = Git::input(b"")?;
    incoming.scratch.git.copy(
        &["pack-objects", "-q", "--local", "--stdout"],
        &incoming.objects(repo, backup)?,
        &mut pack,
    )?;
    let size = pack.stream_position().and_then(|size| pack.rewind().map(|()| size));
    if size.map_err(Error::io("read", "a temporary file"))? <= EMPTY_PACK + repo.format.digits() as u64 / 2 {
        return Ok(());
    }
    let dir = repo.git_path("objects/pack")?;
    let list = |dir: &Path| -> Result<BTreeSet<OsString>, Error> {
        let names = fs::create_dir_all(dir)
            .and_then(|()| dir.read_dir()?.map(|entry| Ok(entry?.file_name())).collect());
        names.map_err(Error::io("read", dir))
    };
    let before = list(&dir)?;
    let said = repo.git.stream(&["index-pack", "--stdin"], pack, |out| io::read_to_string(out))?;
    let id = said.split_whitespace().nth(1).ok_or_else(|| Error::unreadable("index-pack"))?;
    let ours = ["pack", "rev", "idx"].map(|ending| OsString::from(format!("pack-{id}.{ending}")));
    let made = ours.into_iter().filter(|name| !before.contains(name)).map(|name| dir.join(name));
    undo.extend(made.filter(|path| path.exists()).map(remove_file));
    Ok(())
}

fn place_branch<'u>(
    repo: &'u Repo<'_>,
    incoming: &Incoming<'_>,
    branch: &Branch,
    undo: &mut Undo<'u>,
) -> Result<(), Error> {
    match incoming.state.head.clone().filter(|_| branch.is_new || branch.moves_from.is_some()) {
        Some(head) => {
            set_ref(repo, format!("refs/heads/{}", branch.name), branch.moves_from.clone(), head, undo)
        }
        None => Ok(()),
    }
}

/// It fails if the ref is no longer at `old`.
fn set_ref<'u>(
    repo: &'u Repo<'_>,
    name: String,
    old: Option<String>,
    new: String,
    undo: &mut Undo<'u>,
) -> Result<(), Error> {
    let expected = old.as_deref().unwrap_or_default();
    repo.git.call(&["update-ref", "--create-reflog", "-m", REFLOG, &name, &new, expected], b"")?;
    undo.push(Box::new(move || match old {
        Some(old) => repo.git.call(&["update-ref", "-m", REFLOG, &name, &old, &new], b""),
        None => repo.git.call(&["update-ref", "-d", &name, &new], b""),
    }));
    Ok(())
}

/// A commit of `tree` on top of HEAD, in the scratch repository.
fn commit(repo: &Repo<'_>, incoming: &Incoming<'_>, tree: &str) -> Result<String, Error> {
    let git =
        incoming.scratch.git.clone().setting("user.name", "baton").setting("user.email", "baton@localhost");
    let parent = repo.head.iter().flat_map(|head| ["-p", head]);
    let args: Vec<&str> =
        ["commit-tree", "-m", "The files that baton replaced", tree].into_iter().chain(parent).collect();
    git.text(&args, b"")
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
fn copy(from: &Path, to: &Path) -> Result<(), Error> {
    let copy = || {
        let found = from.symlink_metadata()?;
        if found.is_symlink() {
            return std::os::unix::fs::symlink(from.read_link()?, to);
        }
        fs::copy(from, to)?;
        File::open(to)?.set_modified(found.modified()?)
    };
    copy().map_err(Error::io("write", to))
}

/// Whether the file at `place` has not been written since it was copied.
fn is_same(backup: &Path, place: &Path) -> bool {
    let mark = |path: &Path| {
        let found = path.symlink_metadata().ok()?;
        Some(path.read_link().map_err(|_| (found.modified().ok(), found.len(), found.permissions())))
    };
    mark(backup) == mark(place)
}

fn remove_file<'u>(path: PathBuf) -> Box<dyn FnOnce() -> Result<(), Error> + 'u> {
    Box::new(move || fs::remove_file(&path).map_err(Error::io("remove", &path)))
}

fn remove_dir(dir: &Path) -> Result<(), Error> {
    if dir.is_dir() { fs::remove_dir(dir).map_err(Error::io("remove", dir)) } else { Ok(()) }
}
