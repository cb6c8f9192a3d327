//! Telling the user of sessions that their agent is about to delete.

use std::collections::HashSet;

use baton_agents::{Agent, Source};
use baton_session::text::count;
use baton_state::Env;
use jiff::SignedDuration;

use super::layout::{Root, slot};
use super::manifest_cache::{CacheEntry, ManifestCache};
use crate::{Catalog, Listed};

const NOTICE_DAYS: i64 = 7;

/// One line, if sessions without an up-to-date copy will be deleted soon. No transcript is read.
///
/// `listed` is every session that the user asked for. If a limit hid some, give `None`: then all the
/// catalog's files count, though a few may hold no conversation.
pub fn expiry_warning(env: &Env, catalog: &Catalog, listed: Option<&[Listed]>) -> Option<String> {
    let sources: Vec<&Source> = match listed {
        Some(listed) => listed.iter().map(|each| &each.source).collect(),
        None => catalog.sources.iter().collect(),
    };
    let mut due = uncopied_and_due(env, &sources);
    due.retain(|source| source.parent.is_none());
    let mut labels: Vec<&str> = due.iter().map(|source| source.format_label()).collect();
    labels.dedup();
    let bound = if listed.is_some() { "" } else { "up to " };
    (!due.is_empty()).then(|| {
        format!(
            "{} will delete {bound}{} within {NOTICE_DAYS} days; run `baton archive` to keep a copy",
            labels.join(" and "),
            count(due.len(), "unarchived session"),
        )
    })
}

/// Those that will be deleted soon, and have no copy that is up to date.
pub(super) fn uncopied_and_due<'a>(env: &Env, sources: &[&'a Source]) -> Vec<&'a Source> {
    let horizon = env.now().checked_add(SignedDuration::from_hours(24 * NOTICE_DAYS)).unwrap_or(env.now());
    let mut due: Vec<&Source> = Vec::new();
    for agent in Agent::ALL {
        let Some(cutoff) = agent.retention(env).and_then(|period| horizon.checked_sub(period).ok()) else {
            continue;
        };
        due.extend(sources.iter().filter(|source| {
            let is_own_session = !source.is_archived() && !source.is_empty_file();
            source.modified <= cutoff && source.format_name() == agent.name() && is_own_session
        }));
    }
    if !due.is_empty()
        && let Ok(Some(root)) = Root::existing(env)
    {
        let slots = due.iter().map(|source| slot(source)).collect::<HashSet<_>>();
        let stored = root.slots(Agent::ALL).unwrap_or_default().into_iter();
        let cache = ManifestCache::load_only(&root, stored.filter(|slot| slots.contains(slot)).collect());
        due.retain(|source| !cache.entries.get(&slot(source)).is_some_and(|entry| covers(entry, source)));
    }
    due
}

/// A stamp also changes with a backup or a new baton, which leave the copy as good as it was.
fn covers(entry: &CacheEntry, source: &Source) -> bool {
    entry.has_seen(source.stamp())
        || entry.held().is_some_and(|held| {
            (held.metadata.modified, held.metadata.size) == (source.modified, source.size)
        })
}
