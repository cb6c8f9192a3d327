//! The durable database. Its format version is SQLite's `user_version`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_os::fs;
use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, Params, Row, TransactionBehavior};
use serde::de::DeserializeOwned;

use crate::{Env, Error};

/// Each step takes the format from its index to the next. A released step never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-handoffs.sql"),
    include_str!("migrations/2-contacts.sql"),
    include_str!("migrations/3-checkpoints.sql"),
    include_str!("migrations/4-labels.sql"),
    include_str!("migrations/5-inbox.sql"),
    include_str!("migrations/6-hosts.sql"),
    include_str!("migrations/7-store.sql"),
    include_str!("migrations/8-whereabouts.sql"),
    include_str!("migrations/9-origins.sql"),
    include_str!("migrations/10-store-choices.sql"),
];
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Database {
    pub(crate) connection: Connection,
    path: PathBuf,
}

impl Database {
    pub fn path(env: &Env) -> PathBuf {
        env.state_dir().join("state.sqlite")
    }

    /// Opens the database, creating or migrating it as needed.
    pub fn open(env: &Env) -> Result<Self, Error> {
        let path = Self::path(env);
        if !path.exists() {
            fs::open_private(&path)?;
        }
        let mut database = Self::connect(&path)?;
        if database.version()? < MIGRATIONS.len() {
            migrate(&mut database.connection).map_err(|source| Error::Database { path, source })?;
        }
        Ok(database)
    }

    /// Opens it without changing anything on disk, if it has been written.
    ///
    /// It uses a rollback journal, not WAL, so that this works in a read-only home.
    pub fn open_existing(env: &Env) -> Result<Option<Self>, Error> {
        let path = Self::path(env);
        match path.metadata() {
            Err(error) if fs::is_absent(&error) => return Ok(None),
            found => found.map_err(Error::io("read", &path))?,
        };
        let database = Self::connect(&path)?;
        Ok((database.version()? > 0).then_some(database))
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&self) -> Result<(), Error> {
        let verdict = self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        match verdict.map_err(|source| self.error(source))? {
            verdict if verdict == "ok" => Ok(()),
            damage => {
                let code = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
                Err(self.error(rusqlite::Error::SqliteFailure(code, Some(damage.replace('\n', " ")))))
            }
        }
    }

    /// The rows of a query. There are none before the format `since`, which added its table.
    pub(crate) fn rows<T>(
        &self,
        since: usize,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        if self.version()? < since {
            return Ok(Vec::new());
        }
        let rows =
            self.connection.prepare(query).and_then(|mut rows| rows.query_map(values, read)?.collect());
        rows.map_err(|source| self.error(source))
    }

    pub(crate) fn change(&self, statement: &str, values: impl Params) -> Result<(), Error> {
        self.connection.execute(statement, values).map(drop).map_err(|source| self.error(source))
    }

    fn connect(path: &Path) -> Result<Self, Error> {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|connection| connection.busy_timeout(BUSY_TIMEOUT).map(|()| connection))
            .map_err(|source| Error::Database { path: path.to_owned(), source })?;
        Ok(Self { connection, path: path.to_owned() })
    }

    fn version(&self) -> Result<usize, Error> {
        let found = user_version(&self.connection).map_err(|source| self.error(source))?;
        let known = MIGRATIONS.len() as u32;
        if found > known {
            return Err(Error::NewerFormat { path: self.path.clone(), found, known });
        }
        Ok(found as usize)
    }

    pub(crate) fn error(&self, source: rusqlite::Error) -> Error {
        Error::Database { path: self.path.clone(), source }
    }
}

/// A column of JSON.
pub(crate) fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

fn user_version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn migrate(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have migrated it while this one waited for the lock.
    let done = user_version(&transaction)? as usize;
    for (version, step) in (1_u32..).zip(MIGRATIONS).skip(done) {
        transaction.execute_batch(step)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    transaction.commit()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn it_is_created_only_for_writing_and_only_for_its_owner() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        assert!(Database::open_existing(&env).unwrap().is_none());
        assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);

        Database::open(&env).unwrap();
        let mode = |path: PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(env.state_dir()), mode(Database::path(&env))), (0o700, 0o600));
    }

    /// It says which sessions are private, so it must not pass for one that was never written.
    #[test]
    fn one_that_cannot_be_reached_is_an_error() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        fs::create_private_dir(&env.xdg_state()).unwrap();
        std::os::unix::fs::symlink("baton", env.state_dir()).unwrap();
        assert!(matches!(Database::open_existing(&env), Err(Error::File(_))));
    }

    #[test]
    fn format_1_is_read_as_it_is_and_migrated_for_writing() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        fs::open_private(&Database::path(&env)).unwrap();
        let row = "INSERT INTO handoffs VALUES ('pi', 'b', 'codex', 'a', 1, 2, '')";
        let script = format!("{} {row}; PRAGMA user_version = 1", MIGRATIONS[0]);
        Connection::open(Database::path(&env)).unwrap().execute_batch(&script).unwrap();
        let before = std::fs::read(Database::path(&env)).unwrap();

        assert_eq!(Database::open_existing(&env).unwrap().unwrap().contact_keys().unwrap(), []);
        assert_eq!(std::fs::read(Database::path(&env)).unwrap(), before);

        let migrated = Database::open(&env).unwrap();
        assert_eq!(migrated.version().unwrap(), MIGRATIONS.len());
        assert_eq!(migrated.handoff_to("pi", "b").unwrap().unwrap().source_id, "a");
    }

    #[test]
    fn a_newer_format_is_refused_and_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        Database::open(&env).unwrap().connection.pragma_update(None, "user_version", 99).unwrap();
        let before = std::fs::read(Database::path(&env)).unwrap();

        assert!(matches!(Database::open(&env), Err(Error::NewerFormat { found: 99, .. })));
        assert_eq!(std::fs::read(Database::path(&env)).unwrap(), before);
    }
}
