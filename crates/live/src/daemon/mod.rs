//! The daemon: a thread for each connection, one that pushes messages, and one that reads transcripts.
//!
//! They sleep while there is nothing to push or to follow.

mod abroad;
mod bell;
mod checks;
mod connection;
mod courier;
mod descriptions;
mod directory;
mod follower;
mod hub;
mod logging;
mod presence;
mod rates;
mod search;
mod sending;
mod socket;
mod subscribing;
mod tail;
mod tails;
#[cfg(test)]
mod tests;
mod text;

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use baton_os::fs::open_private;
use baton_state::{Env, Settings};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::{Client, Error, Paths, Transport};
use hub::Hub;

pub use logging::log;
use logging::{empty_if_long, report};

const UPKEEP: Duration = Duration::from_secs(5);
/// Each stream to or from another host takes two descriptors.
const OPEN_FILES: u64 = 10_000;
/// How long a daemon that holds the lock has to answer, or to end.
const TAKEOVER: Duration = Duration::from_secs(20);
const TAKEOVER_POLL: Duration = Duration::from_millis(10);
const PRUNING: Duration = Duration::from_secs(3_600);

/// Serves until it is told to stop, or its folder is removed. Returns false if another daemon runs.
/// One that was started on demand makes way for one that was not.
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
    let hub = Arc::new(Hub::new(env, settings, &socket, stop, transport.clone(), is_on_demand)?);
    hub.settle_hosts()?;
    hub.resume_imports()?;
    report("allow more open files", allow_more_files());
    transport.clone().start(Arc::new(abroad::RemoteRequestHandler(hub.clone())));
    let listener = socket::bind(&socket, &paths.address)?;
    log(format_args!("started as process {}", std::process::id()));
    for work in [courier::run, tails::run] {
        let hub = hub.clone();
        thread::spawn(move || work(&hub));
    }
    thread::spawn({
        let hub = hub.clone();
        move || socket::accept(&hub, &listener)
    });

    let mut pruned_at = None::<Instant>;
    let asker = loop {
        if pruned_at.is_none_or(|at| at.elapsed() > PRUNING) {
            report("expire messages", hub.expire_messages());
            report("prune", hub.lock().prune(env.now()));
            report("empty the log", empty_if_long(&paths.log));
            pruned_at = Some(Instant::now());
        }
        match stopped.recv_timeout(UPKEEP) {
            Ok(asker) => break Some(asker),
            Err(_) if is_still(&lock, &paths.lock) && socket.exists() => {}
            Err(_) => break None,
        }
    };
    transport.stop();
    // Nothing more is stored once another daemon can start.
    std::mem::forget(hub.lock());
    if is_still(&lock, &paths.lock) {
        report("remove the socket", fs::remove_file(&socket));
    }
    if let Some(folder) = socket.parent().filter(|folder| *folder != env.state_dir()) {
        report("remove the socket's folder", fs::remove_dir_all(folder));
    }
    log(format_args!("stopped"));
    drop(lock);
    drop::<Option<UnixStream>>(asker);
    Ok(true)
}

/// `None` if another daemon keeps it.
fn take_lock(env: &Env, path: &Path, is_on_demand: bool) -> Result<Option<File>, Error> {
    let (lock, holder, began) = (open_private(path)?, Client::if_running(env), Instant::now());
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::WouldBlock) if is_on_demand || began.elapsed() > TAKEOVER => return Ok(None),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(baton_state::Error::io("lock", path)(error).into()),
        }
        match holder.health() {
            Ok(health) if health.is_on_demand => _ = holder.stop()?,
            // It is starting or ending.
            Err(Error::NotRunning) => thread::sleep(TAKEOVER_POLL),
            Ok(_) | Err(_) => return Ok(None),
        }
    }
}

fn allow_more_files() -> rustix::io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(OPEN_FILES, |most| most.min(OPEN_FILES));
    setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|now| now.max(wanted)), ..limit })
}

fn is_still(file: &File, path: &Path) -> bool {
    file.metadata().and_then(|open| Ok(open.ino() == path.metadata()?.ino())).unwrap_or(false)
}
