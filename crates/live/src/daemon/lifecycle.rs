//! Starting the daemon, its periodic upkeep, and stopping it.

use std::fs::{self, File};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use baton_os::fs::{is_same_file, open_private, truncate};
use baton_os::lock::{self, Mode, Wait};
use baton_os::{FileError, ipc, process};
use baton_state::{Env, Settings};

use super::{Daemon, delivery, log_failure, remote_hosts, socket, tails};
use crate::{Client, Error, Paths, Transport};

const CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// Each stream to or from another host takes two descriptors.
const OPEN_FILES: u64 = 10_000;
/// How long a daemon that holds the lock has to answer, or to end.
const TAKEOVER_TIMEOUT: Duration = Duration::from_secs(20);
const TAKEOVER_POLL: Duration = Duration::from_millis(10);
const PRUNE_INTERVAL: Duration = Duration::from_secs(3_600);
const MAX_LOG_BYTES: u64 = 1 << 20;

/// Serves until it is told to stop, or its folder is removed. Returns false if another daemon runs.
/// A daemon that was started on demand is stopped and replaced by one that was not.
pub fn serve(
    env: &Env,
    settings: &Settings,
    transport: Arc<dyn Transport>,
    is_on_demand: bool,
) -> Result<bool, Error> {
    let paths = Paths::new(env);
    let Some(lock) = take_lock(env, &paths.lock, is_on_demand)? else { return Ok(false) };
    let (stop, stopped) = mpsc::channel();
    let socket = socket::path(env)?;
    let daemon = Arc::new(Daemon::new(env, settings, &socket, stop, transport.clone(), is_on_demand)?);
    daemon.sync_hosts()?;
    daemon.resume_inbound_feeds()?;
    log_failure("allow more open files", process::raise_open_file_limit(OPEN_FILES));
    transport.clone().start(Arc::new(remote_hosts::RemoteRequestHandler(daemon.clone())));
    let listener = socket::bind(&socket, &paths.address)?;
    tracing::info!("started as process {}", std::process::id());
    spawn_threads(&daemon, listener);

    let is_in_place = || is_same_file(&lock, &paths.lock) && socket.exists();
    let asker = wait_for_stop(&daemon, &stopped, &paths.log, is_in_place);
    transport.stop();
    // Nothing more is stored once another daemon can start.
    std::mem::forget(daemon.lock());
    if is_same_file(&lock, &paths.lock) {
        log_failure("remove the socket", fs::remove_file(&socket));
    }
    if let Some(folder) = socket.parent().filter(|folder| *folder != env.state_dir()) {
        log_failure("remove the socket's folder", fs::remove_dir_all(folder));
    }
    tracing::info!("stopped");
    drop(lock);
    // Closing its connection tells the client that asked to stop that the lock is free.
    drop(asker);
    Ok(true)
}

fn spawn_threads(daemon: &Arc<Daemon>, listener: ipc::Listener) {
    for work in [delivery::run, tails::run] {
        let daemon = daemon.clone();
        thread::spawn(move || work(&daemon));
    }
    let daemon = daemon.clone();
    thread::spawn(move || socket::accept(&daemon, &listener));
}

/// Does the periodic upkeep meanwhile. Returns the connection of the client that asked the daemon to stop,
/// or `None` once the daemon's files are no longer in place.
fn wait_for_stop(
    daemon: &Daemon,
    stopped: &mpsc::Receiver<ipc::Stream>,
    log: &Path,
    is_in_place: impl Fn() -> bool,
) -> Option<ipc::Stream> {
    let mut pruned_at = None::<Instant>;
    loop {
        if pruned_at.is_none_or(|at| at.elapsed() > PRUNE_INTERVAL) {
            log_failure("expire messages", daemon.expire_messages());
            log_failure("prune", daemon.lock().prune(daemon.env.now()));
            log_failure("empty the log", empty_if_long(log));
            pruned_at = Some(Instant::now());
        }
        match stopped.recv_timeout(CHECK_INTERVAL) {
            Ok(asker) => return Some(asker),
            Err(_) if is_in_place() => {}
            Err(_) => return None,
        }
    }
}

/// `None` if another daemon keeps the lock.
fn take_lock(env: &Env, path: &Path, is_on_demand: bool) -> Result<Option<File>, Error> {
    let (file, holder, began) = (open_private(path)?, Client::if_running(env), Instant::now());
    loop {
        if lock::acquire(&file, Mode::Exclusive, Wait::Never).map_err(FileError::at("lock", path))? {
            return Ok(Some(file));
        }
        if is_on_demand || began.elapsed() > TAKEOVER_TIMEOUT {
            return Ok(None);
        }
        match holder.health() {
            Ok(health) if health.is_on_demand => _ = holder.stop()?,
            // The other daemon is starting or ending.
            Err(Error::NotRunning) => thread::sleep(TAKEOVER_POLL),
            Ok(_) | Err(_) => return Ok(None),
        }
    }
}

/// The log is the daemon's standard error. It has ids and reasons, and no text of a session.
pub(super) fn empty_if_long(log: &Path) -> io::Result<()> {
    let is_long = log.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES);
    if is_long { truncate(&File::options().write(true).open(log)?, 0) } else { Ok(()) }
}
