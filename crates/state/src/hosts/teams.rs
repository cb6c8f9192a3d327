//! The rosters of the team that this host is in, and of those that it was in.

use super::SINCE;
use crate::{Database, Error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Team {
    pub id: String,
    /// Signed, and checked before it was stored.
    pub roster: Vec<u8>,
    pub is_current: bool,
}

impl Database {
    pub fn teams(&self) -> Result<Vec<Team>, Error> {
        self.rows(SINCE, "SELECT id, roster, is_current FROM teams", [], |row| {
            Ok(Team { id: row.get(0)?, roster: row.get(1)?, is_current: row.get(2)? })
        })
    }

    pub fn put_team(&self, Team { id, roster, is_current }: &Team) -> Result<(), Error> {
        self.change("REPLACE INTO teams VALUES (?, ?, ?)", (id, roster, is_current))
    }
}
