//! Transfers on disk. `in` and `out` each hold `ID.json`, and `ID.data` while the offer is open: the
//! sender's copy, or as much as has arrived. An accepted file is `in/ID/NAME`.
//!
//! Records are replaced whole, under one lock. Whoever writes to an `ID.data` holds a lock on that.

mod sweep;

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::lock::{self, Mode, Wait};
use baton_state::{Database, Env};
use serde::Deserialize;

use super::not_found;
use super::record::{Direction, FORMAT, Link, Record, Transfer, TransferState};
use crate::host::is_digest;
use crate::{Error, RemoteCode, remove};

/// In each direction, for each host and for this machine. Accepted files do not count.
const MAX_RECORDS: usize = 128;
/// The limit on all the copies that wait to be accepted.
const MAX_STAGED_BYTES: u64 = 8 << 30;

pub(super) struct TransferStore {
    env: Env,
    root: PathBuf,
}

impl TransferStore {
    pub fn new(env: &Env) -> Self {
        Self { env: env.clone(), root: env.data_dir().join("files") }
    }

    /// Every record, once those that have expired or lost their host are dealt with.
    pub fn current(&self) -> Result<Vec<Record>, Error> {
        if !self.root.exists() {
            return Ok(Vec::new());
        }
        let _lock = self.lock()?;
        self.sweep()
    }

    /// As it stands, and `None` once it has expired or its pairing has ended. It takes no lock.
    pub fn peek(&self, direction: Direction, id: &str) -> Result<Option<Record>, Error> {
        let record = if is_digest(id) { load(&self.path(direction, id, "json"))? } else { None };
        let links = self.links()?;
        Ok(record.filter(|record| record.expires > self.env.now() && is_linked(record, &links)))
    }

    /// Adding the same offer again changes nothing. Returns whether it is new.
    pub fn add(&self, record: &Record) -> Result<bool, Error> {
        let _lock = self.lock()?;
        let mut others = self.sweep()?;
        // Within this machine, the two ends of a transfer have a record each.
        let can_conflict = |other: &&Record| {
            other.direction == record.direction || other.link.is_some() || record.link.is_some()
        };
        if let Some(other) =
            others.iter().filter(can_conflict).find(|other| other.offer.id == record.offer.id)
        {
            let is_same = (&other.offer, &other.link, other.direction)
                == (&record.offer, &record.link, record.direction);
            return if is_same {
                Ok(false)
            } else {
                Err(RemoteCode::InvalidArgument.refuse("another transfer has that id"))
            };
        }
        others.retain(|other| {
            other.direction == record.direction && other.link == record.link && !other.is_kept()
        });
        if others.len() >= MAX_RECORDS {
            let oldest = others
                .iter()
                .filter(|other| other.state != TransferState::Offered)
                .min_by_key(|other| other.expires);
            let full = || {
                RemoteCode::ResourceLimit
                    .refuse(format!("{MAX_RECORDS} offers are open; accept or cancel some"))
            };
            self.forget(oldest.ok_or_else(full)?)?;
        }
        self.save(record).map(|()| true)
    }

    /// Edits a record as it is now, and deletes what its new state has no use for.
    pub fn change(
        &self,
        record: &Record,
        edit: impl FnOnce(&mut Record) -> Result<(), Error>,
    ) -> Result<Record, Error> {
        let _lock = self.lock()?;
        let before = load(&self.path(record.direction, &record.offer.id, "json"))?.ok_or_else(not_found)?;
        let mut after = before.clone();
        edit(&mut after)?;
        if after != before {
            self.save_and_discard(&after)?;
        }
        Ok(after)
    }

    /// Ends an offer that is still open.
    pub fn end(
        &self,
        record: &Record,
        state: TransferState,
        receipt_confirmed: bool,
    ) -> Result<Record, Error> {
        self.change(record, |record| {
            if record.state == TransferState::Offered {
                (record.state, record.receipt_confirmed) = (state, receipt_confirmed);
            }
            Ok(())
        })
    }

    pub fn forget(&self, record: &Record) -> Result<(), Error> {
        self.discard(&Record { state: TransferState::Cancelled, ..record.clone() })?;
        Ok(remove(&self.path(record.direction, &record.offer.id, "json"))?)
    }

