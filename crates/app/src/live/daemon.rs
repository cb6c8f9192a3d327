//! Reaching the daemon.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_live::Client;
use baton_live::protocol::{Announcement, HookReport};
use baton_os::FileError;
use baton_os::process::Process;
use baton_session::SessionKey;

use crate::{App, AppError};

impl App {
    /// A client that starts the daemon when it is not running.
    pub fn daemon(&self) -> Result<Client, AppError> {
        Ok(Client::starting(&self.env, &own_program()?))
    }
}

pub(crate) fn own_program() -> Result<PathBuf, FileError> {
    baton_os::process::own_program().map_err(FileError::at("find", "baton's own program"))
}

/// Tells the daemon that the agent which started this process has the session `id` open.
pub(crate) fn announcement(agent: Agent, id: &str, cwd: Option<String>) -> Announcement {
    Announcement {
        key: SessionKey { agent: agent.name().to_owned(), id: id.to_owned() },
        cwd,
        process: Process::first_non_shell(&Process::ancestors()),
        is_exclusive: agent.is_exclusive(),
        prompt: None,
        report: HookReport::default(),
    }
}
