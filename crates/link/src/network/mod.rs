//! The daemon's transport. In local mode it has no runtime, no thread and no socket.

mod commands;

use std::net::IpAddr;
use std::sync::{Arc, Once, OnceLock, Weak};
use std::time::{Duration, Instant};

use baton_live::protocol::{DaemonCode, DaemonRefusal};
use baton_live::{LinkObserver, Service, Splice, Transport};
use baton_state::{Env, Settings, describe};
use iroh::Watcher;
use netwatch::netmon::Monitor;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::endpoint::Endpoint;
use crate::listen_plan::{self, Bind, ListenPlan};
use crate::trust::Trust;
use crate::{Error, NetworkMode, host, tailscale};

/// How often the settings and the machine's addresses are looked at, once the network has been on.
const REVIEW: Duration = Duration::from_secs(2);
/// How long Tailscale's answer is reused, unless a person runs a command.
const TAILSCALE_FRESH: Duration = Duration::from_secs(10);

pub struct Network {
    env: Env,
    services: Vec<Arc<dyn Service>>,
    daemon: OnceLock<Arc<dyn LinkObserver>>,
    this: OnceLock<Weak<Self>>,
    /// Asked for once: on macOS that takes a process, and the answer changes with the network.
    system_name: OnceLock<String>,
    starts_on: bool,
    watching: Once,
    first_review: Once,
    /// Held for the whole of a review.
    resources: Mutex<Resources>,
    /// The error says why there is none.
    endpoint: Mutex<Result<Arc<Endpoint>, String>>,
}

#[derive(Default)]
struct Resources {
    /// It is never dropped, which would wait for every task.
    runtime: Option<&'static Runtime>,
    monitor: Option<Monitor>,
    tailnet: Option<(Instant, Result<Vec<IpAddr>, String>)>,
    is_stopped: bool,
}

impl Network {
    /// Linked hosts can ask for `services`, besides the daemon's own.
    pub fn new(env: &Env, settings: &Settings, services: Vec<Arc<dyn Service>>) -> Self {
        Self {
            env: env.clone(),
            services,
            daemon: OnceLock::new(),
            this: OnceLock::new(),
            system_name: OnceLock::new(),
            starts_on: NetworkMode::of(settings) != NetworkMode::Local,
            watching: Once::new(),
            first_review: Once::new(),
            resources: Mutex::default(),
            endpoint: Mutex::new(Err(off(env))),
        }
    }

    fn endpoint(&self) -> Result<Arc<Endpoint>, DaemonRefusal> {
        self.endpoint.lock().clone().map_err(|problem| DaemonCode::GatewayUnavailable.refuse(problem))
    }

    /// The label that this host offers to others.
    fn own_name(&self, settings: &Settings) -> String {
        host::label(
            settings
                .host_name()
                .unwrap_or_else(|| self.system_name.get_or_init(baton_os::process::host_name)),
        )
    }

    fn watch(&self) {
        let Some(network) = self.this.get().and_then(Weak::upgrade) else { return };
        let work = move || {
            loop {
                network.follow_settings(false);
                std::thread::sleep(REVIEW);
            }
        };
        self.watching.call_once(|| {
            if let Err(error) = std::thread::Builder::new().name("link".to_owned()).spawn(work) {
                tracing::warn!("cannot watch the network: {error}");
            }
        });
    }

    /// Reads the settings again, and makes the endpoint agree with them.
    fn follow_settings(&self, is_asked: bool) {
        let mut resources = self.resources.lock();
        if resources.is_stopped {
            return;
        }
        if is_asked {
            resources.tailnet = None;
        }
        let current = self.endpoint.lock().clone();
        let plan = self.plan(&mut resources);
        let plan = match (current, plan) {
            (Ok(endpoint), Ok(plan)) if endpoint.plan == plan => return,
            (Ok(endpoint), plan) => {
                *self.endpoint.lock() = Err("the network is being started again".to_owned());
                endpoint.close(false);
                plan
            }
            (Err(_), plan) => plan,
        };
        let next = plan.and_then(|plan| self.open_endpoint(&mut resources, plan));
        let mut endpoint = self.endpoint.lock();
        match &next {
            Ok(next) => {
                tracing::info!("listening in {} mode on {:?}", next.plan.mode.name(), next.addresses())
            }
            Err(problem) if endpoint.as_ref().err() != Some(problem) => {
                tracing::info!("not listening: {problem}")
            }
            Err(_) => {}
        }
        *endpoint = next;
        // It makes links only once the daemon can find it.
        let started = endpoint.as_ref().ok().cloned();
        drop(endpoint);
        started.iter().for_each(Endpoint::begin);
    }

