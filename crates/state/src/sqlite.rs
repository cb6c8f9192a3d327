//! Reading an SQLite file without changing it.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};

/// Even a read-only connection creates `-wal` and `-shm` files, and fails where it cannot. One that
/// takes the file as immutable creates nothing, takes no lock, and does not see the log.
pub fn open_read_only(path: &Path, as_immutable: bool) -> rusqlite::Result<Connection> {
    let escaped = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let mode = if as_immutable { "immutable=1" } else { "mode=ro" };
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(format!("file:{escaped}?{mode}"), flags)
}
