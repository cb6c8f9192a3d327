//! Bringing the copies of many sessions up to date.

use std::collections::{HashMap, HashSet};

use baton_agents::{Agent, Source};
use baton_state::{Env, Settings};
use rayon::prelude::*;

use super::expiry::uncopied_and_due;
use super::layout::{Lock, MANIFEST, Root, slot};
use super::manifest_cache::{CacheEntry, ManifestCache, SlotState, read_state, usage};
use super::provisional::Provisional;
use super::save::{SaveOutcome, Saved, save};
use super::select::{Selection, select};
use super::{ArchiveReport, Error};
use crate::Catalog;
use crate::family::GENERATIONS;

/// How many sessions are compressed at a time. It bounds memory on a machine with many cores.
const AT_ONCE: usize = 4;

/// How closely a session that seems to be dealt with is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CompareLevel {
    /// Not at all.
    Automatic,
    /// The same, where only some of the sessions are known.
    Provisional,
    /// What could not be copied is tried again, and so is a copy whose files have been touched.
    Asked,
    /// Every byte is compared, and one that was forgotten comes back.
    Named,
}

struct Stale<'a> {
    slot: String,
    source: &'a Source,
    /// Nothing has touched its copy since that was last known to be whole.
    is_trusted: bool,
}

/// Tells which subagents belong to a session that was forgotten before they were started.
struct Ancestry<'a> {
    forgotten: HashSet<String>,
    /// The sources that have no copy, by id.
    uncopied: HashMap<&'a str, &'a Source>,
}

enum Done {
    Saved(Saved),
    Forgotten,
    NoSession,
}

/// Waits for any other writer. A session that fails is counted and named, and stops no other.
pub fn update(env: &Env, selection: &Selection) -> Result<ArchiveReport, Error> {
    let root = Root::of(env);
    let mut report = ArchiveReport::default();
    let sources = select(env, selection, &mut report)?;
    let level =
        if matches!(selection, Selection::Named(_)) { CompareLevel::Named } else { CompareLevel::Asked };
    if !sources.is_empty() || Root::existing(env)?.is_some() {
        let (lock, sources) = (root.lock()?, sources.iter().collect::<Vec<_>>());
        keep_for_good(&root, &lock, &sources)?;
        run(&root, &lock, &sources, level, &mut report)?;
    }
    Ok(report)
}

/// Copies every session that its agent would clean up some day. It waits for any other writer.
pub fn before_cleanup(env: &Env) -> Result<ArchiveReport, Error> {
    let agents = Agent::ALL.iter().filter(|agent| agent.retention(env).is_some());
    let sources: Vec<Source> = agents.flat_map(|agent| agent.discover(env).sources).collect();
    let (root, mut report) = (Root::of(env), ArchiveReport::default());
    if !sources.is_empty() || Root::existing(env)?.is_some() {
        let sources: Vec<&Source> = sources.iter().collect();
        copy_provisionally(env, &root, &root.lock()?, &sources, &sources, &mut report)?;
    }
    Ok(report)
}

/// With `archive.enabled`, archives what has changed, of every agent. With `archive.before_cleanup`, only what
/// is about to be cleaned up, since hooks see to the rest. It does not wait for another writer, and
/// whatever goes wrong is added to the catalog's warnings.
pub fn refresh(env: &Env, settings: &Settings, catalog: &mut Catalog) {
    if !settings.archive_enabled() && !settings.archive_before_cleanup() {
        return;
    }
    let is_missing =
        |agent: &&Agent| catalog.sources.iter().all(|source| source.format_name() != agent.name());
    let others: Vec<Source> =
        Agent::ALL.iter().filter(is_missing).flat_map(|agent| agent.discover(env).sources).collect();
    let live: Vec<&Source> =
        catalog.sources.iter().chain(&others).filter(|source| !source.is_archived()).collect();
    let mut report = ArchiveReport::default();
    let refresh = if settings.archive_enabled() { refresh_sources } else { refresh_due };
    if let Err(error) = refresh(env, &live, &mut report) {
        report.warnings.push(format!("nothing was archived: {}", error.describe()));
    }
    catalog.warnings.append(&mut report.warnings);
}

