//! Live sessions across links. One thread starts a job for whatever a linked host is owed, and each job
//! has a thread of its own, so a slow host holds up no other.

mod inbound_feeds;
mod lists;
mod outbound_feeds;
mod outbox;
mod routing;
mod serving;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader};
use std::sync::{Arc, Once};
use std::thread;
use std::time::{Duration, Instant};

use baton_os::ipc;
use baton_session::SessionKey;
use baton_session::text::{one_line, printable};
use baton_state::Database;
use baton_state::hosts::Host;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::wakeup::Wakeup;
use super::{Daemon, log_failure};
use crate::Transport;
use crate::line::{self, write};
use crate::protocol::remote::{self, Call, MAX_ANSWER};
use crate::protocol::{DaemonCode, DaemonRefusal, SessionAddress};

pub(super) use outbound_feeds::OutboundFeed;
pub(super) use serving::RemoteRequestHandler;

/// The longest that another host may take over one call.
const TIMEOUT: Duration = Duration::from_secs(15);
/// After a job has failed, unless its host's link or list changes first.
const RETRY: Duration = Duration::from_secs(5);
const MAX_DETAIL: usize = 300;

pub(super) struct RemoteHosts {
    pub transport: Arc<dyn Transport>,
    pub wakeup: Wakeup,
    begun: Once,
    jobs: Mutex<Jobs>,
    lists: lists::Lists,
    inbound_feeds: inbound_feeds::InboundFeeds,
    pending_sends: outbox::PendingSends,
    /// Held from reading the trusted hosts until the mailbox agrees with them.
    sync_lock: Mutex<()>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Job {
    /// Tells a host that its view of this one's sessions may have changed.
    Notify(String),
    Outbox(String),
    InboundFeed(SessionAddress),
}

#[derive(Default)]
struct Jobs {
    running: HashSet<Job>,
    failed: HashMap<Job, Instant>,
    to_notify: HashSet<String>,
}

impl RemoteHosts {
    pub fn new(transport: Arc<dyn Transport>) -> Self {
        Self {
            transport,
            wakeup: Wakeup::default(),
            begun: Once::new(),
            jobs: Mutex::default(),
            lists: lists::Lists::default(),
            inbound_feeds: inbound_feeds::InboundFeeds::default(),
            pending_sends: outbox::PendingSends::default(),
            sync_lock: Mutex::default(),
        }
    }

    fn notify_hosts(&self, hosts: impl IntoIterator<Item = String>) {
        self.jobs.lock().to_notify.extend(hosts);
        self.wakeup.notify();
    }

    fn retry_now(&self, host_id: &str) {
        self.jobs.lock().failed.retain(|job, _| job.host() != host_id);
        self.wakeup.notify();
    }

    /// Also returns the stream, for a call that has more to come.
    fn call<T: DeserializeOwned>(
        &self,
        host_id: &str,
        call: &Call,
    ) -> Result<(T, BufReader<ipc::Stream>), DaemonRefusal> {
        let splice = self.transport.open(host_id, remote::SERVICE)?;
        let exchange = || {
            let (ours, theirs) = ipc::Stream::pair()?;
            ours.set_read_timeout(Some(TIMEOUT))?;
            ours.set_write_timeout(Some(TIMEOUT))?;
            splice(theirs);
            write(&ours, call)?;
            let mut stream = BufReader::new(ours);
            io::Result::Ok((line::read::<Result<T, DaemonRefusal>>(&mut stream, MAX_ANSWER)?, stream))
        };
        let (answer, stream) = exchange().map_err(|error| {
            DaemonCode::PeerUnavailable.refuse(format!("the host did not answer: {error}"))
        })?;
        Ok((answer.map_err(|DaemonRefusal { code, message }| code.refuse(sanitized(&message)))?, stream))
    }
}

impl Job {
    fn host(&self) -> &str {
        match self {
            Self::Notify(host) | Self::Outbox(host) => host,
            Self::InboundFeed(address) => address.host_id.as_deref().unwrap_or_default(),
        }
    }
}

impl Daemon {
    /// Grants are read anew for each use.
    pub fn trusted(&self, host_id: &str) -> Result<Host, DaemonRefusal> {
        let host = Database::open_existing(&self.env)?.map(|database| database.host(host_id)).transpose()?;
        let host =
            host.flatten().ok_or_else(|| DaemonCode::PeerUnavailable.refuse("the host is not trusted"))?;
        let is_known = self.lock().mailbox.knows_pairing(&host)?;
        if !is_known {
            self.sync_hosts()?;
        }
        Ok(host)
    }

