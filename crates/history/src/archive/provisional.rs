//! Copies that are there only in case an agent's clean-up deletes their sessions.
//!
//! An agent cleans up as it starts, before any hook runs, so a copy must be made long before. If its session
//! is gone while it is too young for the clean-up, the user has deleted it, and the copy goes too.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use baton_agents::Source;
use baton_state::Env;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Error;
use super::layout::{self, Lock, Root, agent_of, slot};
use super::manifest_cache::ManifestCache;

const FILE: &str = "provisional.json";
/// A subagent is deleted with its session, and its file may be a little younger.
const SLACK: SignedDuration = SignedDuration::from_hours(1);

/// By slot. A copy that is not among them is kept whatever becomes of its session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Provisional(BTreeMap<String, Original>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Original {
    path: PathBuf,
    modified: Timestamp,
    /// How long its agent kept sessions when the copy was made.
    retention: SignedDuration,
}

impl Provisional {
    /// One that cannot be read is empty, so that no copy is lost for that.
    pub fn load(root: &Root) -> Self {
        let bytes = layout::read_if_there(&root.0.join(FILE)).ok().flatten();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Changes the list on the disk.
    pub fn change(
        root: &Root,
        _lock: &Lock,
        change: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let before = Self::load(root);
        let mut after = before.clone();
        change(&mut after)?;
        if after != before {
            baton_os::fs::replace(&root.0.join(FILE), &serde_json::to_vec(&after).unwrap_or_default())?;
        }
        Ok(())
    }

    /// Notes a session that is about to be copied, unless it has a copy that the user asked for.
    pub fn add(&mut self, source: &Source, retention: SignedDuration, cache: &ManifestCache) {
        let slot = slot(source);
        let is_held = cache.entries.get(&slot).is_some_and(|entry| entry.held().is_some());
        if (!is_held || self.0.contains_key(&slot)) && source.path().to_str().is_some() {
            self.0.insert(
                slot,
                Original { path: source.path().to_owned(), modified: source.modified, retention },
            );
        }
    }

    /// The user has asked for these copies.
    pub fn keep(&mut self, sources: &[&Source]) {
        sources.iter().for_each(|source| drop(self.0.remove(&slot(source))));
    }

    pub fn has_none_of(&self, sources: &[&Source]) -> bool {
        self.0.is_empty() || sources.iter().all(|source| !self.0.contains_key(&slot(source)))
    }

    /// Whether a session that is not among the `live` slots has been deleted.
    pub fn has_lost_any(&self, live: &HashSet<String>) -> bool {
        self.0.iter().any(|(slot, original)| !live.contains(slot) && original.is_deleted())
    }

    /// Whether a session that is out of sight cannot have been cleaned up yet.
    pub fn is_too_young(&self, env: &Env, slot: &str) -> bool {
        self.0.get(slot).is_some_and(|Original { modified, retention, .. }| {
            let present = agent_of(slot).and_then(|agent| agent.retention(env)).unwrap_or(*retention);
            env.now().duration_since(*modified) + SLACK < present.min(*retention)
        })
    }

    /// Removes the copies of the sessions that the user deleted, and keeps for good those that were cleaned up.
    pub fn settle(
        &mut self,
        env: &Env,
        root: &Root,
        lock: &Lock,
        live: &HashSet<String>,
    ) -> Result<(), Error> {
        let gone = self.0.iter().filter(|(slot, original)| !live.contains(*slot) && original.is_deleted());
        let (mut deleted, mut rest): (Vec<String>, Vec<String>) =
            gone.map(|(slot, _)| slot.clone()).partition(|slot| self.is_too_young(env, slot));
        if !deleted.is_empty() {
            let mut cache = ManifestCache::load(root)?;
            cache.withdraw(root, lock)?;
            let mut next = 0;
            while let Some(slot) = deleted.get(next).cloned() {
                let id = cache.entries.remove(&slot).and_then(|entry| Some(entry.held()?.id.clone()));
                let parent_of = |slot: &str| cache.entries.get(slot)?.held()?.parent.clone();
                deleted.extend(rest.extract_if(.., |other| id.is_some() && parent_of(other) == id));
                let folder = root.folder(&slot);
                layout::remove(&folder.join(layout::MANIFEST))?;
                layout::remove_where(&folder, |_| true)?;
                drop(std::fs::remove_dir(folder));
                next += 1;
            }
            cache.save(root, lock)?;
        }
        deleted.iter().chain(&rest).for_each(|slot| drop(self.0.remove(slot)));
        Ok(())
    }
}

impl Original {
    /// And not only out of sight, as with another `CLAUDE_CONFIG_DIR`.
    fn is_deleted(&self) -> bool {
        self.path.metadata().map_or_else(|error| baton_os::fs::is_absent(&error), |file| file.len() == 0)
    }
}
