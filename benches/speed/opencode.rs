//! As much of OpenCode 1's database as baton reads.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::Result;

pub const FILE: &str = ".local/share/opencode/opencode.db";
const TABLES: &str = "
    CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
    CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created, time_updated, data);
    CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, time_updated, data);
    CREATE INDEX message_by_session ON message (session_id, time_created, id);
    CREATE INDEX part_by_message ON part (message_id, id);
    BEGIN";

pub struct Database(Connection);

impl Database {
    pub fn create(home: &Path) -> Result<Self> {
        let path = home.join(FILE);
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        let connection = Connection::open(path)?;
        connection.execute_batch(TABLES)?;
        Ok(Self(connection))
    }

    pub fn add_session(&self, id: &str, directory: &str, at: Timestamp) -> Result<()> {
        let insert = "INSERT INTO session VALUES (?1, NULL, ?2, 'A session', NULL, ?3, ?3)";
        Ok(self.0.execute(insert, (id, directory, at.as_millisecond())).map(drop)?)
    }

    /// A message of one part. Returns their size.
    pub fn add_message(
        &self,
        session: &str,
        id: &str,
        role: &str,
        at: Timestamp,
        part: &Value,
    ) -> Result<usize> {
        let at = at.as_millisecond();
        let (info, part) = (json!({ "role": role, "time": { "created": at } }).to_string(), part.to_string());
        self.0
            .prepare_cached("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)")?
            .execute((id, session, at, &info))?;
        self.0.prepare_cached("INSERT INTO part VALUES (?1, ?1, ?2, ?3)")?.execute((id, at, &part))?;
        Ok(info.len() + part.len())
    }

    pub fn commit(&self) -> Result<()> {
        Ok(self.0.execute_batch("COMMIT")?)
    }
}
