//! A temporary repository that borrows a checkout's objects and has none of the user's settings.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead};
use std::path::PathBuf;

use baton_os::fs::path_to_bytes;
use baton_os::temp;

use super::output::{self, TreeChange, TreeEntries, TreeEntry};
use crate::repo::Repo;
use crate::run::{Git, lines};
use crate::{Error, ObjectFormat, paths};

pub(crate) fn outcome<'c>(changes: impl IntoIterator<Item = &'c TreeChange>) -> TreeEntries {
    changes.into_iter().map(|change| (change.path.clone(), change.new.clone())).collect()
}

pub(crate) fn shown(changes: &[TreeChange]) -> Vec<String> {
    changes.iter().map(|change| paths::show(&change.path)).collect()
}

pub(crate) struct TempRepo<'a> {
    dir: temp::Folder,
    borrowed: String,
    pub format: ObjectFormat,
    pub git: Git<'a>,
    /// Without the checkout's objects. Writing an object that it could see there would touch that file.
    pub alone: Git<'a>,
    pub empty_tree: String,
}

impl<'a> TempRepo<'a> {
    pub fn new(repo: &Repo<'a>) -> Result<Self, Error> {
        let dir = repo.git.env.temporary_folder("baton-git-")?;
        let alone = Git::new(repo.git.env, dir.path())
            .var("GIT_DIR", dir.path())
            .var("GIT_CONFIG_GLOBAL", dir.path().join("no-settings"))
            .var("GIT_CONFIG_NOSYSTEM", "1")
            .var("GIT_ATTR_NOSYSTEM", "1")
            .var("GIT_ALLOC_LIMIT", "1g")
            .setting("core.attributesFile", "no-attributes")
            .setting("core.ignoreCase", "false");
        alone.call(&["init", "--bare", "--template=", "--object-format", &repo.format.to_string()], b"")?;
        let empty_tree = alone.text(&["mktree"], b"")?;
        let borrowed = paths::quote(&path_to_bytes(&repo.git_path("objects")?));
        let git = alone.clone().var("GIT_ALTERNATE_OBJECT_DIRECTORIES", &borrowed);
        Ok(Self { dir, borrowed, format: repo.format, git, alone, empty_tree })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// Git in the checkout, where it sees the objects of both and writes new ones here.
    pub fn over(&self, repo: &Repo<'a>) -> Git<'a> {
        let git = repo.git.clone().var("GIT_OBJECT_DIRECTORY", self.path("objects"));
        git.var("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.borrowed)
    }

    pub fn or_empty<'s>(&'s self, commit: Option<&'s String>) -> &'s str {
        commit.unwrap_or(&self.empty_tree)
    }

    /// The tree `from` with `entries` put in.
    pub fn tree(&self, from: &str, entries: &TreeEntries) -> Result<String, Error> {
        if entries.is_empty() {
            return Ok(from.into());
        }
        self.git.call(&["read-tree", from], b"")?;
        self.put(&self.git, entries)?;
        self.alone.text(&["write-tree", "--missing-ok"], b"")
    }

    /// Puts `entries` in the index of `git`.
    pub fn put(&self, git: &Git<'_>, entries: &TreeEntries) -> Result<(), Error> {
        let nothing = TreeEntry { mode: "0".into(), id: "0".repeat(self.format.digits()) };
        let mut input = Vec::new();
        for (path, entry) in entries {
            let TreeEntry { mode, id } = entry.as_ref().unwrap_or(&nothing);
            input.extend([format!("{mode} {id}\t").as_bytes(), path, b"\0"].concat());
        }
        git.call(&["update-index", "-z", "--index-info"], &input)
    }

    pub fn diff(&self, from: &str, to: &str) -> Result<Vec<TreeChange>, Error> {
        let output = self.git.run(&["diff-tree", "-r", "-z", "--no-renames", from, to, "--"], b"")?;
        let changes = output::changes(&output).ok_or_else(|| Error::unreadable("diff-tree"))?;
        Ok(changes.into_iter().map(|(_, change)| change).collect())
    }

    /// The files that `commit` has and none of `parents` has.
    pub fn introduced(&self, parents: &[String], commit: &str) -> Result<Vec<TreeChange>, Error> {
        let mut changes = self.diff(self.or_empty(parents.first()), commit)?;
        for parent in parents.iter().skip(1) {
            let differing = outcome(&self.diff(parent, commit)?);
            changes.retain(|change| differing.contains_key(&change.path));
        }
        changes.retain(|change| change.new.is_some());
        Ok(changes.into_iter().map(|change| TreeChange { old: None, ..change }).collect())
    }

    /// An object that a partial clone lacks has no size.
    pub fn sizes(
        &self,
        ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<HashMap<String, u64>, Error> {
        let listed =
            self.git.text(&["cat-file", "--batch-check=%(objectname) %(objectsize)"], &lines(ids))?;
        let parse =
            |line: &str| line.split_once(' ').and_then(|(id, size)| Some((id.into(), size.parse().ok()?)));
        Ok(listed.lines().filter_map(parse).collect())
    }

    /// The paths at which `changes` make a link that may lead out of the tree.
    pub fn unsafe_links<'c>(
        &self,
        changes: impl Iterator<Item = &'c TreeChange>,
    ) -> Result<HashSet<&'c Vec<u8>>, Error> {
        let link = |change: &'c TreeChange| {
            Some((change.new.as_ref().filter(|new| new.is_link())?.id.as_str(), &change.path))
        };
        let (ids, places): (Vec<_>, Vec<_>) = changes.filter_map(link).unzip();
        let (mut places, mut found) = (places.into_iter(), HashSet::new());
        self.read(&ids, |_, target| {
            found.extend(places.next().filter(|path| !paths::is_safe_link(path, target)))
        })?;
        Ok(found)
    }

    /// Reads objects one at a time. The caller has checked their sizes.
    pub fn read(&self, ids: &[&str], mut each: impl FnMut(&str, &[u8])) -> Result<(), Error> {
        if ids.is_empty() {
            return Ok(());
        }
        self.git.stream(
            &["cat-file", "--batch=%(objectsize)"],
            Git::input(&lines(ids))?,
            |out: &mut dyn BufRead| {
                let mut content = Vec::new();
                for id in ids {
                    let mut line = String::new();
                    out.read_line(&mut line)?;
                    let size: usize = line.trim_end().parse().map_err(|_| io::Error::other(line))?;
                    content.resize(size + 1, 0);
                    out.read_exact(&mut content)?;
                    each(id, &content[..size]);
                }
                Ok(())
            },
        )
    }
}
