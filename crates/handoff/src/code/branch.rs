//! Names the branch that receives the work.

use std::collections::HashMap;

use super::repo::Repo;
use super::{CodeState, Error};

/// The rules of `git check-ref-format --branch`.
pub(super) fn is_valid(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.split('/').all(is_part)
        && !matches!(name, "HEAD" | "@")
        && !name.starts_with('-')
        && !name.ends_with('.')
        && !name.contains("..")
        && !name.contains("@{")
        && !name.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
}

pub(super) struct Branch {
    pub name: String,
    pub is_new: bool,
}

/// The sender's name if that moves no branch here, and otherwise one that starts with `baton-`.
pub(super) fn choose(repo: &Repo<'_>, state: &CodeState, is_here: bool) -> Result<Branch, Error> {
    let listed = repo.git.text(&["for-each-ref", "--format=%(refname) %(objectname)"], b"")?;
    let refs: HashMap<_, _> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
    let others = repo.worktrees()?.into_iter().filter(|(root, _)| !is_here || *root != repo.root);
    let in_use: Vec<_> = others.filter_map(|(_, branch)| branch).collect();
    let usable = |name: &str| {
        let full = format!("refs/heads/{name}");
        if in_use.contains(&full) {
            return None;
        }
        let is_new = !refs.contains_key(full.as_str());
        let is_usable = if is_new {
            !name.starts_with("refs/") && !refs.keys().any(|other| clashes(name, other))
        } else {
            refs.get(full.as_str()).copied() == state.head.as_deref()
        };
        is_usable.then(|| Branch { name: name.into(), is_new })
    };
    let stem = format!("baton-{}", label(state));
    let names = state.branch.clone().into_iter().chain(numbered(&stem));
    names.take(10_000).find_map(|name| usable(&name)).ok_or_else(|| Error::refused("no branch name is free"))
}

/// Whether a new branch could not be stored beside the ref `other`, or could be taken for it.
fn clashes(name: &str, other: &str) -> bool {
    let (name, other) = (name.to_lowercase(), other.to_lowercase());
    let is_below = |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.starts_with('/'));
    match other.splitn(3, '/').collect::<Vec<_>>()[..] {
        [_, "heads", other] => name == other || is_below(&name, other) || is_below(other, &name),
        [_, _, other] => name == other,
        _ => false,
    }
}

/// A word for the work, which fits in a branch's name and a file's.
pub(super) fn label(state: &CodeState) -> String {
    match (&state.branch, &state.head) {
        (Some(branch), _) => branch.replace('/', "-"),
        (None, Some(head)) => format!("{head:.8}"),
        (None, None) => "work".into(),
    }
}

pub(super) fn numbered(stem: &str) -> impl Iterator<Item = String> {
    std::iter::once(stem.to_owned()).chain((2..).map(move |number| format!("{stem}-{number}")))
}
