//! Transfers on disk. `in` and `out` each hold `ID.json`, and `ID.data` while the offer is open: the
//! sender's copy, or as much as has arrived. An accepted file is `in/ID/NAME`.
//!
//! Records are replaced whole, under one lock. Whoever writes to an `ID.data` holds a lock on that.

mod sweep;

use std::fs::{self, File, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use baton_state::{Database, Env, Error as StateError};
use serde::Deserialize;

use super::not_found;
use super::record::{Direction, FORMAT, Link, Record, Transfer, TransferState};
use crate::peer::is_digest;
use crate::{Error, RemoteCode, remove};

/// In each direction, for each host and for this machine. Accepted files do not count.
const MAX_RECORDS: usize = 128;
/// Of all the copies that wait to be accepted.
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
        let is_rival = |other: &&Record| {
            other.direction == record.direction || other.link.is_some() || record.link.is_some()
        };
        if let Some(other) = others.iter().filter(is_rival).find(|other| other.offer.id == record.offer.id) {
            let is_same = (&other.offer, &other.link, other.direction)
                == (&record.offer, &record.link, record.direction);
            return if is_same {
                Ok(false)
            } else {
                Err(RemoteCode::InvalidArgument.refuse("that id is taken"))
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
            self.store(&after)?;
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
        let (lock, path) = (self.lock()?, self.data(direction, id));
        let is_staged = |record: &Record| {
            record.direction == Direction::Outgoing && record.state == TransferState::Offered
        };
        let staged: u64 = self.sweep()?.into_iter().filter(is_staged).map(|record| record.offer.size).sum();
        if direction == Direction::Outgoing && staged + size > MAX_STAGED_BYTES {
            let most = MAX_STAGED_BYTES >> 30;
            return Err(RemoteCode::ResourceLimit
                .refuse(format!("open offers can hold {most} GiB together; cancel some")));
        }
        baton_os::fs::create_private_dir(&self.folder(direction))?;
        let file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(&path);
        let file = file.map_err(StateError::io("write", &path))?;
        // A new one is locked before any sweep can see it. For one in use, this waits alone.
        if file.try_lock().is_err() {
            drop(lock);
            file.lock().map_err(StateError::io("lock", &path))?;
        }
        Ok(file)
    }

    pub fn data(&self, direction: Direction, id: &str) -> PathBuf {
        self.path(direction, id, "data")
    }

    pub fn accepted(&self, record: &Record) -> PathBuf {
        self.folder(Direction::Incoming).join(&record.offer.id).join(&record.offer.name)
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
            sender: offer.sender.map(|who| who.id),
            recipient: offer.recipient.map(|who| who.id),
            direction,
            host_id: link.map(|link| link.host_id),
            state,
            expires,
            path: record.is_kept().then(|| self.accepted(record)),
            received: part.map(|part| part.len()),
            receipt_confirmed,
        }
    }

    /// The record goes first, so that a kill cannot leave it naming a file that is gone. On a full disk,
    /// what takes room has to.
    fn store(&self, record: &Record) -> Result<(), Error> {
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
        let path = self.root.join("lock");
        let file = baton_os::fs::open_private(&path)?;
        Ok(file.lock().map(|()| file).map_err(StateError::io("lock", path))?)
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

fn load(path: &Path) -> Result<Option<Record>, StateError> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(StateError::io("read", path))?,
    };
    match serde_json::from_slice(&bytes) {
        Ok(Version { format }) if format > FORMAT => {
            Err(StateError::NewerFormat { path: path.to_owned(), found: format, known: FORMAT })
        }
        // A damaged record costs its own transfer, and no other.
        _ => Ok(serde_json::from_slice(&bytes).ok()),
    }
}
