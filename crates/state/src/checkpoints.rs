//! Which checkpoint each session's work goes on from.

use crate::{Database, Error};

/// The format that added the table.
const SINCE: usize = 3;

impl Database {
    pub fn record_checkpoint(&self, agent: &str, id: &str, checkpoint: &str) -> Result<(), Error> {
        self.change("REPLACE INTO checkpoints VALUES (?, ?, ?)", [agent, id, checkpoint])
    }

    pub fn checkpoint(&self, agent: &str, id: &str) -> Result<Option<String>, Error> {
        let query = "SELECT checkpoint FROM checkpoints WHERE agent = ? AND session_id = ?";
        Ok(self.rows(SINCE, query, [agent, id], |row| row.get(0))?.pop())
    }
}
