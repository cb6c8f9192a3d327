//! The daemon as a service of the user's: a systemd user unit, a launchd agent, or a script in the Startup folder.

mod launchd;
mod manager;
mod startup_folder;
mod systemd;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use manager::{Caveat, Definition, Error, Folders};
use manager::{MARK, Manager, Runner};

use crate::fs::RealPath;
use crate::{FileError, fs, platform};

pub struct Service {
    manager: &'static dyn Manager,
    path: PathBuf,
    runner: Runner,
}

impl Service {
    /// Uses this system's manager. `command` prepares a program to run in the caller's environment.
    pub fn new(folders: &Folders, command: impl Fn(&str) -> Command + Send + Sync + 'static) -> Self {
        let manager: &dyn Manager = platform::pick::<&dyn Manager>(
            &systemd::Systemd,
            &launchd::Launchd,
            &startup_folder::StartupFolder,
        );
        Self { manager, path: fs::native(&manager.path(folders)).into(), runner: Runner(Box::new(command)) }
    }

    /// False if the manager only runs the program at login, and neither watches, starts nor stops it otherwise.
    pub fn is_supervised(&self) -> bool {
        self.manager.supervises()
    }

    /// What keeps a service on this system from serving other hosts, until the user changes it.
    pub fn caveat(&self) -> Option<Caveat> {
        self.manager.caveat(&self.runner)
    }

    /// The name of the manager.
    pub fn manager(&self) -> &'static str {
        self.manager.name()
    }

    /// Where the definition is installed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_installed(&self) -> bool {
        self.installed().is_ok_and(|text| text.is_some())
    }

    pub fn is_active(&self) -> bool {
        self.is_installed() && self.manager.is_active(&self.runner)
    }

    /// Whether the installed definition has every setting of this one. It may have more variables.
    pub fn includes(&self, definition: &Definition) -> bool {
        let (Ok(Some(text)), Ok(wanted)) = (self.installed(), self.manager.render(definition)) else {
            return false;
        };
        wanted.lines().all(|line| text.lines().any(|own| own == line))
    }

    /// Whether the installed definition is exactly this one.
    pub fn matches(&self, definition: &Definition) -> Result<bool, Error> {
        let wanted = self.manager.render(definition)?;
        Ok(self.installed()? == Some(wanted))
    }

    /// Fails if `definition` could not be installed, and changes nothing.
    pub fn check(&self, definition: &Definition) -> Result<(), Error> {
        self.matches(definition)?;
        self.probe()
    }

    /// Fails if the manager is not there.
    pub fn probe(&self) -> Result<(), Error> {
        let missing = |error: Error| Error::NoManager { manager: self.manager(), reason: error.to_string() };
        self.manager.probe(&self.runner).map_err(missing)
    }

    /// Writes the definition if it has changed, and makes the service start at login.
    pub fn install(&self, definition: &Definition) -> Result<(), Error> {
        if !self.matches(definition)? {
            let target = self.path.real_path().unwrap_or_else(|_| self.path.clone());
            fs::replace(&target, self.manager.render(definition)?.as_bytes())?;
        }
        self.manager.enable(&self.runner)
    }

    /// Stops the service and removes its definition. False if it was not installed.
    pub fn uninstall(&self) -> Result<bool, Error> {
        if self.installed()?.is_none() {
            return Ok(false);
        }
        let has_manager = self.probe().is_ok();
        if has_manager {
            self.stop()?;
            self.manager.disable(&self.runner)?;
        }
        // Disabling a linked unit removes the link.
        if self.path.exists() {
            std::fs::remove_file(&self.path).map_err(FileError::at("remove", &self.path))?;
        }
        if has_manager {
            self.manager.forget(&self.runner)?;
        }
        Ok(true)
    }

    pub fn start(&self) -> Result<(), Error> {
        self.manager.start(&self.runner, &self.path)
    }

    pub fn stop(&self) -> Result<(), Error> {
        self.manager.stop(&self.runner)
    }

    fn installed(&self) -> Result<Option<String>, Error> {
        match std::fs::read_to_string(&self.path) {
            Ok(text) if text.contains(MARK) => Ok(Some(text)),
            Ok(_) => Err(Error::Foreign { path: self.path.clone() }),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(FileError::at("read", &self.path)(error).into()),
        }
    }
}

#[cfg(test)]
mod tests;
