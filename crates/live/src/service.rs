//! The daemon as a service of the user's, which starts at login.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use baton_agents::install::Launch;
use baton_os::service::{self, Caveat, Definition, Folders, Service};
use baton_state::{Env, PROXY_VARIABLES};

use crate::protocol::DaemonHealth;
use crate::{Client, Paths};

const START_LIMIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Manager(#[from] service::Error),
    #[error(transparent)]
    Daemon(#[from] crate::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
}

pub struct LoginService {
    env: Env,
    service: Service,
}

impl LoginService {
    pub fn new(env: &Env) -> Self {
        let own_env = env.clone();
        let folders =
            Folders { home: env.home().into(), xdg_config: env.xdg_config(), app_data: env.app_data() };
        let service = Service::new(&folders, move |program| own_env.command(program));
        Self { env: env.clone(), service }
    }

    /// The name of this system's service manager.
    pub fn manager(&self) -> &'static str {
        self.service.manager()
    }

    /// Where the service's definition is installed.
    pub fn path(&self) -> PathBuf {
        self.service.path().to_owned()
    }

    pub fn is_installed(&self) -> bool {
        self.service.is_installed()
    }

    pub fn is_active(&self) -> bool {
        match self.service.is_supervised() {
            true => self.service.is_active(),
            false => self.is_installed() && Client::if_running(&self.env).health().is_ok(),
        }
    }

    /// What keeps the service from serving other hosts, until the user changes it.
    pub fn caveat(&self) -> Option<Caveat> {
        self.service.caveat()
    }

    /// Whether the installed definition starts this baton with these directories.
    pub fn is_current(&self, launch: &Launch) -> bool {
        self.service.includes(&self.definition(launch))
    }

    /// Fails where [`Self::install`] would, and changes nothing.
    pub fn check(&self, launch: &Launch) -> Result<(), Error> {
        Ok(self.service.check(&self.definition(launch))?)
    }

    /// Installs the service and starts it. A running daemon is restarted only if the definition changed.
    pub fn install(&self, launch: &Launch) -> Result<DaemonHealth, Error> {
        let mut definition = self.definition(launch);
        self.service.check(&definition)?;
        // The daemon runs agents' programs and dials a relay, and a manager has few of the user's variables.
        let names = ["PATH"].iter().chain(PROXY_VARIABLES).filter(|_| self.service.is_supervised());
        definition
            .variables
            .extend(names.filter_map(|name| Some(((*name).to_owned(), self.env.var(name)?.to_owned()))));
        if !self.service.matches(&definition)? {
            self.stop()?;
        }
        self.service.install(&definition)?;
        self.start(Path::new(&launch.program))
    }

    /// Returns false if the service was not installed. Messages and settings stay.
    pub fn uninstall(&self) -> Result<bool, Error> {
        if self.is_installed() && !self.service.is_supervised() {
            self.stop()?;
        }
        Ok(self.service.uninstall()?)
    }

    /// Unless a manager runs the service, it starts `program` as the daemon that is started on demand.
    pub fn start(&self, program: &Path) -> Result<DaemonHealth, Error> {
        if !self.is_installed() || !self.service.is_supervised() {
            return Ok(Client::starting(&self.env, program).health()?);
        }
        self.service.probe()?;
        let (client, log) = (Client::if_running(&self.env), Paths::new(&self.env).log);
        if !self.service.is_active() {
            // Another daemon would answer below in place of the service.
            client.stop()?;
            // The manager would make the log public.
            baton_os::fs::open_private(&log).map_err(baton_state::Error::from)?;
            self.service.start()?;
        }
        let began = Instant::now();
        loop {
            match client.health() {
                Err(crate::Error::NotRunning) if began.elapsed() < START_LIMIT => std::thread::sleep(POLL),
                Err(crate::Error::NotRunning) => return Err(crate::Error::DidNotStart { log }.into()),
                answer => return Ok(answer?),
            }
        }
    }

    /// Stops the daemon, however it was started. Returns false if it was not running.
    pub fn stop(&self) -> Result<bool, Error> {
        let was_active = self.is_active();
        if self.is_installed() && self.service.probe().is_ok() {
            self.service.stop()?;
        }
        Ok(Client::if_running(&self.env).stop()? || was_active)
    }

    fn definition(&self, launch: &Launch) -> Definition {
        Definition {
            program: launch.program.clone(),
            arguments: vec![
                "service".to_owned(),
                if self.service.is_supervised() { "run" } else { "start" }.to_owned(),
            ],
            variables: launch.variables.clone(),
            log: Paths::new(&self.env).log,
        }
    }
}
