//! Opening an agent's database without changing it or its folder.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::Error;

pub(crate) fn open(path: &Path) -> Result<Connection, Error> {
    // Even a read-only connection creates `-wal` and `-shm` files, and fails where it cannot. With
    // no log beside it the main file is complete and its agent is not running, so it is read as is.
    let target = path.canonicalize().map_err(Error::read(path))?;
    let mut log = target.clone().into_os_string();
    log.push("-wal");
    let mode = if Path::new(&log).exists() { "mode=ro" } else { "immutable=1" };
    let escaped: String = target.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(format!("file:{escaped}?{mode}"), flags)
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
