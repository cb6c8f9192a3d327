//! The daemon's socket: where it is, and whom it lets in.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use baton_os::fs::create_private_dir;
use baton_state::Env;

use super::hub::Hub;
use super::{connection, report};
use crate::Error;

/// macOS allows 104 bytes.
const LONGEST_SOCKET_PATH: usize = 100;
/// Each takes up to two descriptors, of the 1,024 that a process usually has.
const MAX_CONNECTIONS: usize = 400;

pub(super) fn path(env: &Env) -> Result<PathBuf, Error> {
    let beside_state = env.state_dir().join("daemon.sock");
    if beside_state.as_os_str().len() <= LONGEST_SOCKET_PATH {
        create_private_dir(&env.state_dir())?;
        return Ok(beside_state);
    }
    let is_short = |dir: &PathBuf| dir.is_dir() && dir.as_os_str().len() + 30 <= LONGEST_SOCKET_PATH;
    let parent = env.path_var("XDG_RUNTIME_DIR").filter(is_short).unwrap_or_else(|| "/tmp".into());
    Ok(env.clone().with_var("TMPDIR", parent).temporary_folder("baton-")?.keep().join("daemon.sock"))
}

/// Only the holder of the lock gets here, so a socket that exists is a dead daemon's.
pub(super) fn bind(socket: &Path, address: &Path) -> Result<UnixListener, baton_state::Error> {
    let failed = || baton_state::Error::io("listen on", socket);
    if socket.symlink_metadata().is_ok() {
        fs::remove_file(socket).map_err(failed())?;
    }
    let listener = UnixListener::bind(socket).map_err(failed())?;
    fs::set_permissions(socket, Permissions::from_mode(0o600)).map_err(failed())?;
    let mut staged = baton_os::fs::stage(address)?;
    staged.write_all(socket.as_os_str().as_bytes()).map_err(failed())?;
    staged.commit(baton_os::fs::Durability::None, baton_os::fs::Existing::Replace)?;
    Ok(listener)
}

pub(super) fn accept(hub: &Arc<Hub>, listener: &UnixListener) {
    // Each connection holds a clone for as long as it is served.
    let seats = Arc::new(());
    for socket in listener.incoming() {
        let served = socket.and_then(|socket| {
            // The client of a connection that is closed unanswered tries again.
            if Arc::strong_count(&seats) > MAX_CONNECTIONS || connection::greet(&socket).is_err() {
                return Ok(());
            }
            let (hub, seat) = (hub.clone(), seats.clone());
            // A client that has gone away is nothing to report.
            thread::Builder::new().spawn(move || drop((connection::serve(&hub, socket), seat))).map(drop)
        });
        if report("accept a connection", served).is_none() {
            thread::sleep(Duration::from_secs(1));
        }
    }
}
