//! Archived copies as sources. Nothing here writes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_agents::{Agent, Source};
use baton_session::Session;
use baton_state::Env;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::Error;
use super::copy::StoredCopy;
use super::layout::{EARLIER, MANIFEST, Root, agent_of, slot};
use super::manifest::Manifest;
use super::manifest_cache::{CopyInfo, ManifestCache, usage};
use super::provisional::Provisional;
use crate::Filter;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Archived {
    /// As the copy has it.
    #[serde(flatten)]
    pub session: Session,
    /// Whether the agent still has the session.
    pub source_exists: bool,
    /// What the copy takes on disk.
    pub bytes: u64,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ArchiveContents {
    /// Newest first.
    pub sessions: Vec<Archived>,
    /// What the whole archive takes on disk.
    pub bytes: u64,
    pub warnings: Vec<String>,
}

/// Adds to the live `sources` of `agents`, or of all if there are none, the copies of sessions that
/// are gone. A file that was emptied counts as gone.
pub(crate) fn add_gone(env: &Env, agents: &[Agent], sources: &mut Vec<Source>, warnings: &mut Vec<String>) {
    let agents = if agents.is_empty() { Agent::ALL } else { agents };
    let gone = || {
        let Some(root) = Root::existing(env)? else { return Ok(None) };
        let (mut slots, live) = (root.slots(agents)?, live_slots(sources));
        slots.retain(|slot| !live.contains(slot));
        if !slots.is_empty() {
            let provisional = Provisional::load(&root);
            slots.retain(|slot| !provisional.is_too_young(env, slot));
        }
        Ok::<_, Error>((!slots.is_empty()).then(|| (ManifestCache::load_only(&root, slots), root)))
    };
    match gone() {
        Ok(Some((cache, root))) => {
            let is_held = |slot: &str| cache.entries.get(slot).is_some_and(|entry| entry.held().is_some());
            sources.retain(|source| !(source.is_empty_file() && is_held(&slot(source))));
            let first = sources.len();
            let copies = cache.entries.iter().filter_map(|(slot, entry)| source(&root, slot, entry.held()?));
            sources.extend(copies);
            sources[first..].sort_unstable_by(|a, b| a.key.cmp(&b.key));
            warnings.extend(cache.unreadable.iter().map(|(_, error)| error.describe()));
        }
        Ok(None) => {}
        Err(error) => warnings.push(format!("archived sessions are left out: {}", error.describe())),
    }
}

/// The copy whose manifest is at `path`, whether or not its source is gone. `None` for any other file.
pub(crate) fn named_copy(path: &Path) -> Option<Source> {
    let name = path.file_name()?.to_str().filter(|name| *name == MANIFEST || name.starts_with(EARLIER));
    let manifest = name.and_then(|_| Manifest::read(path).ok()?)?;
    Some(copy(Agent::named(&manifest.agent)?, &CopyInfo::of(&manifest), None, path.to_owned()))
}

/// Every copy that matches, whether or not its source is gone.
pub fn list(env: &Env, filter: &Filter) -> Result<ArchiveContents, Error> {
    let Some(root) = Root::existing(env)? else { return Ok(ArchiveContents::default()) };
    let cache = ManifestCache::load(&root)?;
    let live: Vec<Source> = Agent::ALL.iter().flat_map(|agent| agent.discover(env).sources).collect();
    let live = live_slots(&live);
    let warnings = cache.unreadable.iter().map(|(_, error)| error.describe()).collect();
    let mut contents = ArchiveContents { warnings, ..ArchiveContents::default() };
    let mut copies: Vec<_> = cache
        .entries
        .iter()
        .filter_map(|(slot, entry)| Some((slot, source(&root, slot, entry.held()?)?)))
        .collect();
    let provisional = Provisional::load(&root);
    copies.retain(|(slot, _)| live.contains(*slot) || !provisional.is_too_young(env, slot));
    copies.sort_unstable_by_key(|(slot, _)| *slot);
    let summaries: Vec<_> = copies.par_iter().map(|(_, source)| source.read_summary()).collect();
    for ((slot, _), summary) in copies.iter().zip(summaries) {
        let (bytes, _) = usage(&root.folder(slot))?;
        contents.bytes += bytes;
        match summary {
            Ok(summary) if filter.matches(&summary.session) => {
                let source_exists = live.contains(*slot);
                contents.sessions.push(Archived { session: summary.session, source_exists, bytes });
            }
            Ok(_) => {}
            Err(error) => contents.warnings.push(error.describe()),
        }
    }
    contents.sessions.sort_by_key(|each| Reverse(each.session.updated_at));
    Ok(contents)
}

pub(super) fn live_slots(sources: &[Source]) -> HashSet<String> {
    sources.iter().filter(|source| !source.is_empty_file()).map(slot).collect()
}

fn source(root: &Root, slot: &str, held: &CopyInfo) -> Option<Source> {
    Some(copy(agent_of(slot)?, held, Some(&root.0), root.0.join(format!("{slot}/{MANIFEST}"))))
}

fn copy(agent: Agent, held: &CopyInfo, root: Option<&Path>, manifest: PathBuf) -> Source {
    let copy = Arc::new(StoredCopy::new(manifest.clone()));
    Source::archived(agent, held.metadata.clone(), root, manifest, held.stamp, copy)
}