fn refresh_sources(env: &Env, sources: &[&Source], report: &mut ArchiveReport) -> Result<(), Error> {
    let cache = Root::existing(env)?.as_ref().map(ManifestCache::load).transpose()?.unwrap_or_default();
    let is_seen = |source: &&Source| {
        cache.entries.get(&slot(source)).is_some_and(|entry| entry.has_seen(source.stamp()))
    };
    if sources.iter().all(is_seen)
        && !cache.is_behind
        && Provisional::load(&Root::of(env)).has_none_of(sources)
    {
        return Ok(());
    }
    let root = Root::of(env);
    root.try_lock()?.map_or(Ok(()), |lock| {
        keep_for_good(&root, &lock, sources)?;
        run(&root, &lock, sources, CompareLevel::Automatic, report)
    })
}

fn refresh_due(env: &Env, live: &[&Source], report: &mut ArchiveReport) -> Result<(), Error> {
    let (root, due) = (Root::of(env), uncopied_and_due(env, live));
    let has_lost_any =
        || Provisional::load(&root).has_lost_any(&live.iter().map(|source| slot(source)).collect());
    if due.is_empty() && !has_lost_any() {
        return Ok(());
    }
    root.try_lock()?.map_or(Ok(()), |lock| copy_provisionally(env, &root, &lock, live, &due, report))
}

fn copy_provisionally(
    env: &Env,
    root: &Root,
    lock: &Lock,
    live: &[&Source],
    wanted: &[&Source],
    report: &mut ArchiveReport,
) -> Result<(), Error> {
    Provisional::change(root, lock, |provisional| {
        provisional.settle(env, root, lock, &live.iter().map(|source| slot(source)).collect())?;
        let cache = ManifestCache::load(root)?;
        for (agent, retention) in Agent::ALL.iter().filter_map(|agent| Some((*agent, agent.retention(env)?)))
        {
            let own = wanted.iter().filter(|source| source.agent() == Some(agent));
            own.for_each(|source| provisional.add(source, retention, &cache));
        }
        Ok(())
    })?;
    run(root, lock, wanted, CompareLevel::Provisional, report)
}

fn keep_for_good(root: &Root, lock: &Lock, sources: &[&Source]) -> Result<(), Error> {
    Provisional::change(root, lock, |provisional| {
        provisional.keep(sources);
        Ok(())
    })
}

fn run(
    root: &Root,
    lock: &Lock,
    sources: &[&Source],
    level: CompareLevel,
    report: &mut ArchiveReport,
) -> Result<(), Error> {
    let mut cache = ManifestCache::load(root)?;
    let mut stale = Vec::new();
    for source in sources {
        let (slot, stamp) = (slot(source), source.stamp());
        let entry = cache.entries.get(&slot);
        let held = entry.and_then(CacheEntry::held);
        let is_intact = || {
            let files = held.and_then(|held| held.files);
            files.is_some() && files == usage(&root.folder(&slot)).ok().map(|(_, stamp)| stamp)
        };
        match (level, entry) {
            (CompareLevel::Automatic | CompareLevel::Provisional, Some(entry)) if entry.has_seen(stamp) => {}
            (CompareLevel::Asked, Some(entry)) if entry.is_blank && entry.passed == Some(stamp) => {}
            (CompareLevel::Asked, Some(entry)) if entry.is_forgotten() => report.forgotten += 1,
            (CompareLevel::Asked, _) if held.is_some_and(|held| held.seen == Some(stamp)) && is_intact() => {
                report.unchanged += 1;
            }
            _ => stale.push(Stale { is_trusted: level != CompareLevel::Named && is_intact(), slot, source }),
        }
    }
    if stale.is_empty() && !cache.is_behind {
        return Ok(());
    }
    let forgotten = |entry: &CacheEntry| match &entry.state {
        SlotState::Forgotten { id } if level != CompareLevel::Named => Some(id.clone()),
        _ => None,
    };
    let forgotten: HashSet<String> = cache.entries.values().filter_map(forgotten).collect();
    let is_uncopied =
        |source: &&&Source| cache.entries.get(&slot(source)).and_then(CacheEntry::held).is_none();
    let uncopied = sources.iter().filter(|_| !forgotten.is_empty()).filter(is_uncopied);
    let uncopied = uncopied.filter_map(|source| Some((source.id.as_deref()?, *source))).collect();
    let ancestry = Ancestry { forgotten, uncopied };

    cache.withdraw(root, lock)?;
    if level == CompareLevel::Automatic {
        // Every source is known here, so notes on files that have gone can go too.
        let live: HashSet<String> = sources.iter().map(|source| slot(source)).collect();
        cache.entries.retain(|slot, entry| !matches!(entry.state, SlotState::Absent) || live.contains(slot));
    }
    let each = |stale| one(root, stale, &ancestry);
    let share = stale.len().div_ceil(AT_ONCE).max(1);
    let results: Vec<_> = stale.par_chunks(share).flat_map_iter(|share| share.iter().map(each)).collect();
    for (Stale { slot, source, .. }, result) in stale.into_iter().zip(results) {
        // A copy that cannot be read is left out, so that the next look at it warns.
        match entry_after(root, &slot, source, &result) {
            Some(entry) => cache.entries.insert(slot.clone(), entry),
            None => cache.entries.remove(&slot),
        };
        report.count(root, &slot, source, result);
    }
    cache.save(root, lock)
}