    /// Opens `ID.data` for a file of `size` bytes, once nobody else is writing to it.
    pub fn open_data(&self, direction: Direction, id: &str, size: u64) -> Result<File, Error> {
        let (store_lock, path) = (self.lock()?, self.data(direction, id));
        let is_staged = |record: &Record| {
            record.direction == Direction::Outgoing && record.state == TransferState::Offered
        };
        let staged: u64 = self.sweep()?.into_iter().filter(is_staged).map(|record| record.offer.size).sum();
        if direction == Direction::Outgoing && staged + size > MAX_STAGED_BYTES {
            let max = MAX_STAGED_BYTES >> 30;
            return Err(RemoteCode::ResourceLimit
                .refuse(format!("open offers can hold {max} GiB together; cancel some")));
        }
        let file = baton_os::fs::open_private(&path)?;
        // A new file is locked before any sweep can see it. Waiting for one in use must not block the store.
        if !lock::acquire(&file, Mode::Exclusive, Wait::Never).unwrap_or(false) {
            drop(store_lock);
            lock::acquire(&file, Mode::Exclusive, Wait::Forever).map_err(FileError::at("lock", &path))?;
        }
        Ok(file)
    }

    pub fn data(&self, direction: Direction, id: &str) -> PathBuf {
        self.path(direction, id, "data")
    }

    pub fn accepted(&self, record: &Record) -> PathBuf {
        let name = &record.offer.name;
        // The sender's system may allow a name that this one does not.
        let own = match baton_os::fs::can_be_name(name) {
            true => name.clone(),
            false => {
                format!("_{}", name.replace(['<', '>', '"', '|', '?', '*'], "_").trim_end_matches(['.', ' ']))
            }
        };
        self.folder(Direction::Incoming).join(&record.offer.id).join(own)
    }

    pub fn describe(&self, record: &Record) -> Transfer {
        let Record { offer, direction, link, state, expires, receipt_confirmed, .. } = record.clone();
        let part =
            self.data(direction, &offer.id).metadata().ok().filter(|_| direction == Direction::Incoming);
        Transfer {
            id: offer.id,
            name: offer.name,
            size: offer.size,
            sha256: offer.sha256,
            sender: offer.sender.map(|key| key.id),
            recipient: offer.recipient.map(|key| key.id),
            direction,
            host_id: link.map(|link| link.host_id),
            state,
            expires,
            path: record.is_kept().then(|| self.accepted(record)),
            received: part.map(|part| part.len()),
            receipt_confirmed,
            queued: record.is_queued && state == TransferState::Offered,
        }
    }

    /// The record is saved first, so that a kill cannot leave it naming a file that is gone. If that fails,
    /// as on a full disk, the data is deleted first.
    fn save_and_discard(&self, record: &Record) -> Result<(), Error> {
        self.save(record).or_else(|_| self.discard(record).and_then(|()| self.save(record)))?;
        self.discard(record)
    }

    fn discard(&self, record: &Record) -> Result<(), Error> {
        if record.state != TransferState::Offered {
            remove(&self.data(record.direction, &record.offer.id))?;
        }
        if record.direction == Direction::Incoming
            && matches!(record.state, TransferState::Cancelled | TransferState::Failed)
        {
            let accepted = self.accepted(record);
            remove(&accepted)?;
            // It stays if the user has put something else there.
            drop(accepted.parent().map(fs::remove_dir));
        }
        Ok(())
    }

    fn save(&self, record: &Record) -> Result<(), Error> {
        let path = self.path(record.direction, &record.offer.id, "json");
        Ok(baton_os::fs::replace(&path, serde_json::json!(record).to_string().as_bytes())?)
    }

    fn links(&self) -> Result<Vec<Link>, Error> {
        let hosts = Database::open_existing(&self.env)?.map(|database| database.hosts()).transpose()?;
        Ok(hosts.iter().flatten().map(Link::to).collect())
    }

    fn lock(&self) -> Result<File, Error> {
        Ok(lock::exclusive(&self.root.join("lock"))?)
    }

    fn folder(&self, direction: Direction) -> PathBuf {
        self.root.join(match direction {
            Direction::Incoming => "in",
            Direction::Outgoing => "out",
        })
    }

    fn path(&self, direction: Direction, id: &str, ending: &str) -> PathBuf {
        self.folder(direction).join(format!("{id}.{ending}"))
    }
}

fn is_linked(record: &Record, links: &[Link]) -> bool {
    record.link.as_ref().is_none_or(|link| links.contains(link))
}

fn load(path: &Path) -> Result<Option<Record>, baton_state::Error> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(FileError::at("read", path))?,
    };
    match serde_json::from_slice(&bytes) {
        Ok(Version { format }) if format > FORMAT => {
            Err(baton_state::Error::NewerFormat { path: path.to_owned(), found: format, known: FORMAT })
        }
        // A damaged record costs its own transfer, and no other.
        _ => Ok(serde_json::from_slice(&bytes).ok()),
    }
}
