//! What the index knows of each source, beside what is on disk now.

use std::borrow::Cow;

use baton_agents::{Source, Summary};
use foldhash::{HashMap, HashMapExt};

use super::db::{IndexDb, IndexFault, Table};
use super::record::{Record, id_of};
use crate::Catalog;

pub(super) struct SourceEntry<'a> {
    pub id: i64,
    pub source: Cow<'a, Source>,
    pub record: Option<Record>,
    pub is_fresh: bool,
}

pub(super) struct Snapshot<'a> {
    /// The catalog's sources, then the subagents inside them.
    pub entries: Vec<SourceEntry<'a>>,
    by_id: HashMap<i64, usize>,
    /// Sources that have a record and no longer exist.
    pub gone: Vec<i64>,
}

impl<'a> Snapshot<'a> {
    pub fn take(db: &IndexDb, catalog: &'a Catalog) -> Result<Self, IndexFault> {
        let mut records: HashMap<i64, Record> = db.all(Table::Records)?;
        let count = catalog.sources.len();
        let mut snapshot = Self {
            entries: Vec::with_capacity(count),
            by_id: HashMap::with_capacity(count),
            gone: Vec::new(),
        };
        catalog.sources.iter().for_each(|source| snapshot.add(Cow::Borrowed(source), &mut records));
        let embedded = snapshot.entries.iter().flat_map(|entry| {
            let subagents = entry.summary().into_iter().flat_map(|summary| &summary.subagents);
            subagents.filter_map(|id| entry.source.embedded(id))
        });
        for source in embedded.collect::<Vec<_>>() {
            snapshot.add(Cow::Owned(source), &mut records);
        }
        snapshot.gone = records.into_keys().collect();
        Ok(snapshot)
    }

    fn add(&mut self, source: Cow<'a, Source>, records: &mut HashMap<i64, Record>) {
        let id = id_of(&source);
        if *self.by_id.entry(id).or_insert(self.entries.len()) == self.entries.len() {
            let record = records.remove(&id);
            let is_fresh = record.as_ref().is_some_and(|record| record.stamp == Some(source.stamp()));
            self.entries.push(SourceEntry { id, source, record, is_fresh });
        }
    }

    pub fn index_of(&self, id: i64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn is_current(&self) -> bool {
        self.gone.is_empty() && self.entries.iter().all(|entry| entry.is_fresh)
    }
}

impl SourceEntry<'_> {
    pub fn summary(&self) -> Option<&Summary> {
        self.record.as_ref()?.outcome.as_ref().ok()
    }

    /// Why it could not be read.
    pub fn failure(&self) -> Option<&String> {
        self.record.as_ref()?.outcome.as_ref().err()
    }

    /// Whether it has changed since the last attempt to read it.
    pub fn is_behind(&self) -> bool {
        !self.is_fresh && self.record.as_ref().is_none_or(|record| record.stamp.is_some())
    }
}
