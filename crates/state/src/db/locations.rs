//! Where a session is open, and which other host has taken it over.

use rusqlite::params;

use crate::{Database, Error};

/// The format that added the tables.
const SINCE: u32 = 8;

impl Database {
    /// A process is its id and the time at which it started.
    pub fn record_window(&self, agent: &str, id: &str, (pid, started): (u32, u64)) -> Result<(), Error> {
        self.change(
            "REPLACE INTO windows VALUES (?, ?, ?, ?)",
            params![agent, id, pid, started.cast_signed()],
        )
    }

    /// The process that a session was last opened in. It may have ended.
    pub fn window(&self, agent: &str, id: &str) -> Result<Option<(u32, u64)>, Error> {
        let query = "SELECT pid, started FROM windows WHERE agent = ? AND session_id = ?";
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()));
        Ok(self.rows_since(SINCE, query, [agent, id], read)?.pop())
    }

    pub fn record_departure(&self, agent: &str, id: &str, work_mark: &str, host: &str) -> Result<(), Error> {
        self.change("REPLACE INTO departures VALUES (?, ?, ?, ?)", [agent, id, work_mark, host])
    }

    pub fn forget_departure(&self, agent: &str, id: &str) -> Result<(), Error> {
        self.change("DELETE FROM departures WHERE agent = ? AND session_id = ?", [agent, id])
    }

    /// The mark of a session's work when it last left, and the name of the host that it went to.
    pub fn departure(&self, agent: &str, id: &str) -> Result<Option<(String, String)>, Error> {
        let query = "SELECT work_mark, host FROM departures WHERE agent = ? AND session_id = ?";
        Ok(self.rows_since(SINCE, query, [agent, id], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }
}
