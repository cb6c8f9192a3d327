//! baton's own files and its daemon.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use baton_agents::install::Launch;
use baton_app::App;
use baton_history::Index;
use baton_link::NetworkMode;
use baton_link::control::{ControlCommand, Overview, Own};
use baton_live::protocol::DaemonHealth;
use baton_live::service::LoginService;
use baton_live::{Client, Paths};
use baton_session::text::count;
use baton_state::{Database, Env, Error, Origin, Settings};
use indicatif::DecimalBytes;

use super::Check;
use crate::Context;
use crate::language::describe;

const TIMEOUT: Duration = Duration::from_secs(5);
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check(Context { app: App { env, .. }, ui, .. }: &Context, launch: &Launch) -> [Check; 5] {
    let service = LoginService::new(env);
    [
        settings(env, ui.path(&env.config_file())),
        database(env, ui.path(&Database::path(env))),
        index(env),
        daemon(env),
        self::service(&service, launch, ui.path(&service.path())),
    ]
}

fn settings(env: &Env, path: String) -> Check {
    let error = match Settings::resolve(env, &[]) {
        Ok(_) if env.config_file().exists() => return Check::ok("settings", path),
        Ok(_) => return Check::ok("settings", "no config.toml, and none is needed"),
        Err(error) => error,
    };
    let remedy = match &error {
        Error::UnknownSetting { origin: Origin::Variable(name), .. }
        | Error::BadSetting { origin: Origin::Variable(name), .. } => format!("correct or unset {name}"),
        _ => format!("mend {path}, or delete it to get the defaults"),
    };
    Check::fault("settings", describe(&error), remedy)
}

fn database(env: &Env, path: String) -> Check {
    match Database::open_existing(env).and_then(|database| database.map(|it| it.check()).transpose()) {
        Ok(Some(())) => Check::ok("database", path),
        Ok(None) => Check::ok("database", "not made yet"),
        Err(error @ Error::NewerFormat { .. }) => Check::fault("database", describe(&error), "upgrade baton"),
        Err(error) => Check::fault(
            "database",
            describe(&error),
            "restore it from a backup, or move it aside and lose its contacts, names and lineage",
        ),
    }
}

fn index(env: &Env) -> Check {
    match Index::new(env).check() {
        Ok(Some(bytes)) => Check::ok("index", DecimalBytes(bytes).to_string()),
        Ok(None) => Check::ok("index", "not built yet; the next search builds it"),
        Err(error) => Check::fault("index", describe(&error), "run `baton index --rebuild`"),
    }
}

fn daemon(env: &Env) -> Check {
    let (lock, restart) = (Paths::new(env).lock, "run `baton service restart`");
    // Looked at first, or a daemon that starts during the call would seem to be stuck.
    let is_held =
        File::open(&lock).is_ok_and(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)));
    match Client::if_running(env).with_timeout(TIMEOUT).health() {
        Ok(DaemonHealth { version, pid, .. }) if version == VERSION => {
            Check::ok("daemon", format!("running as process {pid}"))
        }
        Ok(DaemonHealth { version, .. }) => {
            Check::fault("daemon", format!("it is baton {version}, and this is {VERSION}"), restart)
        }
        Err(baton_live::Error::NotRunning | baton_live::Error::Connection(_)) if is_held => Check::fault(
            "daemon",
            "it is running, but does not answer",
            format!("end the process that `lsof {}` names; waiting messages are kept", lock.display()),
        ),
        Err(baton_live::Error::NotRunning) => mailbox(&Paths::new(env).mailbox),
        Err(error) => Check::fault("daemon", describe(&error), restart),
    }
}

/// Of a daemon that is not running.
fn mailbox(path: &Path) -> Check {
    match baton_live::check_mailbox(path) {
        Ok(()) => Check::ok("daemon", "not running; it starts on demand"),
        Err(error @ (baton_live::Error::State(_) | baton_live::Error::File(_))) => {
            Check::fault("daemon", describe(&error), "upgrade baton")
        }
        Err(error) => {
            let remedy = format!("move {} aside, and lose the messages that wait", path.display());
            Check::fault("daemon", describe(&error), remedy)
        }
    }
}

/// There is nothing to check in local mode.
pub fn network(Context { app: App { env, .. }, .. }: &Context) -> Option<Check> {
    let mode = Settings::resolve(env, &[])
        .ok()
        .map(|it| NetworkMode::of(&it))
        .filter(|mode| *mode != NetworkMode::Local)?
        .name();
    Some(match Client::if_running(env).with_timeout(2 * TIMEOUT).control(&ControlCommand::Overview) {
        Ok(Overview { host: Own { problem: Some(problem), .. }, .. }) => Check::fault(
            "network",
            problem,
            "mend that, or choose another mode with `baton setup --network MODE`",
        ),
        Ok(Overview { peers, .. }) => {
            let connected = peers.iter().filter(|peer| peer.connected).count();
            Check::ok("network", format!("{mode}; {connected} of {} connected", count(peers.len(), "host")))
        }
        Err(_) => Check::ok("network", format!("{mode}; no host can reach this one until the daemon runs")),
    })
}

fn service(service: &LoginService, launch: &Launch, path: String) -> Check {
    if !service.is_installed() {
        Check::ok("service", "not installed")
    } else if service.is_current(launch) {
        Check::ok("service", format!("{path}: {}", if service.is_active() { "active" } else { "stopped" }))
    } else {
        let detail = format!("{path}: edited, or written for another baton or other directories");
        Check::fault("service", detail, "run `baton service install`")
    }
}
