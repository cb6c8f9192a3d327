//! What the index stores of each source as a whole.

use baton_agents::{Agent, Source, Summary};
use baton_session::text::hash;
use serde::{Deserialize, Serialize};

use super::db::{IndexDb, Table};
use super::folder::Folder;
use crate::search::tracker::Liveness;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    /// The source's stamp before it was read. `None` after a failure that may pass.
    pub stamp: Option<u64>,
    /// The version of the reader that read it.
    pub reader: u32,
    /// It is not one of many in a database.
    pub has_own_file: bool,
    pub liveness: Liveness,
    /// A failure is remembered, so that a file in an unknown format is not read again and again.
    pub outcome: Result<Summary, String>,
}

/// Changes with the source and with its agent's reader, so an upgrade reads only the agents whose readers changed.
pub(super) fn stamp_of(source: &Source) -> u64 {
    source.stamp().wrapping_add(reader_of(source).into())
}

pub(super) fn reader_of(source: &Source) -> u32 {
    source.agent().map_or(0, Agent::reader_version)
}

pub(crate) fn id_of(source: &Source) -> i64 {
    id_of_key(source, &source.key)
}

/// The id of the source with this key, among those of the same agent as `source`.
pub(crate) fn id_of_key(source: &Source, key: &str) -> i64 {
    (hash(key) ^ hash(source.format_name()).rotate_left(1)).cast_signed()
}

/// Spares a listing from opening sessions that have not changed since they were indexed.
pub(crate) struct Summaries(IndexDb);

impl Summaries {
    /// `None` if there is no index, or it cannot be opened.
    pub fn open(folder: &Folder) -> Option<Self> {
        IndexDb::open_unlocked(&folder.current()?).ok().map(Self)
    }

    pub fn of(&self, source: &Source) -> Option<Summary> {
        let record: Record = self.0.get(Table::Records, id_of(source)).ok()?;
        record.outcome.ok().filter(|_| record.stamp == Some(stamp_of(source)))
    }
}
