//! Opening an agent's database without changing it or its folder.

use std::path::Path;
use std::time::Duration;

use baton_os::fs::RealPath;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};

use crate::Error;

pub(crate) fn open(path: &Path) -> Result<Connection, Error> {
    // With no log beside it the main file is complete and its agent is not running, so it is read as is.
    let target = path.real_path().map_err(Error::read(path))?;
    let mut log = target.clone().into_os_string();
    log.push("-wal");
    baton_state::sqlite::open_read_only(&target, !Path::new(&log).exists())
        .and_then(|connection| connection.busy_timeout(Duration::from_secs(2)).map(|()| connection))
        .map_err(error(path))
}

/// Runs `query` on a connection that is closed again at once.
pub(crate) fn read<T>(
    path: &Path,
    query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> Result<T, Error> {
    query(&open(path)?).map_err(error(path))
}

pub(crate) fn error(path: &Path) -> impl FnOnce(rusqlite::Error) -> Error {
    |source| Error::Database { path: path.to_owned(), source }
}

/// A column's text, which need not be valid UTF-8.
pub(crate) fn bytes(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<u8>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.to_vec(),
        ValueRef::Null | ValueRef::Integer(_) | ValueRef::Real(_) => Vec::new(),
    })
}
