//! Live sessions across links. One thread starts a job for whatever a linked host is owed, and each job
//! has a thread of its own, so a slow host holds up no other.

mod exports;
mod imports;
mod lists;
mod outbox;
mod routing;
mod serving;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Once};
use std::thread;
use std::time::{Duration, Instant};

use baton_session::text::{one_line, printable};
use baton_state::Database;
use baton_state::hosts::Host;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::bell::Wakeup;
use super::hub::Hub;
use super::report;
use crate::Transport;
use crate::line::{self, write};
use crate::protocol::{DaemonCode, DaemonRefusal, SessionAddress};
use crate::remote::{self, Call, MAX_ANSWER};
pub(super) use exports::Export;
pub(super) use serving::RemoteRequestHandler;

/// The longest that another host may take over one call.
const TIMEOUT: Duration = Duration::from_secs(15);
/// After a job has failed, unless its host's link or list changes first.
const RETRY: Duration = Duration::from_secs(5);
const MAX_DETAIL: usize = 300;

pub(super) struct Abroad {
    pub transport: Arc<dyn Transport>,
    pub bell: Wakeup,
    begun: Once,
    jobs: Mutex<Jobs>,
    lists: lists::Lists,
    imports: imports::Imports,
    handovers: outbox::PendingSends,
    /// Held from reading the trusted hosts until the mailbox agrees with them.
    settling: Mutex<()>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Job {
    /// Tells a host that its view of this one's sessions may have changed.
    Notify(String),
    Outbox(String),
    Import(SessionAddress),
}

#[derive(Default)]
struct Jobs {
    running: HashSet<Job>,
    failed: HashMap<Job, Instant>,
    to_notify: HashSet<String>,
}

impl Abroad {
    pub fn new(transport: Arc<dyn Transport>) -> Self {
        Self {
            transport,
            bell: Wakeup::default(),
            begun: Once::new(),
            jobs: Mutex::default(),
            lists: lists::Lists::default(),
            imports: imports::Imports::default(),
            handovers: outbox::PendingSends::default(),
            settling: Mutex::default(),
        }
    }

    fn notify(&self, hosts: impl IntoIterator<Item = String>) {
        self.jobs.lock().to_notify.extend(hosts);
        self.bell.ring();
    }

    fn retry_now(&self, host_id: &str) {
        self.jobs.lock().failed.retain(|job, _| job.host() != host_id);
        self.bell.ring();
    }

    /// Also returns the stream, for a call that has more to come.
    fn call<T: DeserializeOwned>(
        &self,
        host_id: &str,
        call: &Call,
    ) -> Result<(T, BufReader<UnixStream>), DaemonRefusal> {
        let splice = self.transport.open(host_id, remote::SERVICE)?;
        let exchange = || {
            let (ours, theirs) = UnixStream::pair()?;
            ours.set_read_timeout(Some(TIMEOUT))?;
            ours.set_write_timeout(Some(TIMEOUT))?;
            splice(theirs);
            write(&ours, call)?;
            let mut stream = BufReader::new(ours);
            io::Result::Ok((line::read::<Result<T, DaemonRefusal>>(&mut stream, MAX_ANSWER)?, stream))
        };
        let (answer, stream) = exchange().map_err(|error| {
            DaemonRefusal::new(DaemonCode::PeerUnavailable, format!("the host did not answer: {error}"))
        })?;
        Ok((
            answer.map_err(|DaemonRefusal { code, message }| DaemonRefusal::new(code, plain(&message)))?,
            stream,
        ))
    }
}

impl Job {
    fn host(&self) -> &str {
        match self {
            Self::Notify(host) | Self::Outbox(host) => host,
            Self::Import(place) => place.host_id.as_deref().unwrap_or_default(),
        }
    }
}

impl Hub {
    /// Grants are read anew for each use.
    pub fn trusted(&self, host_id: &str) -> Result<Host, DaemonRefusal> {
        let host = Database::open_existing(&self.env)?.map(|database| database.host(host_id)).transpose()?;
        let host = host
            .flatten()
            .ok_or_else(|| DaemonRefusal::new(DaemonCode::PeerUnavailable, "the host is not trusted"))?;
        let is_known = self.lock().mailbox.knows_pairing(&host)?;
        if !is_known {
            self.settle_hosts()?;
        }
        Ok(host)
    }

