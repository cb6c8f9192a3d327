//! The daemon: a thread for each connection, one that pushes messages, and one that reads transcripts.
//! They sleep while there is nothing to push or to follow.
//!
//! This file has the state that the threads share, and the files beside it add its methods.

mod activity;
mod checks;
mod conflicts;
mod connection;
mod delivery;
mod descriptions;
mod follower;
mod lifecycle;
mod presence;
mod rates;
mod remote_hosts;
mod retry_backoff;
mod sending;
mod session_lookup;
mod socket;
mod streams;
mod subscribing;
mod tail;
mod tails;
#[cfg(test)]
mod tests;
mod text;
mod wakeup;
mod withdrawing;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use baton_os::ipc;
use baton_session::SessionKey;
use baton_state::{Env, Labels, Settings};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use crate::mailbox::Mailbox;
use crate::protocol::{DaemonHealth, DaemonRefusal};
use crate::{Error, Paths, Transport};
use activity::HookTurns;
use conflicts::RecentEdits;
use descriptions::Descriptions;
use follower::Follower;
use rates::Rates;
use remote_hosts::{OutboundFeed, RemoteHosts};
use tails::Tails;
use wakeup::Wakeup;

pub use lifecycle::serve;

/// A thread that needs both locks takes `tails` before `state`.
struct Daemon {
    env: Env,
    settings: Settings,
    state: Mutex<DaemonState>,
    tails: Mutex<Tails>,
    descriptions: Descriptions,
    remote_hosts: RemoteHosts,
    delivery_wakeup: Wakeup,
    reader_wakeup: Wakeup,
    /// Takes the connection of whoever asked, which closes once the daemon has let go of its lock.
    stop: Sender<ipc::Stream>,
    socket: String,
    started_at: Timestamp,
    is_on_demand: bool,
}

struct DaemonState {
    mailbox: Mailbox,
    labels: Labels,
    /// The sessions that [`Daemon::load_privacy`] has looked at since a label last changed.
    privacy_loaded: HashSet<SessionKey>,
    /// Oldest first. The last one for a session gets its messages.
    listeners: Vec<Arc<Listener>>,
    followers: Vec<Arc<Follower>>,
    outbound_feeds: Vec<Arc<OutboundFeed>>,
    /// Messages that were sent, by session.
    sent: Rates,
    /// Messages that arrived, by host.
    arrived: Rates,
    /// The messages in the outbox that their host may have, although it has not said so.
    maybe_sent: HashSet<String>,
    turns: HookTurns,
    edits: RecentEdits,
}

struct Listener {
    key: SessionKey,
    wakeup: Wakeup,
    /// Notified when the listener has been given a message.
    served: Wakeup,
}

impl Daemon {
    fn new(
        env: &Env,
        settings: &Settings,
        socket: &Path,
        stop: Sender<ipc::Stream>,
        transport: Arc<dyn Transport>,
        is_on_demand: bool,
    ) -> Result<Self, Error> {
        let (mailbox, labels) = (Mailbox::open(&Paths::new(env).mailbox)?, Labels::load(env)?);
        Ok(Self {
            env: env.clone(),
            settings: settings.clone(),
            state: Mutex::new(DaemonState {
                mailbox,
                labels,
                privacy_loaded: HashSet::new(),
                listeners: Vec::new(),
                followers: Vec::new(),
                outbound_feeds: Vec::new(),
                sent: Rates::default(),
                arrived: Rates::default(),
                maybe_sent: HashSet::new(),
                turns: HookTurns::default(),
                edits: RecentEdits::default(),
            }),
            tails: Mutex::default(),
            descriptions: Descriptions::default(),
            remote_hosts: RemoteHosts::new(transport),
            delivery_wakeup: Wakeup::default(),
            reader_wakeup: Wakeup::default(),
            stop,
            socket: socket.to_string_lossy().into_owned(),
            started_at: env.now(),
            is_on_demand,
        })
    }

    fn lock(&self) -> MutexGuard<'_, DaemonState> {
        self.state.lock()
    }

    fn tails(&self) -> MutexGuard<'_, Tails> {
        self.tails.lock()
    }

    /// Wakes whichever thread pushes to this session.
    fn wake(&self, state: &DaemonState, key: &SessionKey) {
        state.listener(key).map_or(&self.delivery_wakeup, |listener| &listener.wakeup).notify();
    }

    /// Comes between storing something and telling its sender that it is accepted.
    fn flush(&self) -> Result<(), DaemonRefusal> {
        Ok(crate::mailbox::flush(&Paths::new(&self.env).mailbox)?)
    }

    fn health(&self) -> Result<DaemonHealth, DaemonRefusal> {
        let hosts = self.lock().mailbox.hosts()?.into_iter().map(|(id, _)| id);
        let transport = &self.remote_hosts.transport;
        let offline: Vec<String> = hosts.filter(|id| !transport.is_linked(id)).collect();
        let distrusted_by = offline.iter().filter(|id| transport.is_distrusted_by(id)).cloned().collect();
        let state = self.lock();
        Ok(DaemonHealth {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: self.started_at,
            is_on_demand: self.is_on_demand,
            socket: self.socket.clone(),
            listeners: state.listeners.len(),
            followed: state.followers.len() + state.mailbox.subscribers()?.len(),
            waiting: state.mailbox.recipients()?.iter().map(|(_, count, _)| count).sum(),
            outbox: state.mailbox.unsent_by_host()?.into_iter().collect(),
            offline,
            distrusted_by,
        })
    }
}

impl DaemonState {
    fn listener(&self, key: &SessionKey) -> Option<&Arc<Listener>> {
        self.listeners.iter().rfind(|listener| listener.key == *key)
    }

    fn is_private(&self, key: &SessionKey) -> bool {
        self.labels.is_private(&key.agent, &key.id)
    }

    fn prune(&self, now: Timestamp) -> rusqlite::Result<()> {
        let followed = self.followers.iter().map(|follower| &follower.target.key);
        let watched = followed.chain(self.outbound_feeds.iter().map(|feed| &feed.target));
        self.mailbox.prune(now, &watched.map(|key| key.id.as_str()).collect::<Vec<_>>())
    }
}

/// For work that nobody waits for: a failure is logged, and the work is tried again in its time.
fn log_failure<T>(what: &str, result: Result<T, impl std::fmt::Display>) -> Option<T> {
    result.inspect_err(|error| tracing::warn!("cannot {what}: {error}")).ok()
}
