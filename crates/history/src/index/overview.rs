//! All that a search needs to know of the sources together. It is stored with a stamp of the whole
//! catalog, so that with nothing changed a search reads only the records of sessions that may match.

use baton_agents::Source;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::db::{IndexDb, IndexFault, Table};
use super::record::{id_of, stamp_of};
use super::snapshot::{Snapshot, SourceEntry};
use crate::Catalog;

const ID: i64 = -1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Overview {
    stamp: u64,
    /// Subagents inside other sessions: the parent's source, and their id.
    embedded: Vec<(i64, String)>,
    pub failures: Vec<String>,
    pub unindexed: usize,
}

impl Overview {
    pub fn of(snapshot: &Snapshot<'_>, catalog: &Catalog) -> Self {
        let embedded = snapshot.entries.iter().flat_map(|entry| {
            let subagents = entry.summary().into_iter().flat_map(|summary| &summary.subagents);
            subagents.filter(|id| Source::split_embedded(id).is_some()).map(|id| (entry.id, id.clone()))
        });
        Self {
            stamp: stamp(catalog),
            embedded: embedded.collect(),
            failures: snapshot.entries.iter().filter_map(SourceEntry::failure).cloned().collect(),
            unindexed: snapshot.entries.iter().filter(|entry| entry.is_behind()).count(),
        }
    }

    /// The stored one, if no source has changed since.
    pub fn current(db: &IndexDb, catalog: &Catalog) -> Result<Option<Self>, IndexFault> {
        let stored: Option<Self> = db.get_if_there(Table::Parts, ID)?;
        Ok(stored.filter(|overview| overview.stamp == stamp(catalog)))
    }

    /// Stores it if the index is up to date, and otherwise removes the one that is there.
    pub fn save(db: &IndexDb, snapshot: &Snapshot<'_>, catalog: &Catalog) -> Result<(), IndexFault> {
        if snapshot.is_current() {
            db.put(Table::Parts, ID, &Self::of(snapshot, catalog))
        } else {
            db.delete(Table::Parts, ID)
        }
    }

    pub fn sources<'a>(
        &self,
        catalog: &'a Catalog,
        embedded: &'a mut Vec<Source>,
    ) -> HashMap<i64, &'a Source> {
        let mut sources: HashMap<_, _> =
            catalog.sources.iter().rev().map(|source| (id_of(source), source)).collect();
        embedded.extend(self.embedded.iter().filter_map(|(parent, id)| sources.get(parent)?.embedded(id)));
        sources.extend(embedded.iter().map(|source| (id_of(source), source)));
        sources
    }
}

fn stamp(catalog: &Catalog) -> u64 {
    catalog.sources.iter().map(stamp_of).fold(0, u64::wrapping_add)
}
