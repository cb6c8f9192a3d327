//! The connections to each trusted host. When both dial at once, both connections are kept, so that no
//! stream is cut to settle the tie.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use baton_live::protocol::short_host;
use iroh::TransportAddr;
use iroh::endpoint::{Connection, ConnectionError, VarInt};
use n0_future::StreamExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::Endpoint;
use super::same_key::{self, RunHistory};
use crate::Error;

/// What one connection of a trusted host may have open, and unread.
pub(super) const MAX_STREAMS: u32 = 128;
const RECEIVE_WINDOW: u32 = 128 << 20;
/// For how long after the start a caller waits for the first attempts to reach the hosts.
const FIRST_ATTEMPTS: Duration = Duration::from_secs(2);

pub(super) struct HostLink {
    pub id: String,
    pub pairing: String,
    /// Oldest first, each with the run of the host that it is to.
    pub connections: watch::Sender<Vec<(Connection, String)>>,
    pub is_over: watch::Sender<bool>,
    /// Somebody wants it now, or it has been seen somewhere new.
    pub wanted: Notify,
    /// It has been reached, or an attempt to reach it has failed.
    pub was_tried: watch::Sender<bool>,
    pub runs: Mutex<RunHistory>,
    /// Why the latest attempt to reach it failed.
    pub problem: Mutex<Option<String>>,
    /// The host's latest reply was that it does not trust this one.
    pub has_refused: AtomicBool,
    /// Its greetings are answered one at a time, so that it cannot keep the database from others.
    pub greeting: tokio::sync::Mutex<()>,
}

impl HostLink {
    pub fn connection(&self) -> Option<Connection> {
        let connections = self.connections.borrow();
        connections
            .iter()
            .rev()
            .map(|(connection, _)| connection)
            .find(|it| it.close_reason().is_none())
            .cloned()
    }

    fn reason_for_end(&self, connection: &Connection) -> &'static str {
        match connection.close_reason() {
            _ if same_key::was_refused(connection) => "same_key",
            Some(ConnectionError::ApplicationClosed(_)) => "closed_by_peer",
            Some(ConnectionError::TimedOut) => "timed_out",
            Some(ConnectionError::LocallyClosed) | None => "replaced",
            Some(_) => "connection_lost",
        }
    }

    /// `reason` is for the log.
    pub fn end(&self, reason: &'static str) {
        self.connection().iter().for_each(|_| log_end(&self.id, reason));
        self.is_over.send_replace(true);
        self.connections.send_replace(Vec::new()).iter().for_each(|(connection, _)| close(connection));
    }
}

impl Endpoint {
    pub(super) fn link(&self, host_id: &str) -> Option<Arc<HostLink>> {
        self.host_links.lock().get(host_id).cloned()
    }

    pub fn is_linked(&self, host_id: &str) -> bool {
        self.link(host_id).is_some_and(|link| link.connection().is_some())
    }

    pub fn is_distrusted_by(&self, host_id: &str) -> bool {
        self.link(host_id).is_some_and(|link| link.has_refused.load(Ordering::Relaxed))
    }

    /// Notes that a host has refused this one.
    pub(super) fn note_distrust(&self, host_id: &str) {
        if self.link(host_id).is_some_and(|link| !link.has_refused.swap(true, Ordering::Relaxed)) {
            self.daemon.distrusted_by(host_id);
        }
    }

    /// Just after the start, a host that is up must not pass for one that is offline.
    pub fn await_first_attempts(&self) {
        let Some(left) = FIRST_ATTEMPTS.checked_sub(self.opened_at.elapsed()) else { return };
        let links: Vec<Arc<HostLink>> = self.host_links.lock().values().cloned().collect();
        links.iter().filter(|link| !*link.was_tried.borrow()).for_each(|link| link.wanted.notify_one());
        let all_tried = async {
            for link in &links {
                drop(link.was_tried.subscribe().wait_for(|was_tried| *was_tried).await);
            }
        };
        drop(self.runtime.block_on(async { tokio::time::timeout(left, all_tried).await }));
    }

    /// What is wrong with a host, even if it is connected.
    pub fn warning(&self, host_id: &str) -> Option<String> {
        self.link(host_id)?.runs.lock().has_two_machines().then(|| same_key::THEIRS.to_owned())
    }

