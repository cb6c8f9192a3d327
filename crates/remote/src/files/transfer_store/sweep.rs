//! Clears away what has expired, lost its host, or been left by a process that was killed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use baton_os::lock::{self, Mode, Wait};

use super::{Direction, Record, TransferState, TransferStore, is_linked, load};
use crate::host::is_digest;
use crate::{Error, remove};

impl TransferStore {
    /// Returns the records that are left. The caller holds the lock.
    pub(super) fn sweep(&self) -> Result<Vec<Record>, Error> {
        let (links, mut records) = (self.links()?, Vec::new());
        let entries =
            [Direction::Incoming, Direction::Outgoing].map(|direction| fs::read_dir(self.folder(direction)));
        let paths = entries.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
        let paths: Vec<PathBuf> = paths.filter(|path| is_own(path)).collect();
        let ending_in =
            |ending| paths.iter().filter(move |path| path.extension().is_some_and(|found| found == ending));
        for mut record in ending_in("json")
            .map(|path| load(path))
            .filter_map(Result::transpose)
            .collect::<Result<Vec<_>, _>>()?
        {
            if record.expires <= self.env.now() && !(record.is_kept() && self.accepted(&record).exists()) {
                tracing::debug!(id = record.offer.id, "removing an expired transfer");
                self.forget(&record)?;
                continue;
            }
            if record.state == TransferState::Offered && !is_linked(&record, &links) {
                // Nobody is left to tell.
                (record.state, record.receipt_confirmed) = (TransferState::Cancelled, true);
                self.save_and_discard(&record)?;
            }
            if record.state == TransferState::Cancelled {
                // Whoever cancelled it may have been killed before deleting the file.
                self.discard(&record)?;
            }
            records.push(record);
        }
        // What a process that was killed has left.
        let is_wanted = |path: &Path| {
            records.iter().any(|each| {
                each.state == TransferState::Offered && self.data(each.direction, &each.offer.id) == path
            }) || File::open(path)
                .is_ok_and(|file| !lock::acquire(&file, Mode::Exclusive, Wait::Never).unwrap_or(false))
        };
        ending_in("data")
            .filter(|path| !is_wanted(path))
            .chain(ending_in("tmp"))
            .try_for_each(|path| remove(path))?;
        Ok(records)
    }
}

/// People fetch their files from these folders, and may leave one there.
fn is_own(path: &Path) -> bool {
    baton_os::temp::is_file(path) || path.file_stem().and_then(OsStr::to_str).is_some_and(is_digest)
}
