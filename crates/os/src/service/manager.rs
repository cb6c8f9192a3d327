//! What each system's service manager has to provide.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::FileError;

/// Marks a definition as baton's own.
pub(super) const MARK: &str = "Written by `baton service install`";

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
    File(#[from] FileError),
}

/// What the service runs.
#[derive(Clone, Debug)]
pub struct Definition {
    pub program: String,
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// The program's stderr is appended to this file.
    pub log: PathBuf,
}

/// The user's folders, in one of which each manager looks for definitions.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    pub home: PathBuf,
    pub xdg_config: PathBuf,
    /// `APPDATA`, on Windows.
    pub app_data: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caveat {
    pub problem: &'static str,
    pub remedy: &'static str,
}

pub(super) trait Manager: Sync {
    fn name(&self) -> &'static str;
    fn path(&self, folders: &Folders) -> PathBuf;
    fn supervises(&self) -> bool {
        true
    }
    fn caveat(&self, runner: &Runner) -> Option<Caveat>;
    /// The text of the definition's file, with one setting to a line.
    fn render(&self, definition: &Definition) -> Result<String, Error>;
    /// Fails if the manager is not there. This and the rest do nothing unless a manager needs them to.
    fn probe(&self, _runner: &Runner) -> Result<(), Error> {
        Ok(())
    }
    fn is_active(&self, _runner: &Runner) -> bool {
        false
    }
    /// Makes the service start at login.
    fn enable(&self, _runner: &Runner) -> Result<(), Error> {
        Ok(())
    }
    fn disable(&self, _runner: &Runner) -> Result<(), Error> {
        Ok(())
    }
    /// Called after the definition was deleted.
    fn forget(&self, _runner: &Runner) -> Result<(), Error> {
        Ok(())
    }
    fn start(&self, _runner: &Runner, _path: &Path) -> Result<(), Error> {
        Ok(())
    }
    fn stop(&self, _runner: &Runner) -> Result<(), Error> {
        Ok(())
    }
}

/// Runs a manager's program in the environment that the caller chose.
pub(super) struct Runner(pub Box<dyn Fn(&str) -> Command + Send + Sync>);

impl Runner {
    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<(), Error> {
        self.output(program, arguments).map(drop)
    }

    pub fn output(&self, program: &str, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        tracing::debug!(program, "calling the service manager");
        let reason = match (self.0)(program).args(arguments).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) if output.stderr.trim_ascii().is_empty() => output.status.to_string(),
            Ok(output) => String::from_utf8_lossy(output.stderr.trim_ascii()).into_owned(),
            Err(error) if error.kind() == ErrorKind::NotFound => "it is not on PATH".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(Error::Command { command: format!("{program} {}", arguments.join(" ")), reason })
    }
}
