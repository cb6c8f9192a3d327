//! Whether a path in a session is one of the subject's files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use baton_git::CommitHistory;
use baton_os::fs::RealPath;
use baton_session::path;
use baton_state::Env;
use parking_lot::Mutex;

use super::BlameSubject;
use crate::project::{checkouts, spellings};

/// How closely a path is known to be the file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Identity {
    /// It has a name that git knows the file by, in one of the repository's checkouts.
    Same,
    /// It may be the file before a rename that git never saw, or in a checkout that is gone. Only its text can tell.
    Possible,
}

pub(super) struct Places<'a> {
    env: &'a Env,
    subject: &'a BlameSubject,
    /// The longest first, since a worktree may be inside another checkout.
    roots: Vec<String>,
    /// Each name that a file has or had, with the file's index.
    names: Vec<(&'a str, usize)>,
    is_checkout: Mutex<HashMap<PathBuf, bool>>,
}

impl<'a> Places<'a> {
    pub fn new(env: &'a Env, subject: &'a BlameSubject) -> Self {
        let here = env.project_root();
        let as_typed = Some(here).filter(|here| here.real_path().ok() == subject.root.real_path().ok());
        let roots = spellings(&subject.root).into_iter().chain(checkouts(&subject.root)).chain(as_typed);
        let mut roots: Vec<String> = roots.map(|root| root.to_string_lossy().into_owned()).collect();
        roots.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        roots.dedup();
        let names = subject.files.iter().enumerate().flat_map(|(index, file)| {
            let earlier = file.earlier_paths.iter().filter(|path| **path != file.path);
            std::iter::once(&file.path).chain(earlier).map(move |name| (name.as_str(), index))
        });
        Self { env, subject, roots, names: names.collect(), is_checkout: Mutex::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.names.iter().map(|(name, _)| *name)
    }

    pub fn absolute_paths(&self, name: &str) -> impl Iterator<Item = String> {
        self.roots.iter().map(move |root| path::absolute(Some(root), name))
    }

    /// The files that `edited` may be, by their indices. A session that `has_committed` some of the lines worked in
    /// this repository, whatever its folder was called.
    pub fn files_at(&self, edited: &str, has_committed: bool) -> Vec<(usize, Identity)> {
        let inside = self.roots.iter().find_map(|root| path::inside(root, edited));
        let named = |is_named: &dyn Fn(&str) -> bool, identity| -> Vec<_> {
            self.names.iter().filter(|(name, _)| is_named(name)).map(|(_, file)| (*file, identity)).collect()
        };
        let same = named(&|name| inside.as_deref() == Some(name), Identity::Same);
        let is_gone = || !Path::new(edited).exists();
        if !same.is_empty() {
            same
        } else if inside.is_some() {
            named(&|_| true, Identity::Possible).into_iter().filter(|_| is_gone()).collect()
        } else {
            let is_in_other_checkout = |name: &str| {
                let root =
                    edited.strip_suffix(name).or_else(|| edited.strip_suffix(&name.replace('/', "\\")));
                root.and_then(|root| root.strip_suffix(['/', '\\']))
                    .is_some_and(|root| (has_committed && is_gone()) || self.is_checkout(root))
            };
            named(&is_in_other_checkout, Identity::Possible)
        }
    }

    /// Whether a session that works in `cwd` may have worked on this repository.
    pub fn may_work_in(&self, cwd: &str) -> bool {
        let is_related = |root: &String| path::inside(root, cwd).or(path::inside(cwd, root)).is_some();
        let checkout = self.env.checkout_of(Path::new(cwd)).filter(|_| Path::new(cwd).is_dir());
        self.roots.iter().any(is_related)
            || self.is_checkout(&checkout.map_or(cwd.into(), Path::to_string_lossy))
    }

    /// Another clone has one of the subject's commits. Of a folder that is gone, only the name can tell.
    fn is_checkout(&self, dir: &str) -> bool {
        if !Path::new(dir).exists() {
            let project = crate::project_name(self.env, &self.subject.root).unwrap_or_default();
            let is_named = |name: &str| {
                let rest = name.strip_prefix(&project).filter(|_| !project.is_empty());
                rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
            };
            return path::names(dir).rev().take(2).any(is_named);
        }
        *self.is_checkout.lock().entry(dir.into()).or_insert_with(|| {
            let commits =
                self.subject.files.iter().flat_map(|file| &file.lines).filter_map(|it| it.commit.as_ref());
            let oldest = commits.min_by_key(|commit| commit.committed_at);
            let other = oldest.and_then(|_| CommitHistory::find(self.env, Path::new(dir)).ok()?);
            other
                .zip(oldest)
                .is_some_and(|(other, oldest)| other.commit(&oldest.id).is_ok_and(|it| it.is_some()))
        })
    }
}
