//! What the daemon must not lose. Only the daemon writes to it.
//!
//! It is not part of the state database, whose journal must work in a read-only home and so costs
//! several flushes for each change. Here an accepted message costs one, and anything else none.

mod feeds;
mod hosts;
mod messages;
mod outbox;
mod receipts;
mod sessions;
mod subscriptions;

use std::fs::File;
use std::path::Path;

use baton_os::FileError;
use baton_state::sqlite::{Schema, from_json, timestamp};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Params, Row};

pub(crate) use feeds::{FeedEvent, unlabelled};
pub(crate) use messages::{Direct, MAX_WAITING, WITHDRAWN};
pub(crate) use sessions::{Announced, Position};
pub(crate) use subscriptions::Subscriber;

use crate::Error;

const SCHEMA: Schema = Schema {
    first_format: 2,
    steps: &[include_str!("migrations/2-schema.sql"), include_str!("migrations/3-outcomes.sql")],
};
const DAY: i64 = 86_400_000;
/// How many messages are remembered after they were seen, for their receipts.
const SEEN_KEPT: i64 = 20_000;

pub(crate) type Result<T> = rusqlite::Result<T>;

pub(crate) struct Mailbox(Connection);

/// Puts all that has been stored on the disk itself, where it outlasts a loss of power too. It needs no
/// lock, so a push need not wait for it. SQLite takes none on its log, so closing that drops none.
pub(crate) fn flush(path: &Path) -> std::result::Result<(), baton_state::Error> {
    let log = path.with_extension("sqlite-wal");
    Ok(File::options()
        .write(true)
        .open(&log)
        .and_then(|log| log.sync_data())
        .map_err(FileError::at("flush", log))?)
}

impl Mailbox {
    pub fn open(path: &Path) -> std::result::Result<Self, Error> {
        baton_os::fs::open_private(path)?;
        let mut connection = Connection::open(path)?;
        // Setting the journal mode would change a mailbox whose format is unknown.
        SCHEMA.format(&connection, path).map_err(schema_error)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST",
        )?;
        connection.set_prepared_statement_cache_capacity(64);
        SCHEMA.migrate(&mut connection, path).map_err(schema_error)?;
        connection.execute_batch(
            "PRAGMA temp_store = MEMORY; CREATE TEMP TABLE loans (seq INTEGER PRIMARY KEY, token TEXT)",
        )?;
        Ok(Self(connection))
    }

    /// Stores all of `work` or none of it, even if the daemon is killed.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.0.unchecked_transaction()?;
        let done = work()?;
        transaction.commit().map(|()| done)
    }

    /// Forgets what is old. A direct message that is still waiting is never forgotten, and neither is
    /// the position in a feed that has a subscriber or whose session's id is `watched`.
    pub fn prune(&self, now: Timestamp, watched: &[&str]) -> Result<()> {
        let (week, month) = (now.as_millisecond() - 7 * DAY, now.as_millisecond() - 30 * DAY);
        let surplus =
            "SELECT seq FROM messages WHERE seen_at IS NOT NULL ORDER BY seq DESC LIMIT -1 OFFSET ?2";
        // A host that missed the answer to its latest message for a session will send that again.
        let repeatable =
            "SELECT max(seq) FROM messages WHERE from_host IN (SELECT id FROM hosts) AND kind = 'direct'
                          GROUP BY from_host, to_agent, to_id";
        self.run(
            &format!(
                "UPDATE messages SET text = '' WHERE seen_at < ? AND text != '' AND seq IN ({repeatable})"
            ),
            [week],
        )?;
        self.run(
            &format!("DELETE FROM messages WHERE (seen_at < ?1 OR seq IN ({surplus})) AND seq NOT IN ({repeatable})"),
            (week, SEEN_KEPT),
        )?;
        let surplus = "SELECT seq FROM outbox WHERE letter IS NULL ORDER BY seq DESC LIMIT -1 OFFSET ?2";
        self.run(
            &format!("DELETE FROM outbox WHERE letter IS NULL AND (created_at < ?1 OR seq IN ({surplus}))"),
            (month, SEEN_KEPT),
        )?;
        self.run("DELETE FROM remote_sessions WHERE heard_at < ? AND listing IS NULL", [month])?;
        self.run("DELETE FROM messages WHERE kind != 'direct' AND created_at < ?", [month])?;
        self.run("DELETE FROM subscriptions WHERE used_at < ?", [month])?;
        let stale = "DELETE FROM sessions WHERE coalesce(announced_at, depth_since, 0) < ?
                     AND id NOT IN (SELECT target_id FROM subscriptions UNION SELECT value FROM json_each(?))";
        self.run(stale, (month, serde_json::json!(watched).to_string())).map(drop)
    }

    fn run(&self, statement: &str, values: impl Params) -> Result<usize> {
        self.0.prepare_cached(statement)?.execute(values)
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare_cached(query)?.query_map(values, read)?.collect()
    }

    fn count(&self, query: &str, values: impl Params) -> Result<usize> {
        self.0
            .prepare_cached(query)?
            .query_row(values, |row| row.get::<_, u32>(0))
            .map(|count| count as usize)
    }
}

/// Fails if a daemon could not open the mailbox at `path`.
pub fn check_mailbox(path: &Path) -> std::result::Result<(), Error> {
    if path.exists() {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        SCHEMA.format(&connection, path).map_err(schema_error)?;
    }
    Ok(())
}

/// A damaged mailbox has its own error, because its remedy differs from that of the state database.
fn schema_error(error: baton_state::Error) -> Error {
    match error {
        baton_state::Error::Database { source, .. } => Error::Mailbox(source),
        other => other.into(),
    }
}
