//! Reaching the daemon.

use std::path::PathBuf;

use baton_live::Client;
use baton_os::FileError;

use crate::{App, AppError};

impl App {
    /// A client that starts the daemon when it is not running.
    pub fn daemon(&self) -> Result<Client, AppError> {
        Ok(Client::starting(&self.env, &own_program()?))
    }
}

pub(crate) fn own_program() -> Result<PathBuf, FileError> {
    std::env::current_exe().map_err(FileError::at("find", "baton's own program"))
}