    /// Drops what belongs to a pairing that has ended.
    pub fn settle_hosts(&self) -> Result<(), DaemonRefusal> {
        let _settling = self.abroad.settling.lock();
        let hosts = Database::open_existing(&self.env)?.map(|database| database.hosts()).transpose()?;
        let hosts = hosts.unwrap_or_default();
        let mut core = self.lock();
        core.mailbox.keep_to(&hosts)?;
        core.end_exports(|export| !hosts.iter().any(|host| export.is_granted_to(host)));
        for follower in &core.followers {
            if follower.target.host_id.as_ref().is_some_and(|id| hosts.iter().all(|host| host.id != *id)) {
                follower.refuse(DaemonRefusal::new(
                    DaemonCode::PeerUnavailable,
                    "the session's host is no longer trusted",
                ));
            }
        }
        core.listeners.iter().for_each(|listener| listener.bell.ring());
        drop(core);
        self.courier.ring();
        self.abroad.lists.note_grants(&self.abroad, &hosts);
        Ok(())
    }
}

/// There is nothing to do before the first link, and so no thread.
fn begin(hub: &Arc<Hub>) {
    hub.abroad.begun.call_once(|| {
        let hub = hub.clone();
        report("start a thread", thread::Builder::new().spawn(move || run(&hub)));
    });
}

fn run(hub: &Arc<Hub>) {
    loop {
        let is_timed = report("start the work for other hosts", round(hub)).unwrap_or(true);
        hub.abroad.bell.wait(is_timed.then_some(RETRY));
    }
}

/// Returns whether anything must be looked at again when time has passed.
fn round(hub: &Arc<Hub>) -> Result<bool, DaemonRefusal> {
    let mut core = hub.lock();
    core.end_exports(Export::is_abandoned);
    let mut wanted: Vec<Job> =
        core.mailbox.unsent_by_host()?.into_iter().map(|(host, _)| Job::Outbox(host)).collect();
    let (imports, has_exports) = (core.remote_targets()?, !core.exports.is_empty());
    drop(core);
    hub.abroad.imports.keep_to(&imports);
    wanted.extend(imports.into_iter().map(Job::Import));

    let mut jobs = hub.abroad.jobs.lock();
    wanted.extend(jobs.to_notify.iter().cloned().map(Job::Notify));
    jobs.failed.retain(|_, at| at.elapsed() < RETRY);
    for job in wanted.into_iter().filter(|job| hub.abroad.transport.is_linked(job.host())) {
        if jobs.running.contains(&job) || jobs.failed.contains_key(&job) {
            continue;
        }
        let (hub, own) = (hub.clone(), job.clone());
        if report("start a thread", thread::Builder::new().spawn(move || work(&hub, own))).is_some() {
            jobs.running.insert(job);
        } else {
            jobs.failed.insert(job, Instant::now());
        }
    }
    Ok(has_exports || !jobs.failed.is_empty())
}

fn work(hub: &Hub, job: Job) {
    let done = match &job {
        Job::Notify(host) => {
            hub.abroad.jobs.lock().to_notify.remove(host);
            hub.abroad
                .call::<()>(host, &Call::Changed)
                .map(drop)
                .inspect_err(|_| hub.abroad.notify([host.clone()]))
        }
        Job::Outbox(host) => hub.empty_outbox(host),
        Job::Import(place) => hub.import(place),
    };
    let mut jobs = hub.abroad.jobs.lock();
    jobs.running.remove(&job);
    // A link that is down is not tried, so the next one need not wait.
    if done.is_err() && hub.abroad.transport.is_linked(job.host()) {
        jobs.failed.insert(job, Instant::now());
    }
    hub.abroad.bell.ring();
}

/// Another host's words, as one short line.
fn plain(text: &str) -> String {
    one_line(&printable(text), MAX_DETAIL)
}