    fn plan(&self, resources: &mut Resources) -> Result<ListenPlan, String> {
        let settings = Settings::resolve(&self.env, &[]).map_err(|error| describe(&error))?;
        let is_pinned = settings.network_listen().is_some_and(|listen| !listen.ip().is_unspecified());
        let mode = NetworkMode::of(&settings);
        if mode == NetworkMode::Local {
            return Err(off(&self.env));
        }
        self.watch();
        let own = match mode {
            NetworkMode::Lan if !is_pinned => resources.lan_binds()?,
            NetworkMode::Tailscale => resources.tailnet_binds(&self.env)?,
            NetworkMode::Local | NetworkMode::Lan | NetworkMode::Relay => Vec::new(),
        };
        ListenPlan::new(&settings, self.own_name(&settings), own)
    }

    fn open_endpoint(&self, resources: &mut Resources, plan: ListenPlan) -> Result<Arc<Endpoint>, String> {
        let daemon = self.daemon.get().ok_or("the daemon is still starting")?.clone();
        let trust = Trust::new(&self.env).map_err(|error| describe(&error))?;
        resources.runtime()?.block_on(Endpoint::open(plan, trust, daemon, self.services.clone()))
    }

    /// After trust has changed: links first, so that nothing more arrives, and then what is queued.
    fn sync_hosts(&self) -> Result<(), Error> {
        match self.endpoint() {
            Ok(endpoint) => endpoint.sync_hosts(),
            Err(_) => {
                self.daemon.get().iter().for_each(|daemon| daemon.hosts_changed());
                Ok(())
            }
        }
    }
}

impl Resources {
    fn lan_binds(&mut self) -> Result<Vec<Bind>, String> {
        if self.monitor.is_none() {
            let monitor = self.runtime()?.block_on(Monitor::new());
            self.monitor =
                Some(monitor.map_err(|error| format!("cannot list the network's interfaces: {error}"))?);
        }
        Ok(self
            .monitor
            .iter()
            .flat_map(|monitor| listen_plan::on_lan(&monitor.interface_state().get()))
            .collect())
    }

    fn tailnet_binds(&mut self, env: &Env) -> Result<Vec<Bind>, String> {
        let answer = match self.tailnet.take().filter(|(at, _)| at.elapsed() < TAILSCALE_FRESH) {
            Some(fresh) => fresh,
            None => {
                let addresses = self.runtime()?.block_on(tailscale::addresses(env));
                (Instant::now(), addresses)
            }
        };
        self.tailnet.insert(answer).1.clone().map(listen_plan::on_tailnet)
    }

    fn runtime(&mut self) -> Result<&'static Runtime, String> {
        if let Some(runtime) = self.runtime {
            return Ok(runtime);
        }
        // One thread does the least waking, and whatever may block is done on others.
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime =
            builder.worker_threads(1).max_blocking_threads(16).thread_name("link").enable_all().build();
        let runtime = runtime.map_err(|error| format!("cannot start the network: {error}"))?;
        Ok(self.runtime.insert(Box::leak(Box::new(runtime))))
    }
}

impl Transport for Network {
    fn start(self: Arc<Self>, daemon: Arc<dyn LinkObserver>) {
        self.daemon.get_or_init(|| daemon);
        self.this.get_or_init(|| Arc::downgrade(&self));
        if self.starts_on {
            self.watch();
        }
    }

    fn is_distrusted_by(&self, host_id: &str) -> bool {
        self.endpoint().is_ok_and(|endpoint| endpoint.is_distrusted_by(host_id))
    }

    fn await_first_attempts(&self) {
        if self.starts_on {
            self.first_review.call_once(|| self.follow_settings(false));
        }
        self.endpoint().iter().for_each(|endpoint| endpoint.await_first_attempts());
    }

    fn is_linked(&self, host_id: &str) -> bool {
        self.endpoint().is_ok_and(|endpoint| endpoint.is_linked(host_id))
    }

    fn open(&self, host_id: &str, service: &str) -> Result<Splice, DaemonRefusal> {
        if self.endpoint().is_err() {
            self.follow_settings(true);
        }
        self.endpoint()?.open_stream(host_id, service)
    }

    fn control(&self, command: Value) -> Result<Value, DaemonRefusal> {
        let command = serde_json::from_value(command)
            .map_err(|_| DaemonCode::Unsupported.refuse("the running daemon does not know this command"))?;
        self.follow_settings(true);
        self.wake_services();
        Ok(self.run_command(command)?)
    }

    fn wake_services(&self) {
        self.services.iter().for_each(|service| service.wake());
    }

    fn stop(&self) {
        self.resources.lock().is_stopped = true;
        let endpoint =
            std::mem::replace(&mut *self.endpoint.lock(), Err("the daemon is stopping".to_owned()));
        endpoint.iter().for_each(|endpoint| endpoint.close(true));
    }
}

fn off(env: &Env) -> String {
    format!("the network is off: network.mode is local in {}", env.config_file().display())
}
