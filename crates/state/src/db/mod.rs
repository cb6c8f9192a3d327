//! The durable database. Each file beside this one adds the methods for a few of its tables.

mod checkpoints;
mod contacts;
pub mod hosts;
pub mod inbox;
mod labels;
mod lineage;
mod locations;
pub mod store;

use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_os::{FileError, fs};
use rusqlite::{Connection, OpenFlags, Params, Row};

use crate::sqlite::{self, Schema};
use crate::{Env, Error};
pub use contacts::ContactKey;
pub use labels::{Labels, SessionLabel};
pub use lineage::LineageRow;

const SCHEMA: Schema = Schema {
    first_format: 7,
    steps: &[
        include_str!("migrations/7-schema.sql"),
        include_str!("migrations/8-locations.sql"),
        include_str!("migrations/9-origins.sql"),
        include_str!("migrations/10-store-choices.sql"),
    ],
};
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Database {
    connection: Connection,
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
        SCHEMA.migrate(&mut database.connection, &path)?;
        Ok(database)
    }

    /// Opens the database without changing anything on disk, if it has been written.
    ///
    /// It uses a rollback journal, not WAL, so that this works in a read-only home.
    pub fn open_existing(env: &Env) -> Result<Option<Self>, Error> {
        let path = Self::path(env);
        match path.metadata() {
            Err(error) if fs::is_absent(&error) => return Ok(None),
            found => found.map_err(FileError::at("read", &path))?,
        };
        let database = Self::connect(&path)?;
        Ok((database.format()? > 0).then_some(database))
    }

    /// Reads every page, and fails if one is damaged.
    pub fn check(&self) -> Result<(), Error> {
        let verdict = self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        match verdict.map_err(|source| self.error(source))? {
            verdict if verdict == "ok" => Ok(()),
            damage => Err(self.error(sqlite::damaged(damage.replace('\n', " ")))),
        }
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        self.rows_since(SCHEMA.first_format, query, values, read)
    }

    /// For a table that `format` added. A database that was opened only for reading may not have it yet.
    fn rows_since<T>(
        &self,
        format: u32,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        if self.format()? < format {
            return Ok(Vec::new());
        }
        let rows =
            self.connection.prepare(query).and_then(|mut rows| rows.query_map(values, read)?.collect());
        rows.map_err(|source| self.error(source))
    }

    fn change(&self, statement: &str, values: impl Params) -> Result<(), Error> {
        self.connection.execute(statement, values).map(drop).map_err(|source| self.error(source))
    }

    fn connect(path: &Path) -> Result<Self, Error> {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|connection| connection.busy_timeout(BUSY_TIMEOUT).map(|()| connection))
            .map_err(|source| Error::Database { path: path.to_owned(), source })?;
        Ok(Self { connection, path: path.to_owned() })
    }

    fn format(&self) -> Result<u32, Error> {
        SCHEMA.format(&self.connection, &self.path)
    }

    fn error(&self, source: rusqlite::Error) -> Error {
        Error::Database { path: self.path.clone(), source }
    }
}

#[cfg(test)]
#[allow(clippy::disallowed_types, reason = "the tests check Unix modes")]
mod tests {
    use super::*;

    #[test]
    fn it_is_created_only_for_writing_and_only_for_its_owner() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        assert!(Database::open_existing(&env).unwrap().is_none());
        assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);

        Database::open(&env).unwrap();
        assert!([env.state_dir(), Database::path(&env)].iter().all(|path| fs::is_private(path).unwrap()));
    }

    /// It says which sessions are private, so it must not pass for one that was never written.
    #[test]
    #[cfg_attr(windows, ignore = "needs a symbolic link")]
    fn one_that_cannot_be_reached_is_an_error() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        fs::create_private_dir(&env.xdg_state()).unwrap();
        fs::symlink("baton", env.state_dir()).unwrap();
        assert!(matches!(Database::open_existing(&env), Err(Error::File(_))));
    }

    #[test]
    fn the_first_format_is_read_as_it_is_and_migrated_for_writing() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path());
        fs::open_private(&Database::path(&env)).unwrap();
        let row = "INSERT INTO handoffs VALUES ('pi', 'b', 'codex', 'a', 1, 2, '')";
        let script = format!("{} {row}; PRAGMA user_version = 7", SCHEMA.steps[0]);
        Connection::open(Database::path(&env)).unwrap().execute_batch(&script).unwrap();
        let before = std::fs::read(Database::path(&env)).unwrap();

        assert_eq!(Database::open_existing(&env).unwrap().unwrap().window("pi", "b").unwrap(), None);
        assert_eq!(std::fs::read(Database::path(&env)).unwrap(), before);

        let migrated = Database::open(&env).unwrap();
        assert_eq!(migrated.format().unwrap(), SCHEMA.latest_format());
        assert_eq!(migrated.handoff_to("pi", "b").unwrap().unwrap().source_id, "a");
    }

    #[test]
    fn an_unknown_format_is_refused_and_left_alone() {
        for (format, message) in
            [(99, "has format 99, and this baton knows"), (6, "no release of baton wrote")]
        {
            let home = tempfile::tempdir().unwrap();
            let env = Env::isolated(home.path());
            Database::open(&env).unwrap().connection.pragma_update(None, "user_version", format).unwrap();
            let before = std::fs::read(Database::path(&env)).unwrap();

            assert!(crate::describe(&Database::open(&env).unwrap_err()).contains(message));
            assert_eq!(std::fs::read(Database::path(&env)).unwrap(), before);
        }
    }
}