impl Ancestry<'_> {
    fn leads_to_forgotten(&self, parent: Option<String>) -> bool {
        let next = |id: &String| self.uncopied.get(id.as_str())?.read_summary().ok()?.session.parent;
        std::iter::successors(parent, next).take(GENERATIONS).any(|id| self.forgotten.contains(&id))
    }
}

fn one(root: &Root, stale: &Stale<'_>, ancestry: &Ancestry<'_>) -> Result<Done, Error> {
    let Stale { slot, source, is_trusted } = stale;
    let (folder, summary) = (root.folder(slot), source.read_summary()?);
    let has_copy = folder.join(MANIFEST).exists();
    Ok(if !has_copy && ancestry.leads_to_forgotten(summary.session.parent.clone()) {
        Done::Forgotten
    } else if has_copy || summary.has_conversation {
        Done::Saved(save(&folder, source, &summary.session, *is_trusted)?)
    } else {
        Done::NoSession
    })
}

fn entry_after(root: &Root, slot: &str, source: &Source, result: &Result<Done, Error>) -> Option<CacheEntry> {
    let folder = root.folder(slot);
    let is_blank = matches!(result, Ok(Done::NoSession));
    let mut entry = CacheEntry { state: read_state(&folder).ok()?, passed: None, is_blank };
    match (result, &mut entry.state) {
        // These stay so until the source changes. Other failures, like a full disk, may not.
        (
            Ok(
                Done::Saved(Saved { outcome: SaveOutcome::SourceShrank, .. })
                | Done::Forgotten
                | Done::NoSession,
            ),
            _,
        )
        | (Err(Error::Agents(baton_agents::Error::UnknownFormat { .. })), _) => {
            entry.passed = Some(source.stamp())
        }
        (Ok(Done::Saved(_)), SlotState::Held(held)) => {
            held.files = usage(&folder).ok().map(|(_, stamp)| stamp)
        }
        (Ok(Done::Saved(_)) | Err(_), _) => {}
    }
    Some(entry)
}

impl ArchiveReport {
    fn fail(&mut self, source: &Source, error: &Error) {
        self.failed += 1;
        self.warnings.push(format!("{} was not archived: {}", name(source), error.describe()));
    }

    fn count(&mut self, root: &Root, slot: &str, source: &Source, result: Result<Done, Error>) {
        let saved = match result {
            Ok(Done::Saved(saved)) => saved,
            Ok(Done::Forgotten) => return self.forgotten += 1,
            Ok(Done::NoSession) => return,
            Err(error) => return self.fail(source, &error),
        };
        self.source_bytes += saved.plain;
        self.bytes += saved.stored;
        match saved.outcome {
            SaveOutcome::Added => self.added += 1,
            SaveOutcome::Updated => self.updated += 1,
            SaveOutcome::Unchanged => self.unchanged += 1,
            SaveOutcome::Diverged(earlier) => {
                self.updated += 1;
                let (name, earlier) = (name(source), earlier.display());
                self.warnings
                    .push(format!("{name} was rewritten; its copy from before is kept as {earlier}"));
            }
            SaveOutcome::SourceShrank => {
                self.kept += 1;
                let (name, copy) = (name(source), root.folder(slot).join(MANIFEST));
                self.warnings
                    .push(format!("{name} now has less than its copy, which is kept as {}", copy.display()));
            }
        }
    }
}

fn name(source: &Source) -> String {
    format!("{}:{}", source.format_name(), source.key)
}
