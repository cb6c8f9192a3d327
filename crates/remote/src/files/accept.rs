//! The recipient's end: pull what is missing, check the hash, and only then give the file its name.

use std::io;
use std::time::{Duration, Instant};

use baton_os::FileError;

use super::partial_file::PartialFile;
use super::record::{Direction, Record, Transfer, TransferState};
use super::{CHECK_EVERY, Files, Request};
use crate::wire::SHORT_ANSWER_BYTES;
use crate::{Error, RemoteCode};

/// How long a link that broke under a download has to come back.
const TIMEOUT: Duration = Duration::from_secs(15);
const RETRY: Duration = Duration::from_millis(250);
/// What a download leaves free on the disk.
const RESERVE_BYTES: u64 = 256 << 20;

impl Files<'_> {
    /// Goes on from where an earlier try stopped, and returns the same file if it is repeated.
    /// `progress` gets the number of bytes that have arrived.
    pub fn accept(&self, id: &str, progress: &mut dyn FnMut(u64)) -> Result<Transfer, Error> {
        let mut record = self.find(id)?;
        if record.direction == Direction::Outgoing {
            return Err(RemoteCode::InvalidArgument.refuse("only the recipient of a transfer can accept it"));
        }
        if record.state == TransferState::Offered {
            record = self.download(&record, progress)?;
        }
        match record.state {
            TransferState::Verified if self.store.accepted(&record).exists() => {}
            TransferState::Verified => {
                return Err(RemoteCode::TransferNotFound
                    .refuse("the file was accepted earlier, and has been moved since"));
            }
            TransferState::Offered | TransferState::Cancelled => return Err(cancelled()),
            TransferState::Failed => {
                // If the sender cannot be told, its copy expires.
                drop(
                    self.confirm(
                        record,
                        &Request::Cancel { id: id.to_owned(), direction: Direction::Outgoing },
                    ),
                );
                return Err(RemoteCode::HashMismatch
                    .refuse("the data that arrived is not the file that was offered, and was deleted"));
            }
        }
        // The file is here either way, and `receipt_confirmed` says whether the sender knows.
        let confirmed = self.confirm(record.clone(), &Request::Verified { id: id.to_owned() });
        Ok(self.store.describe(&confirmed.unwrap_or(record)))
    }

    /// Returns the record once it is no longer an open offer.
    fn download(&self, record: &Record, progress: &mut dyn FnMut(u64)) -> Result<Record, Error> {
        let (offer, accepted) = (&record.offer, self.store.accepted(record));
        let path = self.store.data(Direction::Incoming, &offer.id);
        let file = self.store.open_data(Direction::Incoming, &offer.id, offer.size)?;
        // Another process may have finished it while this one waited.
        let record = &self.find(&offer.id)?;
        if record.state != TransferState::Offered {
            return Ok(record.clone());
        }
        // Only a verified file is given its name, so one that has it was cut off just before its record.
        if accepted.exists() {
            return self.store.end(record, TransferState::Verified, false);
        }
        let mut part = PartialFile::resume(file).map_err(FileError::at("read", &path))?;
        loop {
            let was_resumed = part.length > 0;
            match self.pull_with_retries(record, &mut part, progress) {
                Err(error)
                    if matches!(
                        error.code(),
                        Some(RemoteCode::TransferCancelled | RemoteCode::TransferNotFound)
                    ) =>
                {
                    return self.store.end(record, TransferState::Cancelled, true);
                }
                pulled => pulled?,
            }
            if part.digest() == offer.sha256 {
                break;
            } else if !was_resumed {
                return self.store.end(record, TransferState::Failed, false);
            }
            // The fault may be in what was on the disk.
            tracing::debug!(id = offer.id, "a resumed download has the wrong hash, so it starts again");
            part.clear().map_err(FileError::at("write", &path))?;
        }
        part.flush().map_err(FileError::at("write", &path))?;
        self.store.change(record, |record| {
            if record.state == TransferState::Offered {
                accepted.parent().into_iter().try_for_each(baton_os::fs::create_private_dir)?;
                baton_os::fs::rename(&path, &accepted)?;
                record.state = TransferState::Verified;
            }
            Ok(())
        })
    }

    fn pull_with_retries(
        &self,
        record: &Record,
        part: &mut PartialFile,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Error> {
        let path = self.store.data(Direction::Incoming, &record.offer.id);
        let free =
            baton_os::fs::free_bytes(path.parent().unwrap_or(&path)).map_err(FileError::at("read", &path))?;
        let missing = record.offer.size.saturating_sub(part.length);
        if missing > free.saturating_sub(RESERVE_BYTES.min(missing)) {
            return Err(FileError::at("write", path)(io::ErrorKind::StorageFull.into()).into());
        }
        let mut last_progress = None;
        loop {
            let before = part.length;
            let Err(error) = self.pull(record, part, progress) else { return Ok(()) };
            self.check_open(record)?;
            if part.length > before {
                last_progress = Some(Instant::now());
            }
            let may_pass =
                matches!(error, Error::Daemon(_)) || error.code() == Some(RemoteCode::PeerUnavailable);
            if !may_pass || last_progress.is_none_or(|at| at.elapsed() > TIMEOUT) {
                return Err(error);
            }
            tracing::debug!(id = record.offer.id, received = part.length, "retrying a download");
            std::thread::sleep(RETRY);
        }
    }

    fn pull(
        &self,
        record: &Record,
        part: &mut PartialFile,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Error> {
        let (offer, mut checked_at) = (&record.offer, Instant::now());
        if part.length >= offer.size {
            return Ok(());
        }
        let mut connection =
            self.ask(record, &Request::Fetch { id: offer.id.clone(), offset: part.length })?;
        connection.answer::<()>(SHORT_ANSWER_BYTES)?;
        let path = self.store.data(Direction::Incoming, &offer.id);
        connection.receive_bytes(offer.size - part.length, |bytes| {
            if checked_at.elapsed() > CHECK_EVERY {
                self.check_open(record)?;
                checked_at = Instant::now();
            }
            part.append(bytes).map_err(FileError::at("write", &path))?;
            progress(part.length);
            Ok(())
        })?;
        self.check_open(record)
    }

    fn check_open(&self, record: &Record) -> Result<(), Error> {
        let now = self.store.peek(Direction::Incoming, &record.offer.id)?;
        if now.is_some_and(|now| now.state == TransferState::Offered) { Ok(()) } else { Err(cancelled()) }
    }
}

pub(super) fn cancelled() -> Error {
    RemoteCode::TransferCancelled.refuse("the transfer was cancelled, or its host was revoked")
}
