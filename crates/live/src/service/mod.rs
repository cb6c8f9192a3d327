//! The daemon as a service of the user's: a systemd user unit, or a launchd agent.

mod launchd;
mod systemd;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use baton_agents::install::Launch;
use baton_state::{Env, Error as StateError};

use crate::protocol::DaemonHealth;
use crate::{Client, Paths};

const START_LIMIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this machine has no {manager} for your user: {reason}")]
    NoManager { manager: &'static str, reason: String },
    #[error("`{command}` failed: {reason}")]
    Command { command: String, reason: String },
    #[error("{manager} cannot be given the path {path:?}")]
    BadPath { manager: &'static str, path: String },
    #[error("{} was not written by baton", path.display())]
    Foreign { path: PathBuf },
    #[error(transparent)]
    Daemon(#[from] crate::Error),
    #[error(transparent)]
    State(#[from] StateError),
}

/// In each definition.
const MARK: &str = "Written by `baton service install`";

trait Manager {
    fn name(&self) -> &'static str;
    fn path(&self, env: &Env) -> PathBuf;
    /// One setting to a line.
    fn definition(&self, launch: &Launch, log: &Path) -> Result<String, Error>;
    /// Fails if the manager is not there.
    fn probe(&self, env: &Env) -> Result<(), Error>;
    fn is_active(&self, env: &Env) -> bool;
    /// Makes it start at login.
    fn enable(&self, env: &Env) -> Result<(), Error>;
    fn disable(&self, env: &Env) -> Result<(), Error>;
    /// After the definition was deleted.
    fn forget(&self, env: &Env) -> Result<(), Error>;
    fn start(&self, env: &Env) -> Result<(), Error>;
    fn stop(&self, env: &Env) -> Result<(), Error>;
}

pub struct LoginService {
    env: Env,
    manager: &'static dyn Manager,
}

impl LoginService {
    /// With this system's manager.
    pub fn new(env: &Env) -> Self {
        let manager: &dyn Manager =
            if cfg!(target_os = "macos") { &launchd::Launchd } else { &systemd::Systemd };
        Self { env: env.clone(), manager }
    }

    pub fn manager(&self) -> &'static str {
        self.manager.name()
    }

    /// Of its definition.
    pub fn path(&self) -> PathBuf {
        self.manager.path(&self.env)
    }

    pub fn is_installed(&self) -> bool {
        self.installed().is_ok_and(|text| text.is_some())
    }

    pub fn is_active(&self) -> bool {
        self.is_installed() && self.manager.is_active(&self.env)
    }

    /// Whether the installed definition starts this baton with these directories.
    pub fn is_current(&self, launch: &Launch) -> bool {
        let (Ok(Some(text)), Ok(wanted)) = (self.installed(), self.definition(launch)) else { return false };
        wanted.lines().all(|line| text.lines().any(|own| own == line))
    }

    /// Fails where [`Self::install`] would, and changes nothing.
    pub fn check(&self, launch: &Launch) -> Result<(), Error> {
        self.installed()?;
        self.definition(launch)?;
        self.probe()
    }

    /// Starts it too. It is restarted only if its definition changed.
    pub fn install(&self, launch: &Launch) -> Result<DaemonHealth, Error> {
        self.check(launch)?;
        // The daemon runs agents' programs, and a manager's own PATH has few of them.
        let mut launch = launch.clone();
        launch.variables.extend(self.env.var("PATH").map(|path| ("PATH".to_owned(), path.to_owned())));
        let (path, definition) = (self.path(), self.definition(&launch)?);
        if self.installed()?.as_ref() != Some(&definition) {
            self.stop()?;
            baton_os::fs::replace(&path.canonicalize().unwrap_or(path), definition.as_bytes())
                .map_err(baton_state::Error::from)?;
        }
        self.manager.enable(&self.env)?;
        self.start(Path::new(&launch.program))
    }

    /// False if it was not installed. Messages and settings stay.
    pub fn uninstall(&self) -> Result<bool, Error> {
        if self.installed()?.is_none() {
            return Ok(false);
        }
        let has_manager = self.probe().is_ok();
        if has_manager {
            self.manager.stop(&self.env)?;
            self.manager.disable(&self.env)?;
        }
        // Disabling a linked unit removes the link.
        if self.path().exists() {
            std::fs::remove_file(self.path()).map_err(StateError::io("remove", self.path()))?;
        }
        if has_manager {
            self.manager.forget(&self.env)?;
        }
        Ok(true)
    }

    /// With no service installed, it starts `program` as the daemon that is started on demand.
    pub fn start(&self, program: &Path) -> Result<DaemonHealth, Error> {
        if !self.is_installed() {
            return Ok(Client::starting(&self.env, program).health()?);
        }
        self.probe()?;
        let (client, log) = (Client::if_running(&self.env), Paths::new(&self.env).log);
        if !self.manager.is_active(&self.env) {
            // Any other would answer below in the service's place.
            client.stop()?;
            // The manager would make the log public.
            baton_os::fs::open_private(&log).map_err(baton_state::Error::from)?;
            self.manager.start(&self.env)?;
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

    /// However it was started. False if it was not running.
    pub fn stop(&self) -> Result<bool, Error> {
        let was_active = self.is_active();
        if self.is_installed() && self.probe().is_ok() {
            self.manager.stop(&self.env)?;
        }
        Ok(Client::if_running(&self.env).stop()? || was_active)
    }

    fn probe(&self) -> Result<(), Error> {
        let missing = |error: Error| Error::NoManager { manager: self.manager(), reason: error.to_string() };
        self.manager.probe(&self.env).map_err(missing)
    }

    fn definition(&self, launch: &Launch) -> Result<String, Error> {
        self.manager.definition(launch, &Paths::new(&self.env).log)
    }

    fn installed(&self) -> Result<Option<String>, Error> {
        match std::fs::read_to_string(self.path()) {
            Ok(text) if text.contains(MARK) => Ok(Some(text)),
            Ok(_) => Err(Error::Foreign { path: self.path() }),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(StateError::io("read", self.path())(error).into()),
        }
    }
}

fn run(env: &Env, program: &str, arguments: &[&str]) -> Result<(), Error> {
    let reason = match env.command(program).args(arguments).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) if output.stderr.trim_ascii().is_empty() => output.status.to_string(),
        Ok(output) => String::from_utf8_lossy(output.stderr.trim_ascii()).into_owned(),
        Err(error) if error.kind() == ErrorKind::NotFound => "it is not on PATH".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::Command { command: format!("{program} {}", arguments.join(" ")), reason })
}

#[cfg(test)]
mod tests;
