//! Starting and stopping the daemon, and installing it as a login service.

use std::path::Path;
use std::sync::Arc;

use baton_link::Network;
use baton_live::Client;
use baton_live::protocol::DaemonHealth;
use baton_live::service::LoginService;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode, Prompter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceAction {
    Install,
    Start,
    Stop,
    Restart,
    Status,
    Uninstall,
}

/// The result of the `baton service` commands.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ServiceStatus {
    /// Whether the daemon is running, however it was started.
    pub running: bool,
    /// Null if the daemon is not running.
    pub daemon: Option<DaemonHealth>,
    pub service: LoginServiceStatus,
    /// Whether `stop` found no daemon to stop, or `uninstall` no service to remove.
    #[serde(skip)]
    pub had_nothing_to_do: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoginServiceStatus {
    /// Whether the daemon is set to start at each login.
    pub installed: bool,
    /// Whether the service manager is running the daemon now.
    pub active: bool,
    /// The system's service manager.
    pub manager: &'static str,
    /// The file that defines the service, which exists only if it is installed.
    pub path: String,
}

impl App {
    pub fn control_service(&self, action: ServiceAction) -> Result<ServiceStatus, AppError> {
        let service = LoginService::new(&self.env);
        let start = || Ok::<_, AppError>(service.start(Path::new(&self.launch()?.program))?);
        let mut had_nothing_to_do = false;
        let daemon = match action {
            ServiceAction::Install => Some(service.install(&self.launch()?)?),
            ServiceAction::Start => Some(start()?),
            ServiceAction::Stop => {
                had_nothing_to_do = !service.stop()?;
                None
            }
            ServiceAction::Restart => {
                service.stop()?;
                Some(start()?)
            }
            ServiceAction::Status => self.daemon_health()?,
            ServiceAction::Uninstall => {
                had_nothing_to_do = !service.uninstall()?;
                self.daemon_health()?
            }
        };
        let service = LoginServiceStatus {
            installed: service.is_installed(),
            active: service.is_active(),
            manager: service.manager(),
            path: service.path().to_string_lossy().into_owned(),
        };
        Ok(ServiceStatus { running: daemon.is_some(), daemon, service, had_nothing_to_do })
    }

    /// Makes this process the daemon, until it is stopped. `on_demand` means that a client started it.
    pub fn run_daemon(&self, on_demand: bool, prompter: &dyn Prompter) -> Result<(), AppError> {
        let Self { env, settings, .. } = self;
        // The daemon must outlive the terminal of whoever happened to need it first.
        if on_demand && let Err(error) = baton_os::process::leave_terminal() {
            prompter.warn(format!("cannot detach from the terminal: {error}").into());
        }
        let network = Arc::new(Network::new(env, settings, baton_remote::services(env, settings)));
        // Clients that need a daemon at the same moment each start one, and any of those will do.
        if baton_live::serve(env, settings, network, on_demand)? || on_demand {
            return Ok(());
        }
        Err(AppError::new(ErrorCode::Failed, "another daemon is already running")
            .hint("`baton service status` shows it, and `baton service stop` ends it"))
    }

    fn daemon_health(&self) -> Result<Option<DaemonHealth>, baton_live::Error> {
        match Client::if_running(&self.env).health() {
            Err(baton_live::Error::NotRunning) => Ok(None),
            answer => answer.map(Some),
        }
    }
}
