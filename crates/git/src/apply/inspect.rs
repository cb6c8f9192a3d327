//! How a receiver's checkout stands to a sender's state.

use std::path::{Path, PathBuf};

use baton_state::Env;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::repo::Repo;
use crate::status::CheckoutStatus;
use crate::{CodeState, Error, remote};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checkout {
    /// None outside a repository, and then the rest is false.
    pub root: Option<PathBuf>,
    pub branch: Option<String>,
    pub head: Option<String>,
    /// It has every commit that the work builds on.
    pub has_base: bool,
    pub at_base: bool,
    /// One of its remotes is the sender's.
    pub same_remote: bool,
    /// Tracked files have changed. Untracked ones do not count.
    pub has_local_changes: bool,
}

impl Checkout {
    /// Whether it is a repository that has neither the remote nor the history of `state`.
    pub fn is_of_another_project(&self, state: &CodeState) -> bool {
        self.root.is_some() && state.remote.is_some() && !self.same_remote && !self.has_base
    }
}

pub fn inspect(env: &Env, dir: &Path, state: &CodeState) -> Result<Checkout, Error> {
    state.validate()?;
    let Some(repo) = Repo::find(env, dir)? else { return Ok(Checkout::default()) };
    let mut same_remote = false;
    for name in remote::names(&repo)? {
        let urls = remote::url(&repo, &name)?.zip(state.remote.as_ref());
        same_remote |= urls.is_some_and(|(ours, theirs)| remote::is_same(&ours, theirs));
    }
    Ok(Checkout {
        has_base: repo.format == state.object_format && repo.missing(state.required())?.is_empty(),
        at_base: repo.head == state.base,
        same_remote,
        has_local_changes: !CheckoutStatus::tracked(&repo.git)?.changed().is_empty(),
        root: Some(repo.root),
        branch: repo.branch,
        head: repo.head,
    })
}
