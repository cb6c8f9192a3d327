//! What every SQLite database of baton's needs: a format version, migrations and column readers.

use std::path::Path;

use baton_os::fs::path_to_bytes;
use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, Row, TransactionBehavior, ffi};
use serde::de::DeserializeOwned;

use crate::Error;

/// The formats of one database. The format is stored as SQLite's `user_version`.
pub struct Schema {
    /// The format that the first step creates.
    pub first_format: u32,
    /// The first step creates the tables, and each later one adds a format. A released step never changes.
    pub steps: &'static [&'static str],
}

impl Schema {
    pub fn latest_format(&self) -> u32 {
        self.first_format + self.steps.len() as u32 - 1
    }

    /// The format of the database at `path`, or 0 if it is empty. An unknown format is an error.
    pub fn format(&self, connection: &Connection, path: &Path) -> Result<u32, Error> {
        let failed = |source| Error::Database { path: path.to_owned(), source };
        let (found, known) = (user_version(connection).map_err(failed)?, self.latest_format());
        if found > known {
            return Err(Error::NewerFormat { path: path.to_owned(), found, known });
        }
        if (1..self.first_format).contains(&found) {
            return Err(failed(damaged(format!("it has format {found}, which no release of baton wrote"))));
        }
        Ok(found)
    }

    /// Brings the database at `path` to the latest format, in one transaction.
    pub fn migrate(&self, connection: &mut Connection, path: &Path) -> Result<(), Error> {
        let found = self.format(connection, path)?;
        if found == self.latest_format() {
            return Ok(());
        }
        tracing::debug!(path = %path.display(), from = found, to = self.latest_format(), "migrating a database");
        self.run_steps(connection).map_err(|source| Error::Database { path: path.to_owned(), source })
    }

    fn run_steps(&self, connection: &mut Connection) -> rusqlite::Result<()> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have migrated the database while this one waited for the lock.
        let found = user_version(&transaction)?;
        for (format, step) in (self.first_format..).zip(self.steps).filter(|(format, _)| *format > found) {
            transaction.execute_batch(step)?;
            transaction.pragma_update(None, "user_version", format)?;
        }
        transaction.commit()
    }
}

/// Opens a database without changing it.
///
/// Even a read-only connection creates `-wal` and `-shm` files, and fails where it cannot. One that
/// takes the file as immutable creates nothing, takes no lock, and does not see the log.
pub fn open_read_only(path: &Path, as_immutable: bool) -> rusqlite::Result<Connection> {
    let escaped = percent_encode(&path_to_bytes(path), NON_ALPHANUMERIC).to_string();
    let mode = if as_immutable { "immutable=1" } else { "mode=ro" };
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(format!("file:{escaped}?{mode}"), flags)
}

/// Reads a column that holds JSON.
pub fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

/// Converts a column of Unix milliseconds.
pub fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

pub(crate) fn damaged(reason: String) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(reason))
}

fn user_version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}
