//! What hooks and plugins have said of sessions, and how far each exchange and each feed has got.

use baton_os::process::Process;
use baton_session::{EventId, SessionKey};
use jiff::Timestamp;
use rusqlite::ToSql;

use super::{Mailbox, Result, timestamp};
use crate::protocol::Announcement;

#[derive(Clone, Debug)]
pub(crate) struct Announced {
    pub key: SessionKey,
    pub cwd: Option<String>,
    pub process: Option<Process>,
    pub at: Timestamp,
    pub left_at: Option<Timestamp>,
}

/// How far a transcript has been read. A tool's result is no event, so those since the last are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub event: EventId,
    pub results: u32,
}

impl Position {
    /// Wherever the transcript ends when it is next read.
    pub const END: Self = Self { event: EventId::MAX, results: 0 };
}

impl Mailbox {
    pub fn announce(
        &self,
        Announcement { key, cwd, process, .. }: &Announcement,
        now: Timestamp,
    ) -> Result<()> {
        let (pid, started) = process.map(|process| (process.pid, process.started.cast_signed())).unzip();
        let changes = "cwd = coalesce(?3, cwd), pid = coalesce(?4, pid), started = coalesce(?5, started), announced_at = ?6, left_at = NULL";
        self.update(key, changes, &[cwd, &pid, &started, &now.as_millisecond()])?;
        self.keep_subscriptions(key, now)
    }

    pub fn leave(&self, key: &SessionKey, now: Timestamp) -> Result<()> {
        self.update(
            key,
            "left_at = ?3, announced_at = coalesce(announced_at, ?3), pid = NULL, started = NULL",
            &[&now.as_millisecond()],
        )
    }

    /// The latest first. With an id, only the sessions that have it.
    pub fn announced(&self, id: Option<&str>) -> Result<Vec<Announced>> {
        let query = "SELECT agent, id, cwd, pid, started, announced_at, left_at FROM sessions
                     WHERE announced_at IS NOT NULL AND (?1 IS NULL OR id = ?1) ORDER BY announced_at DESC";
        self.rows(query, [id], |row| {
            let process = row.get::<_, Option<u32>>(3)?.zip(row.get::<_, Option<i64>>(4)?);
            Ok(Announced {
                key: SessionKey { agent: row.get(0)?, id: row.get(1)? },
                cwd: row.get(2)?,
                process: process.map(|(pid, started)| Process { pid, started: started.cast_unsigned() }),
                at: timestamp(row.get(5)?),
                left_at: row.get::<_, Option<i64>>(6)?.map(timestamp),
            })
        })
    }

    /// The depth of the exchange that a session is in, and when that began.
    pub fn depth(&self, key: &SessionKey) -> Result<Option<(u32, Timestamp)>> {
        let query = "SELECT depth, depth_since FROM sessions WHERE agent = ? AND id = ? AND depth > 0";
        Ok(self.rows(query, (&key.agent, &key.id), |row| Ok((row.get(0)?, timestamp(row.get(1)?))))?.pop())
    }

    pub fn set_depth(&self, key: &SessionKey, depth: u32, now: Timestamp) -> Result<()> {
        self.update(
            key,
            "depth_since = iif(depth = 0 OR ?3 < depth, ?4, depth_since), depth = ?3",
            &[&depth, &now.as_millisecond()],
        )
    }

    pub(super) fn has_left(&self, key: &SessionKey) -> Result<bool> {
        let query = "SELECT count(*) FROM sessions WHERE agent = ? AND id = ? AND left_at IS NOT NULL";
        Ok(self.count(query, (&key.agent, &key.id))? > 0)
    }

    /// The start, for a session that was never read.
    pub fn position(&self, key: &SessionKey) -> Result<Position> {
        let query = "SELECT coalesce(next_event, 0), results FROM sessions WHERE agent = ? AND id = ?";
        let read = |row: &rusqlite::Row<'_>| Ok(Position { event: row.get(0)?, results: row.get(1)? });
        Ok(self.rows(query, (&key.agent, &key.id), read)?.pop().unwrap_or_default())
    }

    pub fn set_position(&self, key: &SessionKey, Position { event, results }: Position) -> Result<()> {
        self.update(key, "next_event = ?3, results = ?4", &[&event, &results])
    }

    /// `values` are numbered from 3.
    fn update(&self, key: &SessionKey, changes: &str, values: &[&dyn ToSql]) -> Result<()> {
        self.run("INSERT OR IGNORE INTO sessions (agent, id) VALUES (?, ?)", (&key.agent, &key.id))?;
        let values = [&[&key.agent as &dyn ToSql, &key.id], values].concat();
        self.run(&format!("UPDATE sessions SET {changes} WHERE agent = ?1 AND id = ?2"), &values[..])
            .map(drop)
    }
}
