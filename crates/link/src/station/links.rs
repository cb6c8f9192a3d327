//! The connections to each trusted host. When both dial at once, both connections are kept, so that no
//! stream is cut to settle the tie.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use baton_live::log;
use baton_live::protocol::short_host;
use iroh::TransportAddr;
use iroh::endpoint::{Connection, VarInt};
use n0_future::StreamExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::Station;
use crate::Error;

/// What one connection of a trusted host may have open, and unread.
pub(super) const MAX_STREAMS: u32 = 128;
const RECEIVE_WINDOW: u32 = 128 << 20;

pub(super) struct Peer {
    pub id: String,
    pub pairing: String,
    /// Oldest first, each with the run of the host that it is to.
    pub links: watch::Sender<Vec<(Connection, String)>>,
    pub is_over: watch::Sender<bool>,
    /// Somebody wants it now, or it has been seen somewhere new.
    pub wanted: Notify,
    /// Why the latest attempt to reach it failed.
    pub problem: Mutex<Option<String>>,
    /// Its last word was that it does not trust this host.
    pub has_refused: AtomicBool,
    /// Its greetings are answered one at a time, so that it cannot keep the database from others.
    pub greeting: Arc<tokio::sync::Mutex<()>>,
}

impl Peer {
    pub fn connection(&self) -> Option<Connection> {
        let links = self.links.borrow();
        links.iter().rev().map(|(connection, _)| connection).find(|it| it.close_reason().is_none()).cloned()
    }

    pub fn end(&self) {
        self.is_over.send_replace(true);
        self.links.send_replace(Vec::new()).iter().for_each(|(connection, _)| close(connection));
    }
}

impl Station {
    pub(super) fn peer(&self, host_id: &str) -> Option<Arc<Peer>> {
        self.peers.lock().get(host_id).cloned()
    }

    pub fn is_linked(&self, host_id: &str) -> bool {
        self.peer(host_id).is_some_and(|peer| peer.connection().is_some())
    }

    pub fn is_distrusted_by(&self, host_id: &str) -> bool {
        self.peer(host_id).is_some_and(|peer| peer.has_refused.load(Ordering::Relaxed))
    }

    /// Notes that a host has refused this one.
    pub(super) fn note_distrust(&self, host_id: &str) {
        if self.peer(host_id).is_some_and(|peer| !peer.has_refused.swap(true, Ordering::Relaxed)) {
            self.daemon.distrusted_by(host_id);
        }
    }

    /// The path in use, or why there is none.
    pub fn status(&self, host_id: &str) -> Result<Option<String>, Option<String>> {
        let peer = self.peer(host_id).ok_or(None)?;
        let connection = peer.connection().ok_or_else(|| peer.problem.lock().clone())?;
        // iroh may still favour a path of an earlier connection, and then selects none of this one's.
        let paths = connection.paths();
        let in_use = paths.iter().find(|path| path.is_selected()).or_else(|| paths.iter().next());
        Ok(in_use.map(|path| shown(path.remote_addr())))
    }

    /// Closes the links of hosts that are no longer trusted, starts to look for new ones, and tells the daemon.
    pub fn settle(self: &Arc<Self>) -> Result<(), Error> {
        let settling = self.settling.lock();
        let hosts = self.trust.read(|database| Ok(database.hosts()?))?;
        let mut peers = self.peers.lock();
        let is_current =
            |peer: &Peer| hosts.iter().any(|host| host.id == peer.id && host.pairing == peer.pairing);
        peers.extract_if(|_, peer| !is_current(peer)).for_each(|(_, peer)| peer.end());
        for host in hosts {
            peers.entry(host.id.clone()).or_insert_with(|| {
                let peer = Arc::new(Peer {
                    id: host.id,
                    pairing: host.pairing,
                    links: watch::Sender::default(),
                    is_over: watch::Sender::new(false),
                    wanted: Notify::new(),
                    problem: Mutex::default(),
                    has_refused: AtomicBool::new(false),
                    greeting: Arc::default(),
                });
                self.spawn(self.clone().keep_linked(peer.clone()));
                peer
            });
        }
        drop((peers, settling));
        self.daemon.hosts_changed();
        Ok(())
    }

    /// Puts a connection to use, unless its host was revoked while the two greeted each other.
    pub(super) fn adopt(self: &Arc<Self>, connection: Connection, pairing: &str, run: String) {
        let peers = self.peers.lock();
        let found = peers.get(&connection.remote_id().to_string()).filter(|peer| peer.pairing == pairing);
        let Some(peer) = found.cloned() else { return close(&connection) };
        connection.set_max_concurrent_bi_streams(VarInt::from_u32(MAX_STREAMS));
        connection.set_receive_window(VarInt::from_u32(RECEIVE_WINDOW));
        peer.links.send_modify(|links| {
            let is_dead = |(old, old_run): &mut (Connection, String)| {
                *old_run != run || old.side() == connection.side()
            };
            links.extract_if(.., is_dead).for_each(|(old, _)| close(&old));
            links.push((connection.clone(), run));
        });
        drop(peers);
        *peer.problem.lock() = None;
        peer.has_refused.store(false, Ordering::Relaxed);
        log(format_args!("linked with {}", short_host(&peer.id)));
        self.daemon.linked(&peer.id);
        let station = self.clone();
        self.spawn(async move {
            let reason = tokio::select! {
                () = station.serve_streams(&connection, &peer.id) => "it was closed, or fell silent".to_owned(),
                path = station.forbidden_path(&connection) => format!("it moved to {path}, which the mode forbids"),
            };
            close(&connection);
            log(format_args!("a link with {} has ended: {reason}", short_host(&peer.id)));
            peer.links.send_modify(|links| links.retain(|(other, _)| other.stable_id() != connection.stable_id()));
        });
    }

    /// A connection can move to another address after it has been accepted.
    async fn forbidden_path(&self, connection: &Connection) -> String {
        let mut events = connection.path_events();
        loop {
            if let Some(path) = connection.paths().iter().find(|path| !self.plan.allows(path.remote_addr())) {
                return shown(path.remote_addr());
            }
            if events.next().await.is_none() {
                return std::future::pending().await;
            }
        }
    }
}

pub(super) fn close(connection: &Connection) {
    connection.close(VarInt::from_u32(0), b"");
}

fn shown(address: &TransportAddr) -> String {
    match address {
        TransportAddr::Ip(address) => address.to_string(),
        TransportAddr::Relay(url) => url.to_string(),
        other => other.to_string(),
    }
}