    /// The path in use, or why there is none.
    pub fn status(&self, host_id: &str) -> Result<Option<String>, Option<String>> {
        let link = self.link(host_id).ok_or(None)?;
        let connection = link.connection().ok_or_else(|| link.problem.lock().clone())?;
        // iroh may still favour a path of an earlier connection, and then selects none of this one's.
        let paths = connection.paths();
        let in_use = paths.iter().find(|path| path.is_selected()).or_else(|| paths.iter().next());
        Ok(in_use.map(|path| address_text(path.remote_addr())))
    }

    /// Closes the links of hosts that are no longer trusted, starts to look for new ones, and tells the daemon.
    pub fn sync_hosts(self: &Arc<Self>) -> Result<(), Error> {
        let sync_lock = self.sync_lock.lock();
        let hosts = self.trust.read(|database| Ok(database.hosts()?))?;
        let mut host_links = self.host_links.lock();
        let is_current =
            |link: &HostLink| hosts.iter().any(|host| host.id == link.id && host.pairing == link.pairing);
        host_links.extract_if(|_, link| !is_current(link)).for_each(|(_, link)| link.end("revoked"));
        for host in hosts {
            host_links.entry(host.id.clone()).or_insert_with(|| {
                let link = Arc::new(HostLink {
                    id: host.id,
                    pairing: host.pairing,
                    connections: watch::Sender::default(),
                    is_over: watch::Sender::new(false),
                    wanted: Notify::new(),
                    was_tried: watch::Sender::new(false),
                    runs: Mutex::default(),
                    problem: Mutex::default(),
                    has_refused: AtomicBool::new(false),
                    greeting: tokio::sync::Mutex::default(),
                });
                self.spawn(self.clone().keep_linked(link.clone()));
                link
            });
        }
        drop((host_links, sync_lock));
        self.daemon.hosts_changed();
        Ok(())
    }

    /// Puts a connection to use, unless its host was revoked while the two greeted each other.
    pub(super) fn adopt(self: &Arc<Self>, connection: Connection, pairing: &str, run: String) {
        let host_links = self.host_links.lock();
        let found =
            host_links.get(&connection.remote_id().to_string()).filter(|link| link.pairing == pairing);
        let Some(link) = found.cloned() else { return close(&connection) };
        if !link.runs.lock().admit(&run, link.connection().is_some()) {
            log_end(&link.id, "same_key");
            return same_key::refuse(&connection);
        }
        connection.set_max_concurrent_bi_streams(VarInt::from_u32(MAX_STREAMS));
        connection.set_receive_window(VarInt::from_u32(RECEIVE_WINDOW));
        link.connections.send_modify(|connections| {
            let is_dead = |(old, old_run): &mut (Connection, String)| {
                *old_run != run || old.side() == connection.side()
            };
            connections.extract_if(.., is_dead).for_each(|(old, _)| close(&old));
            connections.push((connection.clone(), run));
        });
        drop(host_links);
        *link.problem.lock() = None;
        link.has_refused.store(false, Ordering::Relaxed);
        tracing::info!("linked with {}", short_host(&link.id));
        self.daemon.linked(&link.id);
        link.was_tried.send_replace(true);
        let endpoint = self.clone();
        self.spawn(async move {
            let reason = tokio::select! {
                () = endpoint.serve_streams(&connection, &link.id) => link.reason_for_end(&connection),
                () = endpoint.forbidden_path(&connection) => "forbidden_path",
            };
            close(&connection);
            if !*link.is_over.borrow() {
                log_end(&link.id, reason);
            }
            let id = connection.stable_id();
            link.connections.send_modify(|all| all.retain(|(other, _)| other.stable_id() != id));
        });
    }

    /// A connection can move to another address after it has been accepted.
    async fn forbidden_path(&self, connection: &Connection) {
        let mut events = connection.path_events();
        loop {
            if connection.paths().iter().any(|path| !self.plan.allows(path.remote_addr())) {
                return;
            }
            if events.next().await.is_none() {
                return std::future::pending().await;
            }
        }
    }
}

/// Programs read the reasons, so the manual lists them.
fn log_end(host_id: &str, reason: &'static str) {
    tracing::info!("a link with {} has ended: reason={reason}", short_host(host_id));
}

pub(super) fn close(connection: &Connection) {
    connection.close(VarInt::from_u32(0), b"");
}

fn address_text(address: &TransportAddr) -> String {
    match address {
        TransportAddr::Ip(address) => address.to_string(),
        TransportAddr::Relay(url) => url.to_string(),
        other => other.to_string(),
    }
}
