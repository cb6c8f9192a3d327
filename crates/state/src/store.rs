//! What is remembered of stores, outside them.

use crate::{Database, Error};

/// The formats that added the tables.
const SINCE: usize = 7;
const CHOICES_SINCE: usize = 10;

/// A handoff in a store. It is known again by its place, or by its session and its age.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub root: &'a str,
    pub place: &'a str,
    pub session: &'a str,
    pub created_at: &'a str,
}

impl Database {
    /// Whether the user wants a project's store to be written to. `None` if they have not said.
    pub fn store_choice(&self, root: &str) -> Result<Option<bool>, Error> {
        let query = "SELECT is_allowed FROM store_choices WHERE root = ?";
        Ok(self.rows(CHOICES_SINCE, query, [root], |row| row.get(0))?.pop())
    }

    pub fn record_store_choice(&self, root: &str, is_allowed: bool) -> Result<(), Error> {
        self.change("REPLACE INTO store_choices VALUES (?, ?)", (root, is_allowed))
    }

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
