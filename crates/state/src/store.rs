//! What is remembered of stores, outside them.

use crate::{Database, Error};

/// The format that added the table.
const SINCE: usize = 7;

/// A handoff in a store. It is known again by its place, or by its session and its age.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub root: &'a str,
    pub place: &'a str,
    pub session: &'a str,
    pub created_at: &'a str,
}

impl Database {
    pub fn record_signed(
        &self,
        Stored { root, place, session, created_at }: Stored<'_>,
    ) -> Result<(), Error> {
        let replace = "REPLACE INTO store_signed VALUES (?, ?, ?, ?)";
        let replaced = self.connection.execute(replace, [root, place, session, created_at]);
        replaced.map(drop).map_err(|source| self.error(source))
    }

    /// For a place that its handoff has left.
    pub fn forget_signed(&self, root: &str, place: &str) -> Result<(), Error> {
        let delete = "DELETE FROM store_signed WHERE root = ? AND place = ?";
        self.connection.execute(delete, [root, place]).map(drop).map_err(|source| self.error(source))
    }

    pub fn was_signed(&self, Stored { root, place, session, created_at }: Stored<'_>) -> Result<bool, Error> {
        if self.version()? < SINCE {
            return Ok(false);
        }
        let query = "SELECT EXISTS (SELECT 1 FROM store_signed \
                     WHERE root = ? AND (place = ? OR (session = ? AND created_at = ?)))";
        let found = self.connection.query_row(query, [root, place, session, created_at], |row| row.get(0));
        found.map_err(|source| self.error(source))
    }
}
