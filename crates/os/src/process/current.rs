//! This process, its user and its machine.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Replaces this process with `command`. It returns only if that cannot be started.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// Lets this process outlive the terminal that it was started from.
pub fn leave_terminal() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// Allows `wanted` open files, or as many as the system permits. It never lowers the limit.
pub fn raise_open_file_limit(wanted: u64) -> io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(wanted, |most| most.min(wanted));
    Ok(setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|now| now.max(wanted)), ..limit })?)
}

/// The system's id for the user, as text.
pub(crate) fn user_id() -> String {
    rustix::process::getuid().as_raw().to_string()
}

/// The machine's name, without its domain. Empty if the system does not say.
pub fn host_name() -> String {
    let from_program = |_| Command::new("/bin/hostname").env_clear().output().map(|output| output.stdout);
    let bytes = std::fs::read("/proc/sys/kernel/hostname").or_else(from_program).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_end().split('.').next().unwrap_or_default().to_owned()
}
