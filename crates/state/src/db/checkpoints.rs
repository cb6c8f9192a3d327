//! Which checkpoint each session's work goes on from.

use crate::{Database, Error};

impl Database {
    pub fn record_checkpoint(&self, agent: &str, id: &str, checkpoint: &str) -> Result<(), Error> {
        self.change("REPLACE INTO checkpoints VALUES (?, ?, ?)", [agent, id, checkpoint])
    }

    pub fn checkpoint(&self, agent: &str, id: &str) -> Result<Option<String>, Error> {
        let query = "SELECT checkpoint FROM checkpoints WHERE agent = ? AND session_id = ?";
        Ok(self.rows(query, [agent, id], |row| row.get(0))?.pop())
    }
}
