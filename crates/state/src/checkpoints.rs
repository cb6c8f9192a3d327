//! Which checkpoint each session's work goes on from.

use rusqlite::OptionalExtension;

use crate::{Database, Error};

/// The format that added the table.
const SINCE: usize = 3;

impl Database {
    pub fn record_checkpoint(&self, agent: &str, id: &str, checkpoint: &str) -> Result<(), Error> {
        let replaced =
            self.connection.execute("REPLACE INTO checkpoints VALUES (?, ?, ?)", [agent, id, checkpoint]);
        replaced.map(drop).map_err(|source| self.error(source))
    }

    pub fn checkpoint(&self, agent: &str, id: &str) -> Result<Option<String>, Error> {
        if self.version()? < SINCE {
            return Ok(None);
        }
        let query = "SELECT checkpoint FROM checkpoints WHERE agent = ? AND session_id = ?";
        self.connection
            .query_row(query, [agent, id], |row| row.get(0))
            .optional()
            .map_err(|source| self.error(source))
    }
}
