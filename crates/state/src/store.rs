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
        self.change("REPLACE INTO store_signed VALUES (?, ?, ?, ?)", [root, place, session, created_at])
    }

    /// For a place that its handoff has left.
    pub fn forget_signed(&self, root: &str, place: &str) -> Result<(), Error> {
        self.change("DELETE FROM store_signed WHERE root = ? AND place = ?", [root, place])
    }

    pub fn was_signed(&self, Stored { root, place, session, created_at }: Stored<'_>) -> Result<bool, Error> {
        let query =
            "SELECT 1 FROM store_signed WHERE root = ? AND (place = ? OR (session = ? AND created_at = ?))";
        Ok(!self.rows(SINCE, query, [root, place, session, created_at], |_| Ok(()))?.is_empty())
    }
}
