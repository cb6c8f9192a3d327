//! Reaching the daemon.

use std::path::PathBuf;

use baton_app::AppError;
use baton_os::FileError;

pub fn own_program() -> Result<PathBuf, AppError> {
    Ok(std::env::current_exe().map_err(FileError::at("find", "baton's own program"))?)
}
