//! What the index knows of each source, beside what is on disk now.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use baton_agents::{Source, Summary};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::db::{IndexDb, IndexFault, Table};
use super::record::{Record, id_of, stamp_of};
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
    /// The documents of sources that still exist and were not found this time, such as another account's.
    out_of_sight: HashMap<i64, Range<u32>>,
}

impl<'a> Snapshot<'a> {
    pub fn take(db: &IndexDb, catalog: &'a Catalog) -> Result<Self, IndexFault> {
        let mut records: HashMap<i64, Record> = db.all(Table::Records)?;
        let count = catalog.sources.len();
        let mut snapshot = Self {
            entries: Vec::with_capacity(count),
            by_id: HashMap::with_capacity(count),
            gone: Vec::new(),
            out_of_sight: HashMap::new(),
        };
        catalog.sources.iter().for_each(|source| snapshot.add(Cow::Borrowed(source), &mut records));
        let embedded = snapshot.entries.iter().flat_map(|entry| {
            let subagents = entry.summary().into_iter().flat_map(|summary| &summary.subagents);
            subagents.filter_map(|id| entry.source.embedded(id))
        });
        for source in embedded.collect::<Vec<_>>() {
            snapshot.add(Cow::Owned(source), &mut records);
        }
        if !records.is_empty() {
            snapshot.sort_out_unseen(records, catalog);
        }
        Ok(snapshot)
    }

    fn sort_out_unseen(&mut self, records: HashMap<i64, Record>, catalog: &Catalog) {
        let seen: HashSet<&Path> = catalog.sources.iter().map(Source::path).collect();
        for (id, Record { outcome, has_own_file, liveness, .. }) in records {
            // A database that gave no session and no warning has been emptied.
            let may_be_hidden = has_own_file || !catalog.warnings.is_empty();
            let path = outcome.as_ref().ok().filter(|_| may_be_hidden).map(|it| Path::new(&it.session.path));
            match path.is_some_and(|path| !seen.contains(path) && path.exists()) {
                true => drop(self.out_of_sight.insert(id, liveness.documents)),
                false => self.gone.push(id),
            }
        }
    }

    /// The numbers of the documents that its record counts.
    pub fn documents_of(&self, id: i64) -> Option<Range<u32>> {
        match self.index_of(id) {
            Some(index) => Some(self.entries[index].record.as_ref()?.liveness.documents.clone()),
            None => self.out_of_sight.get(&id).cloned(),
        }
    }

    fn add(&mut self, source: Cow<'a, Source>, records: &mut HashMap<i64, Record>) {
        let id = id_of(&source);
        if *self.by_id.entry(id).or_insert(self.entries.len()) == self.entries.len() {
            let record = records.remove(&id);
            let is_fresh = record.as_ref().is_some_and(|record| record.stamp == Some(stamp_of(&source)));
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
