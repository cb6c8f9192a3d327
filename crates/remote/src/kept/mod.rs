//! The user's own hosts keep each other's recent tasks, so that one can go on while its host sleeps.

mod offering;
mod server;

use std::cmp::Reverse;
use std::path::PathBuf;

use baton_history::shared::SessionProfile;
use baton_session::Session;
use baton_state::hosts::Host;
use baton_state::{Env, Settings};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub(super) use offering::Offering;
pub(super) use server::KeptServer;

use crate::history::titled;
use crate::host_folders::{bundle_beside, folder_of, records_in, remove_with_bundle};
use crate::packing::Packed;
use crate::{Error, RemoteHost};

const NAME: &str = "kept";
const MAX_AGE: SignedDuration = SignedDuration::from_hours(7 * 24);
/// For each host.
const MAX_TASKS: usize = 20;
const MAX_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    /// Every other copy is to be deleted. The answer lists the marks that the holder lacks, and is null if it
    /// keeps nothing for this host.
    Keep { sessions: Vec<SessionMark> },
    /// It is answered twice: before the bytes, and once they are stored.
    Store { profile: Box<SessionProfile>, mark: String, packed: Packed },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SessionMark {
    /// `AGENT:ID`.
    session: String,
    /// It changes with the session's work, and with what the holder may see of it.
    mark: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    profile: SessionProfile,
    mark: String,
    kept_at: Timestamp,
    warnings: Vec<String>,
}

/// A bundle that has not been verified yet.
pub struct KeptTask {
    pub session: Session,
    pub path: PathBuf,
    /// By this host's clock.
    pub kept_at: Timestamp,
    pub warnings: Vec<String>,
}

impl RemoteHost<'_> {
    /// The copies that this host holds of the other's tasks, newest first.
    pub fn kept_tasks(&self, settings: &Settings) -> Vec<KeptTask> {
        if !is_wanted(settings, &self.host) || !self.may_return() {
            return Vec::new();
        }
        let task = |(path, Record { profile, kept_at, mut warnings, .. }): (PathBuf, Record)| {
            self.prefix_warnings(&mut warnings);
            KeptTask { session: titled(profile), path: bundle_beside(&path), kept_at, warnings }
        };
        let records = records(self.env, &self.host).into_iter();
        let mut tasks: Vec<KeptTask> =
            records.filter(|(_, it)| !it.has_expired(self.env)).map(task).collect();
        tasks.retain(|task| self.project.as_ref().is_none_or(|own| own.holds_elsewhere(&task.session)));
        tasks.sort_by_key(|task| Reverse(task.session.updated_at));
        tasks
    }
}

impl Record {
    fn has_expired(&self, env: &Env) -> bool {
        env.now().duration_since(self.kept_at) > MAX_AGE
    }
}

/// It goes for both directions.
pub(super) fn is_wanted(settings: &Settings, host: &Host) -> bool {
    host.grants.mine && settings.shares_tasks()
}

pub(super) fn expire(env: &Env, host: &Host) -> Result<(), Error> {
    delete(env, host, |record| record.has_expired(env))
}

pub(super) fn root(env: &Env) -> PathBuf {
    env.cache_dir().join("kept")
}

fn records(env: &Env, host: &Host) -> Vec<(PathBuf, Record)> {
    records_in(&folder_of(&root(env), host))
}

fn delete(env: &Env, host: &Host, is_chosen: impl Fn(&Record) -> bool) -> Result<(), Error> {
    let mut chosen = records(env, host).into_iter().filter(|(_, record)| is_chosen(record));
    Ok(chosen.try_for_each(|(path, _)| remove_with_bundle(&path))?)
}
