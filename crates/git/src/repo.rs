//! A user's checkout, and questions about it that change nothing.

use std::path::{Path, PathBuf};

use baton_os::fs::RealPath;
use baton_state::Env;

use crate::objects::output::{self, path_of};
use crate::paths::Case;
use crate::run::{Git, Version, lines};
use crate::{CodeState, Error, ObjectFormat};

pub(crate) struct Repo<'a> {
    pub git: Git<'a>,
    version: Version,
    pub root: PathBuf,
    pub format: ObjectFormat,
    /// None before the first commit.
    pub head: Option<String>,
    pub branch: Option<String>,
}

impl<'a> Repo<'a> {
    pub fn find(env: &'a Env, dir: &Path) -> Result<Option<Self>, Error> {
        const OUTSIDE: [&str; 2] = ["not a git repository", "must be run in a work tree"];
        let dir = env.cwd().join(dir);
        // Outside a checkout, it does not matter whether git works.
        if !dir.is_dir()
            || !dir.real_path().is_ok_and(|dir| dir.ancestors().any(|it| it.join(".git").exists()))
        {
            return Ok(None);
        }
        let version = Version::require(env)?;
        let root = match Git::new(env, &dir).run(&["rev-parse", "--show-toplevel"], b"") {
            Err(Error::Git { message, .. }) if OUTSIDE.iter().any(|text| message.contains(text)) => {
                return Ok(None);
            }
            other => path_of(&other?),
        };
        let git = Git::new(env, &root);
        let format = match git.text(&["rev-parse", "--show-object-format"], b"")?.as_str() {
            "sha1" => ObjectFormat::Sha1,
            "sha256" => ObjectFormat::Sha256,
            _ => return Err(Error::unreadable("rev-parse")),
        };
        let head = git.ask(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        let branch = git.ask(&["symbolic-ref", "--quiet", "HEAD"])?;
        let branch = branch.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned));
        Ok(Some(Self { git, version, root, format, head, branch }))
    }

    pub fn require(env: &'a Env, dir: &Path) -> Result<Self, Error> {
        Self::find(env, dir)?.ok_or_else(|| Error::NotARepository { dir: dir.into() })
    }

    /// Where a file of `.git` is, which differs in a linked worktree.
    pub fn git_path(&self, name: &str) -> Result<PathBuf, Error> {
        Ok(self.root.join(path_of(&self.git.run(&["rev-parse", "--git-path", name], b"")?)))
    }

    /// Each checkout of the repository, with the ref that it is on.
    pub fn worktrees(&self) -> Result<Vec<(PathBuf, Option<String>)>, Error> {
        if self.version >= Version(2, 36) {
            return Ok(output::worktrees(&self.git.run(&["worktree", "list", "--porcelain", "-z"], b"")?));
        }
        let mut listed = self.git.run(&["worktree", "list", "--porcelain"], b"")?;
        listed.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = 0);
        Ok(output::worktrees(&listed))
    }

    pub fn case(&self) -> Result<Case, Error> {
        let setting = self.git.ask(&["config", "--type=bool", "core.ignoreCase"])?;
        Ok(if setting.as_deref() == Some("true") { Case::Ignored } else { Case::Significant })
    }

    pub fn unfinished(&self) -> Result<Option<&'static str>, Error> {
        const MARKS: [(&str, &str); 5] = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let dir = path_of(&self.git.run(&["rev-parse", "--absolute-git-dir"], b"")?);
        Ok(MARKS.into_iter().find(|(file, _)| dir.join(file).exists()).map(|(_, name)| name))
    }

    /// Those of `ids` that are not commits here.
    pub fn missing<'i>(&self, ids: impl Iterator<Item = &'i String>) -> Result<Vec<String>, Error> {
        let ids: Vec<_> = ids.collect();
        let kinds = self.git.text(&["cat-file", "--batch-check=%(objecttype)"], &lines(&ids))?;
        Ok(ids
            .into_iter()
            .zip(kinds.lines())
            .filter(|(_, kind)| *kind != "commit")
            .map(|(id, _)| id.clone())
            .collect())
    }

    pub fn require_base(&self, state: &CodeState) -> Result<(), Error> {
        if self.format != state.object_format {
            let (theirs, ours) = (state.object_format, self.format);
            return Err(Error::refused(format!("it has {theirs} ids, and this repository has {ours} ids")));
        }
        match self.missing(state.required())?.into_iter().next() {
            Some(commit) => Err(Error::MissingBase { commit, remote: state.remote.clone() }),
            None => Ok(()),
        }
    }
}
