//! Names the branch that receives the work.

use std::collections::HashMap;

use super::incoming::Incoming;
use super::received::Superseded;
use crate::repo::Repo;
use crate::{CodeState, Error};

/// How the name of a branch that baton makes up starts.
pub(super) const MADE_UP: &str = "baton-";

pub(super) struct Branch {
    pub name: String,
    pub is_new: bool,
    /// Its commit, if it is to be moved from there.
    pub moves_from: Option<String>,
}

/// The sender's name if that loses no commit here, and otherwise one that starts with `baton-`.
///
/// A branch is moved only for the user's own work, which is what `superseded` is given for.
pub(crate) fn choose<'a>(
    repo: &Repo<'a>,
    incoming: &Incoming<'a>,
    superseded: Option<&Superseded>,
    is_here: bool,
) -> Result<Branch, Error> {
    let state = incoming.state;
    let may_move = |name: &str, tip: &str| {
        let Some((superseded, head)) = superseded.zip(state.head.as_deref()) else { return false };
        let is_behind = || incoming.temp.over(repo).ask(&["merge-base", "--is-ancestor", tip, head]);
        superseded.has_branch(Some(name), Some(tip)) || is_behind().is_ok_and(|answer| answer.is_some())
    };
    let listed = repo.git.text(&["for-each-ref", "--format=%(refname) %(objectname)"], b"")?;
    let refs: HashMap<_, _> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
    let others = repo.worktrees()?.into_iter().filter(|(root, _)| !is_here || *root != repo.root);
    let in_use: Vec<_> = others.filter_map(|(_, branch)| branch).collect();
    let usable = |name: &str| {
        let full = format!("refs/heads/{name}");
        if in_use.contains(&full) {
            return None;
        }
        let tip = refs.get(full.as_str()).copied();
        let moves_from = tip.filter(|tip| Some(*tip) != state.head.as_deref());
        let is_usable = match tip {
            None => !name.starts_with("refs/") && !refs.keys().any(|other| clashes(name, other)),
            Some(_) => moves_from.is_none_or(|tip| may_move(name, tip)),
        };
        is_usable.then(|| Branch {
            name: name.into(),
            is_new: tip.is_none(),
            moves_from: moves_from.map(str::to_owned),
        })
    };
    let stem = format!("{MADE_UP}{}", label(state));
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
