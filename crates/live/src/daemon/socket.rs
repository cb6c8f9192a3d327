//! The daemon's socket: where it is, and whom it lets in.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use baton_os::fs::{Durability, Existing, create_private_dir, path_to_bytes, write_atomic};
use baton_os::ipc::{Listener, MAX_PATH_BYTES};
use baton_os::{FileError, platform};
use baton_state::Env;

use super::{Daemon, connection, log_failure};
use crate::Error;

/// Each connection takes up to two descriptors, of the 1,024 that a process usually has.
const MAX_CONNECTIONS: usize = 400;

pub(super) fn path(env: &Env) -> Result<PathBuf, Error> {
    let beside_state = env.state_dir().join("daemon.sock");
    if beside_state.as_os_str().len() <= MAX_PATH_BYTES {
        create_private_dir(&env.state_dir())?;
        return Ok(beside_state);
    }
    let is_short = |dir: &PathBuf| dir.is_dir() && dir.as_os_str().len() + 30 <= MAX_PATH_BYTES;
    let parent =
        env.path_var("XDG_RUNTIME_DIR").filter(is_short).unwrap_or_else(|| platform::TEMP_DIR.into());
    Ok(env
        .clone()
        .with_var(platform::TEMP_VARIABLE, parent)
        .temporary_folder("baton-")?
        .keep()
        .join("daemon.sock"))
}

/// Only the holder of the lock gets here, so a socket that exists is a dead daemon's.
pub(super) fn bind(socket: &Path, address: &Path) -> Result<Listener, FileError> {
    let listener = Listener::bind(socket).map_err(FileError::at("listen on", socket))?;
    write_atomic(address, Durability::None, Existing::Replace, |file| {
        file.write_all(&path_to_bytes(socket))
    })?;
    Ok(listener)
}

pub(super) fn accept(daemon: &Arc<Daemon>, listener: &Listener) {
    // Each connection holds a clone for as long as it is served.
    let slots = Arc::new(());
    for socket in listener.incoming() {
        let served = socket.and_then(|socket| {
            // The client of a connection that is closed unanswered tries again.
            if Arc::strong_count(&slots) > MAX_CONNECTIONS || connection::greet(daemon, &socket).is_err() {
                return Ok(());
            }
            let (daemon, slot) = (daemon.clone(), slots.clone());
            // A client that has gone away is nothing to report.
            thread::Builder::new().spawn(move || drop((connection::serve(&daemon, socket), slot))).map(drop)
        });
        if log_failure("accept a connection", served).is_none() {
            thread::sleep(Duration::from_secs(1));
        }
    }
}
