//! Child processes, other processes, and this one.

mod child;
mod lookup;
#[cfg(target_os = "linux")]
mod proc_files;
#[cfg(target_os = "linux")]
use proc_files as table;
#[cfg(not(target_os = "linux"))]
mod system_table;
#[cfg(not(target_os = "linux"))]
use system_table as table;

use std::io;
use std::path::{Path, PathBuf};

pub use child::{ChildOutcome, run, wait_or_kill};
pub use lookup::Process;
#[cfg(unix)]
pub(crate) use table::group_of;

pub use crate::system::foreground::{Foreground, exit_like, share_signals};
pub use crate::system::lock_table::LockTable;
pub(crate) use crate::system::process::user_id;
pub use crate::system::process::{
    Detached, command, exec, find_program, kill, leave_terminal, posix_shell, raise_open_file_limit,
    spawn_daemon, spawn_detached,
};

/// This process's program, or what an upgrade has put in its place since.
pub fn own_program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // That is how Linux marks a program that has been replaced.
    let replaced = path.to_str().and_then(|text| text.strip_suffix(" (deleted)")).filter(|_| !path.exists());
    Ok(dunce::simplified(replaced.map_or(&path, Path::new)).to_owned())
}

/// The machine's name, without its domain.
pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}
