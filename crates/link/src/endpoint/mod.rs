//! One endpoint and its links. A change of mode or of address makes a new endpoint.
//!
//! Functions that are not `async` may block, and are never called on the runtime's own thread.

mod accepting;
mod bind;
mod dialling;
mod handshake_limiter;
mod joining;
mod links;
mod mdns;
mod rosters;
mod same_key;
mod socks;
mod streams;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_live::protocol::{DaemonCode, short_host};
use baton_live::{LinkObserver, Service};
use baton_state::describe;
use iroh::Watcher;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::Error;
use crate::host::random;
use crate::listen_plan::ListenPlan;
use crate::trust::Trust;
use crate::wire::{Hello, MAX_ADDRESSES};
use handshake_limiter::HandshakeLimiter;
use links::HostLink;

/// The longest that a handshake, a greeting or the opening of a stream may take.
const TIMEOUT: Duration = Duration::from_secs(10);
/// A relay that has not answered by then is reported.
const RELAY_GRACE: Duration = Duration::from_secs(4);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Endpoint {
    pub plan: ListenPlan,
    quic: iroh::Endpoint,
    runtime: Handle,
    run: String,
    opened_at: Instant,
    trust: Trust,
    daemon: Arc<dyn LinkObserver>,
    services: Vec<Arc<dyn Service>>,
    /// Each trusted host.
    host_links: Mutex<HashMap<String, Arc<HostLink>>>,
    /// Held from reading the trusted hosts until `host_links` agrees with them.
    sync_lock: Mutex<()>,
    /// Where mDNS says that hosts are.
    discovered: Mutex<HashMap<String, Vec<SocketAddr>>>,
    team_changed: Notify,
    limiter: HandshakeLimiter,
}

impl Endpoint {
    /// The error is for the user.
    pub async fn open(
        plan: ListenPlan,
        trust: Trust,
        daemon: Arc<dyn LinkObserver>,
        services: Vec<Arc<dyn Service>>,
    ) -> Result<Arc<Self>, String> {
        Ok(Arc::new(Self {
            quic: bind::bind(&plan, &trust).await?,
            plan,
            runtime: Handle::current(),
            run: hex::encode(random::<8>()),
            opened_at: Instant::now(),
            trust,
            daemon,
            services,
            host_links: Mutex::default(),
            sync_lock: Mutex::default(),
            discovered: Mutex::default(),
            team_changed: Notify::new(),
            limiter: HandshakeLimiter::default(),
        }))
    }

    /// Starts to dial and to accept.
    pub fn begin(self: &Arc<Self>) {
        if let Err(error) = self.sync_hosts() {
            tracing::warn!("cannot read the linked hosts: {}", describe(&error));
        }
        self.spawn(self.clone().accept_all());
        self.spawn(self.clone().pass_on_rosters());
        if self.plan.uses_mdns {
            self.spawn(self.clone().discover());
        }
    }

    /// With `is_last`, the process is about to end. Otherwise this waits until the port can be bound again.
    pub fn close(&self, is_last: bool) {
        let host_links = std::mem::take(&mut *self.host_links.lock());
        host_links.values().for_each(|link| link.end(if is_last { "stopped" } else { "network_changed" }));
        // In a task, because an endpoint whose closing is cut short keeps its sockets for good.
        let quic = self.quic.clone();
        let closing = self.runtime.spawn(async move { quic.close().await });
        // A host that does not confirm it finds out when the link falls silent.
        let wait = if is_last { CLOSE_TIMEOUT } else { TIMEOUT };
        drop(self.runtime.block_on(async { tokio::time::timeout(wait, closing).await }));
    }

    /// Where other hosts can find this one. Loopback would lead another machine to itself.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let bound = self.quic.bound_sockets();
        let mut all = if bound.iter().any(|address| address.ip().is_unspecified()) {
            self.quic.addr().ip_addrs().copied().collect()
        } else {
            bound
        };
        if all.iter().any(|address| !address.ip().is_loopback()) {
            all.retain(|address| !address.ip().is_loopback());
        }
        all.sort();
        all.truncate(MAX_ADDRESSES);
        all
    }

    pub fn relay_problem(&self) -> Option<String> {
        self.relay_problem_after(RELAY_GRACE.saturating_sub(self.opened_at.elapsed()))
    }

    pub fn await_relay(&self) -> Result<(), Error> {
        let problem = self.relay_problem_after(TIMEOUT);
        problem.map_or(Ok(()), |problem| Err(Error::refused(DaemonCode::GatewayUnavailable, problem)))
    }

    fn relay_problem_after(&self, wait: Duration) -> Option<String> {
        let url = self.plan.relay.as_ref()?;
        // Whether it came is looked at next.
        drop(self.runtime.block_on(async { tokio::time::timeout(wait, self.quic.online()).await }));
        let is_online = self.quic.home_relay_status().get().iter().any(|relay| relay.is_connected());
        (!is_online).then(|| format!("cannot reach the relay {url}"))
    }

    /// The task ends with the endpoint.
    fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        self.runtime.spawn(self.quic.closed().run_until(work))
    }

    /// For the database, which may wait for the disk or for another process.
    async fn run_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let endpoint = self.clone();
        let done = self.runtime.spawn_blocking(move || work(&endpoint)).await;
        done.map_err(|error| Error::refused(DaemonCode::Internal, error.to_string()))?
    }

    /// `theirs` is the roster that the host has sent, if it spoke first.
    fn hello_for(&self, host_id: &str, theirs: Option<&str>) -> Result<Hello, Error> {
        Ok(Hello {
            name: self.plan.name.clone(),
            run: self.run.clone(),
            addresses: self.addresses(),
            roster: self.trust.roster_for(host_id, theirs)?,
            enrolment: None,
        })
    }

    /// Takes in what a host has said. Returns its pairing, if it is trusted.
    fn record_hello(self: &Arc<Self>, host_id: &str, hello: &Hello) -> Result<Option<String>, Error> {
        let outcome = self.trust.record_hello(host_id, hello)?;
        let pairing = outcome.host.map(|host| host.pairing);
        if outcome.has_team_changed {
            tracing::info!("the team's roster has changed, as {} tells", short_host(host_id));
            self.team_changed.notify_one();
        }
        if outcome.has_team_changed || self.link(host_id).map(|link| link.pairing.clone()) != pairing {
            self.sync_hosts()?;
        }
        Ok(pairing)
    }

    /// Only addresses that the mode allows are kept.
    fn without_forbidden_addresses(&self, hello: Hello) -> Hello {
        Hello { addresses: self.plan.allowed(&hello.addresses), ..hello }
    }
}
