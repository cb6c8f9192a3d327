//! What baton remembers about stores, where editing a store cannot change it.

use crate::{Database, Error};

/// The format that added the table `store_choices`.
const CHOICES_SINCE: u32 = 10;

/// A store entry. It is recognised by its folder, or by its session and its time of creation.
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
        Ok(self.rows_since(CHOICES_SINCE, query, [root], |row| row.get(0))?.pop())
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

    /// For a folder that no longer holds its entry.
    pub fn forget_signed(&self, root: &str, place: &str) -> Result<(), Error> {
        self.change("DELETE FROM store_signed WHERE root = ? AND place = ?", [root, place])
    }

    pub fn was_signed(&self, Stored { root, place, session, created_at }: Stored<'_>) -> Result<bool, Error> {
        let query =
            "SELECT 1 FROM store_signed WHERE root = ? AND (place = ? OR (session = ? AND created_at = ?))";
        Ok(!self.rows(query, [root, place, session, created_at], |_| Ok(()))?.is_empty())
    }
}
