//! Which session was made from which.

use jiff::Timestamp;
use rusqlite::{Row, params};

use crate::{Database, Error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineageRow {
    pub source_agent: String,
    pub source_id: String,
    pub target_agent: String,
    pub target_id: String,
    pub created_at: Timestamp,
}

const COLUMNS: &str = "source_agent, source_id, target_agent, target_id, created_at";

impl Database {
    pub fn record_handoff(&self, handoff: &LineageRow) -> Result<(), Error> {
        let LineageRow { source_agent, source_id, target_agent, target_id, created_at } = handoff;
        let created_at = created_at.to_string();
        let values = params![source_agent, source_id, target_agent, target_id, created_at];
        let insert = format!("INSERT OR REPLACE INTO handoffs ({COLUMNS}) VALUES (?, ?, ?, ?, ?)");
        self.change(&insert, values)
    }

    /// The copies made of a session, newest first.
    pub fn handoffs_from(&self, agent: &str, id: &str) -> Result<Vec<LineageRow>, Error> {
        self.handoffs("source_agent = ? AND source_id = ?", agent, id)
    }

    /// The handoff that made a session.
    pub fn handoff_to(&self, agent: &str, id: &str) -> Result<Option<LineageRow>, Error> {
        Ok(self.handoffs("target_agent = ? AND target_id = ?", agent, id)?.pop())
    }

    fn handoffs(&self, condition: &str, agent: &str, id: &str) -> Result<Vec<LineageRow>, Error> {
        let query = format!("SELECT {COLUMNS} FROM handoffs WHERE {condition} ORDER BY rowid DESC");
        self.rows(&query, [agent, id], read)
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<LineageRow> {
    Ok(LineageRow {
        source_agent: row.get(0)?,
        source_id: row.get(1)?,
        target_agent: row.get(2)?,
        target_id: row.get(3)?,
        created_at: row.get::<_, String>(4)?.parse().unwrap_or_default(),
    })
}