    /// Drops what belongs to a pairing that has ended.
    pub fn sync_hosts(&self) -> Result<(), DaemonRefusal> {
        let _sync_lock = self.remote_hosts.sync_lock.lock();
        let hosts = Database::open_existing(&self.env)?.map(|database| database.hosts()).transpose()?;
        let hosts = hosts.unwrap_or_default();
        let mut state = self.lock();
        state.mailbox.retain_only(&hosts)?;
        state.end_outbound_feeds(|feed| !hosts.iter().any(|host| feed.is_granted_to(host)));
        for follower in &state.followers {
            if follower.target.host_id.as_ref().is_some_and(|id| hosts.iter().all(|host| host.id != *id)) {
                follower
                    .refuse(DaemonCode::PeerUnavailable.refuse("the session's host is no longer trusted"));
            }
        }
        state.listeners.iter().for_each(|listener| listener.wakeup.notify());
        drop(state);
        self.delivery_wakeup.notify();
        self.remote_hosts.lists.note_grants(&self.remote_hosts, &hosts);
        Ok(())
    }
}

/// There is nothing to do before the first link, and so no thread.
fn begin(daemon: &Arc<Daemon>) {
    daemon.remote_hosts.begun.call_once(|| {
        let daemon = daemon.clone();
        log_failure("start a thread", thread::Builder::new().spawn(move || run(&daemon)));
    });
}

fn run(daemon: &Arc<Daemon>) {
    loop {
        let is_timed = log_failure("start the work for other hosts", round(daemon)).unwrap_or(true);
        daemon.remote_hosts.wakeup.wait(is_timed.then_some(RETRY));
    }
}

/// Returns whether anything must be looked at again when time has passed.
fn round(daemon: &Arc<Daemon>) -> Result<bool, DaemonRefusal> {
    let mut state = daemon.lock();
    state.end_outbound_feeds(OutboundFeed::is_abandoned);
    let mut wanted: Vec<Job> =
        state.mailbox.unsent_by_host()?.into_iter().map(|(host, _)| Job::Outbox(host)).collect();
    let (inbound_feeds, has_outbound_feeds) = (state.remote_targets()?, !state.outbound_feeds.is_empty());
    drop(state);
    daemon.remote_hosts.inbound_feeds.retain_only(&inbound_feeds);
    wanted.extend(inbound_feeds.into_iter().map(Job::InboundFeed));

    let mut jobs = daemon.remote_hosts.jobs.lock();
    wanted.extend(jobs.to_notify.iter().cloned().map(Job::Notify));
    jobs.failed.retain(|_, at| at.elapsed() < RETRY);
    for job in wanted.into_iter().filter(|job| daemon.remote_hosts.transport.is_linked(job.host())) {
        if jobs.running.contains(&job) || jobs.failed.contains_key(&job) {
            continue;
        }
        let (daemon, own) = (daemon.clone(), job.clone());
        if log_failure("start a thread", thread::Builder::new().spawn(move || work(&daemon, own))).is_some() {
            jobs.running.insert(job);
        } else {
            jobs.failed.insert(job, Instant::now());
        }
    }
    Ok(has_outbound_feeds || !jobs.failed.is_empty())
}

fn work(daemon: &Daemon, job: Job) {
    let done = match &job {
        Job::Notify(host) => {
            daemon.remote_hosts.jobs.lock().to_notify.remove(host);
            daemon
                .remote_hosts
                .call::<()>(host, &Call::Changed)
                .map(drop)
                .inspect_err(|_| daemon.remote_hosts.notify_hosts([host.clone()]))
        }
        Job::Outbox(host) => daemon.empty_outbox(host),
        Job::InboundFeed(address) => daemon.receive_feed(address),
    };
    if let Err(refusal) = &done {
        tracing::debug!(?job, code = ?refusal.code, "a job for another host failed");
    }
    let mut jobs = daemon.remote_hosts.jobs.lock();
    jobs.running.remove(&job);
    // A link that is down is not tried, so the next one need not wait.
    if done.is_err() && daemon.remote_hosts.transport.is_linked(job.host()) {
        jobs.failed.insert(job, Instant::now());
    }
    daemon.remote_hosts.wakeup.notify();
}

/// Text from another host, as one short line that is safe to print.
fn sanitized(text: &str) -> String {
    one_line(&printable(text), MAX_DETAIL)
}

/// A hidden session gets the same refusal as one that does not exist.
fn not_found(key: &SessionKey) -> DaemonRefusal {
    DaemonCode::SessionNotFound.refuse(format!("no session has the id {}", key.id))
}

/// An internal error may name this host's files, so it goes to the log and not to the other host.
fn hide_internal(refusal: DaemonRefusal) -> DaemonRefusal {
    if refusal.code != DaemonCode::Internal {
        return refusal;
    }
    log_failure("answer another host", Err::<(), _>(refusal));
    DaemonCode::Internal.refuse("the other host had an internal error; its daemon's log says more")
}
