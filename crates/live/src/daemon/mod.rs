//! The daemon: a thread for each connection, one that pushes messages, and one that reads transcripts.
//!
//! They sleep while there is nothing to push or to follow. The log has ids and reasons, and no text.

mod abroad;
mod connection;
mod courier;
mod directory;
mod follower;
mod hub;
mod names;
mod presence;
mod search;
mod sending;
mod subscribing;
mod tail;
mod tails;

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use baton_state::fs::{create_private_dir, open_private};
use baton_state::{Env, Settings};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::{Error, Paths, Transport};
use hub::Hub;

/// macOS allows 104 bytes.
const LONGEST_SOCKET_PATH: usize = 100;
/// Each takes up to two descriptors, of the 1,024 that a process usually has.
const MAX_CONNECTIONS: usize = 400;
const MAX_LOG_BYTES: u64 = 1 << 20;
const UPKEEP: Duration = Duration::from_secs(5);
/// Each stream to or from another host takes two descriptors.
const OPEN_FILES: u64 = 10_000;
const PRUNING: Duration = Duration::from_secs(3_600);

/// Serves until it is told to stop, or its folder is removed. Returns false at once if another daemon runs.
pub fn serve(env: &Env, settings: &Settings, transport: Arc<dyn Transport>) -> Result<bool, Error> {
    let paths = Paths::new(env);
    let lock = open_private(&paths.lock)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(false),
        Err(TryLockError::Error(error)) => {
            return Err(baton_state::Error::io("lock", paths.lock)(error).into());
        }
    }
    let (stop, stopped) = mpsc::channel();
    let socket = socket_path(env)?;
    let hub = Arc::new(Hub::new(env, settings, &socket, stop, transport.clone())?);
    hub.settle_hosts()?;
    hub.resume_imports()?;
    report("allow more open files", allow_more_files());
    transport.clone().start(Arc::new(abroad::Door(hub.clone())));
    let listener = bind(&socket, &paths.address)?;
    log(format_args!("started as process {}", std::process::id()));
    for work in [courier::run, tails::run] {
        let hub = hub.clone();
        thread::spawn(move || work(&hub));
    }
    thread::spawn({
        let hub = hub.clone();
        move || accept(&hub, &listener)
    });

    let mut pruned_at = None::<Instant>;
    let asker = loop {
        if pruned_at.is_none_or(|at| at.elapsed() > PRUNING) {
            report("prune", hub.lock().mailbox.prune(env.now()));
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

fn accept(hub: &Arc<Hub>, listener: &UnixListener) {
    for socket in listener.incoming() {
        let served = socket.and_then(|socket| {
            // The client of a connection that is closed unanswered tries again.
            if hub.connections.load(Ordering::Relaxed) >= MAX_CONNECTIONS
                || connection::greet(&socket).is_err()
            {
                return Ok(());
            }
            let hub = hub.clone();
            let serve = move || {
                hub.connections.fetch_add(1, Ordering::Relaxed);
                // A client that has gone away is nothing to report.
                drop(connection::serve(&hub, socket));
                hub.connections.fetch_sub(1, Ordering::Relaxed);
            };
            thread::Builder::new().spawn(serve).map(drop)
        });
        if report("accept a connection", served).is_none() {
            thread::sleep(Duration::from_secs(1));
        }
    }
}

fn socket_path(env: &Env) -> Result<PathBuf, Error> {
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
fn bind(socket: &Path, address: &Path) -> Result<UnixListener, baton_state::Error> {
    let failed = || baton_state::Error::io("listen on", socket);
    if socket.symlink_metadata().is_ok() {
        fs::remove_file(socket).map_err(failed())?;
    }
    let listener = UnixListener::bind(socket).map_err(failed())?;
    fs::set_permissions(socket, Permissions::from_mode(0o600)).map_err(failed())?;
    let mut staged = baton_state::fs::stage(address)?;
    staged.write_all(socket.as_os_str().as_bytes()).map_err(failed())?;
    staged.persist(address).map_err(|failure| failed()(failure.error))?;
    Ok(listener)
}

fn allow_more_files() -> rustix::io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(OPEN_FILES, |most| most.min(OPEN_FILES));
    setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|now| now.max(wanted)), ..limit })
}

fn is_still(file: &File, path: &Path) -> bool {
    file.metadata().and_then(|open| Ok(open.ino() == path.metadata()?.ino())).unwrap_or(false)
}

fn empty_if_long(log: &Path) -> io::Result<()> {
    let is_long = log.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES);
    if is_long { File::options().write(true).open(log)?.set_len(0) } else { Ok(()) }
}

/// Writes a line to the daemon's log.
pub fn log(what: std::fmt::Arguments<'_>) {
    // With the log gone there is nowhere left to say so.
    drop(writeln!(io::stderr(), "{:.0} {what}", jiff::Timestamp::now()));
}

/// For work that nobody waits for: a failure is logged, and the work is tried again in its time.
fn report<T>(what: &str, result: Result<T, impl std::fmt::Display>) -> Option<T> {
    result.inspect_err(|error| log(format_args!("cannot {what}: {error}"))).ok()
}
