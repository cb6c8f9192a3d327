//! The index's SQLite file: five tables of blobs. SQLite supplies transactions, and each blob has a
//! checksum, since SQLite does not notice damage inside a value.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use baton_os::FileError;
use baton_session::text::hash;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::IntoStaticStr;

/// Writers take turns by a lock of their own, so this only waits out a checkpoint or a recovery.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// Why the index cannot answer.
#[derive(Debug, thiserror::Error)]
pub enum IndexFault {
    /// A new index would work.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The disk is full or read-only, for instance.
    #[error("{0}")]
    Unavailable(String),
}

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Table {
    /// By source. These are all read by every search, so they are kept small.
    Records,
    Trackers,
    Cursors,
    Calls,
    /// The manifest, and the parts of segments.
    Parts,
}

pub(super) struct IndexDb(Connection);

impl Table {
    pub const BY_SOURCE: [Self; 4] = [Self::Records, Self::Trackers, Self::Cursors, Self::Calls];

    fn name(self) -> &'static str {
        self.into()
    }

    /// Covers the row's place too, in case damage makes one row stand for another.
    fn checksum(self, id: i64, data: &[u8]) -> i64 {
        hash(data).cast_signed() ^ id.rotate_left(8) ^ self as i64
    }
}

impl IndexDb {
    pub fn open(path: &Path) -> Result<Self, IndexFault> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(Self(connection))
    }

    /// Runs `work` on the main file alone, with no lock and nothing written. That is quicker, and
    /// works on a read-only disk. `None` if anything fails, or the file changed meanwhile.
    pub fn peek<T>(path: &Path, work: impl FnOnce(&Self) -> Result<Option<T>, IndexFault>) -> Option<T> {
        let modified = || path.metadata().and_then(|metadata| metadata.modified()).ok();
        let before = modified()?;
        // With a log beside it, a writer may be part of the way through copying that in.
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let db = Self::open_unlocked(path).ok().filter(|_| !Path::new(&log).exists())?;
        work(&db).ok()?.filter(|_| modified() == Some(before))
    }

    /// Each row that it gives is whole, but they may be old, and of different times.
    pub fn open_unlocked(path: &Path) -> Result<Self, IndexFault> {
        let connection = baton_state::sqlite::open_read_only(path, true)?;
        // Few pages are read twice, and fresh memory for each costs more than reading it again.
        connection.execute_batch("PRAGMA cache_size = 16")?;
        Ok(Self(connection))
    }

    /// Makes the tables in an empty file.
    pub fn create_tables(&self) -> Result<(), IndexFault> {
        // Each page takes four system calls to write. Larger ones than this would be left part empty.
        self.0
            .execute_batch("PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
        self.write(|| {
            Table::BY_SOURCE.into_iter().chain([Table::Parts]).try_for_each(|table| {
                let columns = "id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL";
                Ok(self.0.execute_batch(&format!("CREATE TABLE {} ({columns})", table.name()))?)
            })
        })
    }

    /// Runs `work` on one state of the index, whatever others write meanwhile.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T, IndexFault>) -> Result<T, IndexFault> {
        let _transaction = self.0.unchecked_transaction()?;
        work()
    }

    /// All or nothing. What is deleted is overwritten, since it may be a secret that the user removed.
    pub fn write(&self, work: impl FnOnce() -> Result<(), IndexFault>) -> Result<(), IndexFault> {
        // The cache holds a whole segment. If a page changes after it was spilled, the log is summed and written again.
        self.0.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -6000",
        )?;
        let transaction = self.0.unchecked_transaction()?;
        work()?;
        Ok(transaction.commit()?)
    }

    fn bytes(&self, table: Table, id: i64) -> Result<Option<Vec<u8>>, IndexFault> {
        let mut query =
            self.0.prepare_cached(&format!("SELECT checksum, data FROM {} WHERE id = ?", table.name()))?;
        let row: Option<(i64, Vec<u8>)> =
            query.query_row([id], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
        row.map(|(checksum, data)| verify(table, id, checksum, &data).map(|()| data)).transpose()
    }

    /// A row that other rows say is there.
    pub fn required_bytes(&self, table: Table, id: i64) -> Result<Vec<u8>, IndexFault> {
        self.bytes(table, id)?
            .ok_or_else(|| IndexFault::Damaged(format!("a row of {} is missing", table.name())))
    }

    pub fn get<T: DeserializeOwned>(&self, table: Table, id: i64) -> Result<T, IndexFault> {
        Ok(postcard::from_bytes(&self.required_bytes(table, id)?)?)
    }

    pub fn get_if_there<T: DeserializeOwned>(&self, table: Table, id: i64) -> Result<Option<T>, IndexFault> {
        Ok(self.bytes(table, id)?.map(|bytes| postcard::from_bytes(&bytes)).transpose()?)
    }

    pub fn all<T: DeserializeOwned, C: FromIterator<(i64, T)>>(&self, table: Table) -> Result<C, IndexFault> {
        let mut query = self.0.prepare(&format!("SELECT id, checksum, data FROM {}", table.name()))?;
        let rows = query.query_and_then([], |row| {
            let (id, data) = (row.get(0)?, row.get_ref(2)?.as_blob().map_err(rusqlite::Error::from)?);
            verify(table, id, row.get(1)?, data)?;
            Ok((id, postcard::from_bytes(data)?))
        })?;
        rows.collect()
    }

    pub fn put_bytes(&self, table: Table, id: i64, data: &[u8]) -> Result<(), IndexFault> {
        let mut insert = self.0.prepare_cached(&format!("REPLACE INTO {} VALUES (?, ?, ?)", table.name()))?;
        Ok(insert.execute((id, table.checksum(id, data), data)).map(drop)?)
    }

    pub fn put(&self, table: Table, id: i64, value: &impl Serialize) -> Result<(), IndexFault> {
        self.put_bytes(table, id, &postcard::to_stdvec(value)?)
    }

    pub fn delete(&self, table: Table, id: i64) -> Result<(), IndexFault> {
        Ok(self
            .0
            .prepare_cached(&format!("DELETE FROM {} WHERE id = ?", table.name()))?
            .execute([id])
            .map(drop)?)
    }

    pub fn delete_range(&self, table: Table, ids: Range<i64>) -> Result<(), IndexFault> {
        let delete = format!("DELETE FROM {} WHERE id >= ? AND id < ?", table.name());
        Ok(self.0.prepare_cached(&delete)?.execute([ids.start, ids.end]).map(drop)?)
    }

    /// Changes when another connection has written.
    pub fn version(&self) -> Result<i64, IndexFault> {
        Ok(self.0.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }
}

fn verify(table: Table, id: i64, checksum: i64, data: &[u8]) -> Result<(), IndexFault> {
    let damaged = || IndexFault::Damaged(format!("a row of {} has the wrong checksum", table.name()));
    (checksum == table.checksum(id, data)).then_some(()).ok_or_else(damaged)
}

impl From<rusqlite::Error> for IndexFault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(
                ErrorCode::PermissionDenied
                | ErrorCode::ReadOnly
                | ErrorCode::DiskFull
                | ErrorCode::CannotOpen
                | ErrorCode::SystemIoFailure
                | ErrorCode::OutOfMemory
                | ErrorCode::DatabaseBusy
                | ErrorCode::FileLockingProtocolFailed,
            ) => Self::Unavailable(error.to_string()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

impl From<postcard::Error> for IndexFault {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<FileError> for IndexFault {
    fn from(error: FileError) -> Self {
        Self::Unavailable(baton_state::describe(&error))
    }
}
