//! Bundles that wait for a host that was offline when they were sent.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use baton_bundle::Draft;
use baton_os::FileError;
use baton_os::fs::{Durability, Existing, open_private, write_atomic};
use baton_os::lock::{self, Mode, Wait};
use baton_state::hosts::Host;
use baton_state::{Env, describe};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::host_folders::{
    self as folders, bundle_beside, record_path, records_in, remove_with_bundle, save_record,
};
use crate::{Error, KeyProof, RemoteCode, RemoteHost, remove};

const LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_WAITING: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct QueuedBundle {
    /// Its session's title.
    pub title: String,
    #[schemars(with = "String")]
    pub queued_at: Timestamp,
    /// Why it will never arrive. Null while it waits.
    pub failure: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    bundle: QueuedBundle,
    signer: KeyProof,
    attempt: String,
}

impl RemoteHost<'_> {
    /// Keeps the bundle at `path`, which was written from `draft`. It replaces one with the same content.
    pub fn queue(&self, draft: &Draft, path: &Path, signer: KeyProof, attempt: &str) -> Result<(), Error> {
        let (folder, lock) = locked(self.env, &self.host)?;
        if queued(self.env, &self.host).iter().filter(|each| each.failure.is_none()).count() >= MAX_WAITING {
            let problem = format!("it is offline, and {MAX_WAITING} bundles are waiting for it already");
            return Err(RemoteCode::PeerUnavailable.refuse(problem));
        }
        let record = record_path(&folder, &draft.substance());
        write_atomic(&bundle_beside(&record), Durability::Full, Existing::Replace, |copy| {
            io::copy(&mut File::open(path)?, copy)
        })?;
        let title = draft.session.label().to_owned();
        let bundle = QueuedBundle { title, queued_at: self.env.now(), failure: None };
        save_record(&record, &Record { bundle, signer, attempt: attempt.to_owned() })?;
        drop(lock);
        self.dial.note_waiting();
        Ok(())
    }

    /// Delivers what waits, oldest first.
    pub(super) fn empty_outbox(&self) -> Result<(), Error> {
        change_waiting(self.env, &self.host, |path, record| {
            match self.deliver(&bundle_beside(path), &record.signer, &record.attempt) {
                Ok(_) => Ok(remove_with_bundle(path)?),
                Err(error)
                    if error.is_unreachable() || error.code().is_some_and(RemoteCode::is_retryable) =>
                {
                    Err(error)
                }
                Err(error) => fail(path, record, describe(&error)),
            }
        })
    }
}

/// Oldest first.
pub fn queued(env: &Env, host: &Host) -> Vec<QueuedBundle> {
    records(env, host).into_iter().map(|(_, record)| record.bundle).collect()
}

/// Empties the host's outbox, and returns the bundles that were still waiting.
pub fn withdraw(env: &Env, host: &Host) -> Result<Vec<QueuedBundle>, Error> {
    let (_, _lock) = locked(env, host)?;
    let all = records(env, host);
    all.iter().try_for_each(|(path, _)| remove_with_bundle(path))?;
    Ok(all.into_iter().map(|(_, record)| record.bundle).filter(|each| each.failure.is_none()).collect())
}

/// Gives up on what has waited too long, or on everything if the host has ended the pairing. A failure is
/// listed for as long again.
pub(super) fn expire(env: &Env, host: &Host, is_distrusted: bool) -> Result<(), Error> {
    let age = |record: &Record| env.now().duration_since(record.bundle.queued_at);
    for (path, _) in records(env, host).iter().filter(|(_, record)| age(record) > 2 * LIFETIME) {
        remove_with_bundle(path)?;
    }
    change_waiting(env, host, |path, record| match (is_distrusted, age(&record) > LIFETIME) {
        (true, _) => fail(path, record, "the host no longer trusts this one".to_owned()),
        (false, true) => fail(path, record, "the host stayed offline for 7 days".to_owned()),
        (false, false) => Ok(()),
    })
}

pub(super) fn root(env: &Env) -> PathBuf {
    env.state_dir().join("outbox")
}

fn records(env: &Env, host: &Host) -> Vec<(PathBuf, Record)> {
    let mut records: Vec<(PathBuf, Record)> = records_in(&folders::folder_of(&root(env), host));
    records.sort_by_key(|(_, record)| record.bundle.queued_at);
    records
}

/// Nothing can be withdrawn meanwhile.
fn change_waiting(
    env: &Env,
    host: &Host,
    change: impl Fn(&Path, Record) -> Result<(), Error>,
) -> Result<(), Error> {
    let waiting = || records(env, host).into_iter().filter(|(_, record)| record.bundle.failure.is_none());
    if waiting().next().is_none() {
        return Ok(());
    }
    let (_, _lock) = locked(env, host)?;
    waiting().try_for_each(|(path, record)| change(&path, record))
}

fn fail(path: &Path, mut record: Record, reason: String) -> Result<(), Error> {
    record.bundle.failure = Some(reason);
    Ok(save_record(path, &record).and_then(|()| remove(&bundle_beside(path)))?)
}

fn locked(env: &Env, host: &Host) -> Result<(PathBuf, File), FileError> {
    let folder = folders::folder_of(&root(env), host);
    let path = folder.join("lock");
    let file = open_private(&path)?;
    lock::acquire(&file, Mode::Exclusive, Wait::Forever).map_err(FileError::at("lock", &path))?;
    Ok((folder, file))
}
