//! The searches that have more pages. The first page fixes their order, since sessions keep growing.

use std::collections::VecDeque;
use std::sync::Arc;

use baton_agents::Source;
use baton_session::text::fingerprint;
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::index::{id_of, id_of_key};
use crate::{Catalog, Listed, Match};

const SEARCHES_KEPT: usize = 32;
/// Older searches are let go once the kept ones have this many hits between them. A match counts as ten more.
const HITS_KEPT: usize = 100_000;

/// The latest ones.
#[derive(Debug)]
pub struct Searches {
    kept: Mutex<VecDeque<Arc<Search>>>,
    most: usize,
}

#[derive(Debug)]
pub(super) struct Search {
    pub id: u64,
    /// Neither redacted nor checked for privacy: each page does that for itself.
    pub hits: Vec<KeptHit>,
    pub warnings: Vec<String>,
    /// The hit that each cursor leads to. A cursor has only its number here, since a place among the
    /// hits would tell how many were hidden.
    marks: Mutex<Vec<usize>>,
}

/// Just enough to find a session again.
#[derive(Debug)]
pub(super) struct KeptHit {
    /// For a subagent inside another session's file, that session's.
    source: i64,
    /// The id of such a subagent.
    embedded: Option<Box<str>>,
    pub matches: Vec<Match>,
}

/// Finds the sessions of kept hits in a catalog.
pub(super) struct HitSources(HashMap<i64, usize>);

impl Searches {
    pub fn keeping(most: usize) -> Self {
        Self { kept: Mutex::default(), most }
    }

    pub(super) fn get(&self, id: u64) -> Option<Arc<Search>> {
        self.kept.lock().iter().find(|kept| kept.id == id).cloned()
    }

    pub(super) fn keep(&self, search: &Arc<Search>) {
        let mut kept = self.kept.lock();
        kept.retain(|each| each.id != search.id);
        kept.push_front(Arc::clone(search));
        let totals = kept.iter().scan(0, |total, each| {
            *total += each.hits.iter().map(|hit| 1 + 10 * hit.matches.len()).sum::<usize>();
            Some(*total)
        });
        let fitting = totals.take_while(|total| *total <= HITS_KEPT).count();
        kept.truncate(fitting.max(1).min(self.most));
    }
}

impl Default for Searches {
    fn default() -> Self {
        Self::keeping(SEARCHES_KEPT)
    }
}

impl Search {
    pub fn new(hits: Vec<KeptHit>, warnings: Vec<String>) -> Self {
        let id = fingerprint(&(std::process::id(), std::time::Instant::now()));
        Self { id, hits, warnings, marks: Mutex::default() }
    }

    /// The number by which a cursor names a hit.
    pub fn mark(&self, hit: usize) -> u64 {
        let mut marks = self.marks.lock();
        let known = marks.iter().position(|marked| *marked == hit);
        known.unwrap_or_else(|| {
            marks.push(hit);
            marks.len() - 1
        }) as u64
    }

    pub fn marked(&self, mark: u64) -> Option<usize> {
        self.marks.lock().get(mark as usize).copied()
    }
}

impl KeptHit {
    pub fn new(source: &Source, matches: Vec<Match>) -> Self {
        let embedded = source.id.as_deref().filter(|_| source.file_key() != source.key).map(Box::from);
        Self { source: id_of_key(source, source.file_key()), embedded, matches }
    }
}

impl HitSources {
    pub fn of(catalog: &Catalog) -> Self {
        Self(catalog.sources.iter().enumerate().rev().map(|(index, source)| (id_of(source), index)).collect())
    }

    /// `None` if the session is gone, or can no longer be read.
    pub fn describe(&self, catalog: &mut Catalog, hit: &KeptHit) -> Option<Listed> {
        let outer = &catalog.sources[*self.0.get(&hit.source)?];
        let source = hit.embedded.as_ref().map_or_else(|| Some(outer.clone()), |id| outer.embedded(id))?;
        catalog.describe(&[source]).pop()
    }
}
