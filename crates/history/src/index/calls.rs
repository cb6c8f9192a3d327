//! Every session's model calls, from the index.

use std::path::Path;

use baton_agents::ModelCalls;
use foldhash::HashMap;
use rayon::prelude::*;

use super::db::{IndexDb, IndexFault, Table};
use super::snapshot::Snapshot;
use super::{Index, Progress};
use crate::{Catalog, Listed};

pub(crate) struct SessionCalls {
    pub listed: Listed,
    pub calls: ModelCalls,
}

impl Index {
    /// Brings the index up to date first. Where it cannot be used, every session is read instead. A session that
    /// cannot be read adds a warning to the catalog.
    pub(crate) fn calls(
        &self,
        catalog: &mut Catalog,
        progress: &mut dyn FnMut(Progress),
    ) -> Vec<SessionCalls> {
        let from_index = |db: &IndexDb, path: &Path| {
            if let Some(found) = stored(db, catalog)? {
                return Ok(Some(found));
            }
            self.update_in_turn(db, path, catalog, progress)?;
            stored(db, catalog)
        };
        let peeked = self.folder.current().and_then(|path| IndexDb::peek(&path, |db| stored(db, catalog)));
        let found = peeked.or_else(|| self.with_db(from_index).ok()?).unwrap_or_else(|| read_all(catalog));
        found
            .into_iter()
            .filter_map(|each| each.map_err(|warning| catalog.warnings.push(warning)).ok())
            .collect()
    }
}

/// `None` if the index is behind.
fn stored(db: &IndexDb, catalog: &Catalog) -> Result<Option<Vec<Result<SessionCalls, String>>>, IndexFault> {
    db.read(|| {
        let snapshot = Snapshot::take(db, catalog)?;
        if snapshot.entries.iter().any(|entry| entry.is_behind()) {
            return Ok(None);
        }
        let mut calls: HashMap<i64, ModelCalls> = db.all(Table::Calls)?;
        let found = snapshot.entries.into_iter().filter_map(|entry| {
            let calls = calls.remove(&entry.id).unwrap_or_default();
            let listed =
                entry.record?.outcome.map(|summary| Listed { source: entry.source.into_owned(), summary });
            Some(listed.map(|listed| SessionCalls { listed, calls }))
        });
        Ok(Some(found.collect()))
    })
}

fn read_all(catalog: &Catalog) -> Vec<Result<SessionCalls, String>> {
    tracing::debug!("the index has no current calls; reading every session");
    let read = catalog.sources.par_iter().map(|source| {
        let reading = source.read(None, &mut |_| {}).map_err(|error| error.describe())?;
        Ok(SessionCalls {
            listed: Listed { source: source.clone(), summary: reading.summary },
            calls: reading.calls,
        })
    });
    read.collect()
}
