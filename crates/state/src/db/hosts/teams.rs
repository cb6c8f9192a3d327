//! The rosters of the team that this host is in, and of those that it was in.

use crate::{Database, Error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TeamRow {
    pub id: String,
    /// Signed, and checked before it was stored.
    pub roster: Vec<u8>,
    pub is_current: bool,
}

impl Database {
    pub fn teams(&self) -> Result<Vec<TeamRow>, Error> {
        self.rows("SELECT id, roster, is_current FROM teams", [], |row| {
            Ok(TeamRow { id: row.get(0)?, roster: row.get(1)?, is_current: row.get(2)? })
        })
    }

    pub fn put_team(&self, TeamRow { id, roster, is_current }: &TeamRow) -> Result<(), Error> {
        self.change("REPLACE INTO teams VALUES (?, ?, ?)", (id, roster, is_current))
    }
}
