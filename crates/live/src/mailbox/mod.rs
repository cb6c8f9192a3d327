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

use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Params, Row};

pub(crate) use feeds::{FeedEvent, unlabelled};
pub(crate) use messages::{Direct, MAX_WAITING};
pub(crate) use sessions::{Announced, Position};
pub(crate) use subscriptions::Subscriber;

use crate::Error;

/// Each step takes the format from its index to the next. A released step never changes.
const MIGRATIONS: &[&str] =
    &[include_str!("1-mailbox.sql"), include_str!("2-hosts.sql"), include_str!("3-outcomes.sql")];
const DAY: i64 = 86_400_000;
/// How many messages are remembered after they were seen, for their receipts.
const SEEN_KEPT: i64 = 20_000;

pub(crate) type Result<T> = rusqlite::Result<T>;

pub(crate) struct Mailbox(Connection);

/// Puts all that has been stored on the disk itself, where it outlasts a loss of power too. It needs no
/// lock, so a push need not wait for it. SQLite takes none on its log, so closing that drops none.
pub(crate) fn flush(path: &Path) -> std::result::Result<(), baton_state::Error> {
    let log = path.with_extension("sqlite-wal");
    File::open(&log).and_then(|log| log.sync_data()).map_err(baton_state::Error::io("flush", log))
}

impl Mailbox {
    pub fn open(path: &Path) -> std::result::Result<Self, Error> {
        baton_os::fs::open_private(path)?;
        let connection = Connection::open(path)?;
        let found = known_format(&connection, path)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST",
        )?;
        connection.set_prepared_statement_cache_capacity(64);
        let mailbox = Self(connection);
        for (version, step) in (1_u32..).zip(MIGRATIONS).skip(found as usize) {
            mailbox
                .together(|| mailbox.0.execute_batch(&format!("{step}; PRAGMA user_version = {version}")))?;
        }
        mailbox.0.execute_batch(
            "PRAGMA temp_store = MEMORY; CREATE TEMP TABLE loans (seq INTEGER PRIMARY KEY, token TEXT)",
        )?;
        Ok(mailbox)
    }

    /// All or nothing, whenever the daemon is killed.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.0.unchecked_transaction()?;
        let done = work()?;
        transaction.commit().map(|()| done)
    }

    /// Forgets what is old. A direct message that is still waiting is never forgotten, and neither is
    /// the place in a feed that has a subscriber or whose session's id is `watched`.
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

fn from_json<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// Fails if a daemon could not open the mailbox at `path`.
pub fn check_mailbox(path: &Path) -> std::result::Result<(), Error> {
    let open = || Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
    if path.exists() { known_format(&open()?, path).map(drop) } else { Ok(()) }
}

fn known_format(connection: &Connection, path: &Path) -> std::result::Result<u32, Error> {
    let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let known = MIGRATIONS.len() as u32;
    if found > known {
        return Err(baton_state::Error::NewerFormat { path: path.to_owned(), found, known }.into());
    }
    Ok(found)
}
