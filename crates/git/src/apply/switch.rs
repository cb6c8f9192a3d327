//! Writes the work into the receiver's repository. Each step is noted, so that it can be undone.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use baton_os::FileError;

use super::branch::Branch;
use super::incoming::Incoming;
use super::interrupted::ApplyMarker;
use super::keys;
use super::replacement::Replacement;
use super::undo::{
    REFLOG, Undo, copy, create_dir, remove_dir, remove_file, remove_worktree, restore_files, set_head,
};
use crate::repo::Repo;
use crate::run::Git;
use crate::{Error, paths};

/// Holds the files that the latest apply replaced. Its reflog has the earlier ones.
pub const REPLACED: &str = "refs/baton/replaced";

pub(super) fn here<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    branch: Option<&Branch>,
    replacement: &Replacement,
) -> Result<(), Error> {
    all_or_nothing(repo, incoming, None, |undo| {
        let index = repo.git_path("index")?;
        let lock = index.with_extension("lock");
        File::create_new(&lock).map_err(FileError::at("create", &lock))?;
        undo.push(remove_file(lock.clone()));
        let next = incoming.temp.path("next");
        if index.exists() {
            copy(&index, &next)?;
        }
        let from = &replacement.tree(repo, incoming)?;
        let git = incoming.temp.over(repo).index(&next);
        incoming.temp.put(&git, &replacement.start())?;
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
        check_out(&git, &repo.root, incoming, from)?;
        incoming.temp.put(&git, &replacement.kept_staged)?;
        copy(&next, &lock)?;
        if let Some(branch) = branch {
            place_branch(repo, incoming, branch, undo)?;
            if repo.branch.as_ref() != Some(&branch.name) {
                set_head(&repo.git, Some(&branch.name), None)?;
                undo.push(Box::new(|| set_head(&repo.git, repo.branch.as_ref(), repo.head.as_ref())));
            }
        }
        Ok(baton_os::fs::rename(&lock, &index)?)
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
                return create_dir(root);
            }
            absent.iter().try_for_each(|dir| remove_dir(dir))
        }));
        // Git before 2.42 can start a worktree only at a commit, so a branch that has none borrows an empty one.
        let start = match incoming.state.head {
            Some(_) => branch.name.clone(),
            None => commit_with(&repo.git, &[&repo.git.text(&["mktree"], b"")?, "-m", "Nothing"])?,
        };
        let add = ["worktree", "add", "--quiet", "--no-checkout", "--"].map(OsStr::new);
        repo.git.call(&[&add[..], &[root.as_os_str(), start.as_ref()]].concat(), b"")?;
        undo.push(Box::new(move || remove_worktree(repo, root)));
        if incoming.state.head.is_none() {
            set_head(&Git::new(repo.git.env, root), Some(&branch.name), None)?;
        }
        let new = Repo::require(repo.git.env, root)?;
        let git = incoming.temp.over(&new).index(&new.git_path("index")?);
        check_out(&git, root, incoming, &incoming.temp.empty_tree)
    })
}

fn all_or_nothing<'u>(
    repo: &Repo<'_>,
    incoming: &Incoming<'_>,
    worktree: Option<&Path>,
    steps: impl FnOnce(&mut Undo<'u>) -> Result<(), Error>,
) -> Result<(), Error> {
    let _uninterrupted = baton_os::temp::uninterrupted();
    let _marker = ApplyMarker::set(repo, incoming, worktree)?;
    let mut undo = Undo::new();
    let Err(cause) = steps(&mut undo) else { return Ok(()) };
    let failures: Vec<_> = undo.into_iter().rev().filter_map(|step| step().err()).collect();
    Err(match failures.into_iter().next() {
        Some(source) => Error::NotRestored { cause: cause.into(), source: source.into() },
        None => cause,
    })
}

/// Checks out every file as if it were tracked, and then takes the index back to what was staged.
fn check_out(git: &Git<'_>, root: &Path, incoming: &Incoming<'_>, from: &str) -> Result<(), Error> {
    keys::write_files(git, root, incoming, from)?;
    git.call(&["read-tree", "-m", "-i", &incoming.index], b"")?;
    if incoming.intended.is_empty() {
        return Ok(());
    }
    let args = ["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
    git.call(&args, &paths::joined(&incoming.intended))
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
    incoming.temp.git.copy(
        &["pack-objects", "-q", "--local", "--stdout"],
        &incoming.objects(repo, backup)?,
        &mut pack,
    )?;
    let size = pack.stream_position().and_then(|size| pack.rewind().map(|()| size));
    if size.map_err(FileError::at("read", "a temporary file"))?
        <= EMPTY_PACK + repo.format.digits() as u64 / 2
    {
        return Ok(());
    }
    let dir = repo.git_path("objects/pack")?;
    let list = |dir: &Path| -> Result<BTreeSet<OsString>, FileError> {
        let names = fs::create_dir_all(dir)
            .and_then(|()| dir.read_dir()?.map(|entry| Ok(entry?.file_name())).collect());
        names.map_err(FileError::at("read", dir))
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

/// A commit of `tree` on top of HEAD, in the temporary repository.
fn commit(repo: &Repo<'_>, incoming: &Incoming<'_>, tree: &str) -> Result<String, Error> {
    let parent = repo.head.iter().flat_map(|head| ["-p", head]);
    let args: Vec<&str> = ["-m", "The files that baton replaced", tree].into_iter().chain(parent).collect();
    commit_with(&incoming.temp.git, &args)
}

fn commit_with(git: &Git<'_>, args: &[&str]) -> Result<String, Error> {
    let git = git.clone().setting("user.name", "baton").setting("user.email", "baton@localhost");
    git.text(&[&["commit-tree", "--no-gpg-sign"], args].concat(), b"")
}
