//! baton's own files and its daemon.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use baton_agents::install::Launch;
use baton_history::Index;
use baton_link::NetworkMode;
use baton_link::control::{ControlCommand, Overview, Own};
use baton_live::protocol::DaemonHealth;
use baton_live::service::LoginService;
use baton_live::{Client, Paths};
use baton_os::lock::{self, Mode, Wait};
use baton_session::text::count;
use baton_state::{Database, Env, Error, Origin, Settings};
use indicatif::DecimalBytes;

use super::Check;
use crate::setup::config_change::check_use;
use crate::{App, Describe};

const TIMEOUT: Duration = Duration::from_secs(5);
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn check(app: &App, launch: &Launch) -> Vec<Check> {
    let (env, login_service) = (&app.env, LoginService::new(&app.env));
    let mut checks = vec![
        settings(env, app.tilde(&env.config_file())),
        database(env, app.tilde(&Database::path(env))),
        index(env),
        daemon(env),
        service(&login_service, launch, app.tilde(&login_service.path())),
    ];
    let network = network(env);
    let caveat =
        (network.is_some() && login_service.is_installed()).then(|| login_service.caveat()).flatten();
    checks.extend(
        caveat
            .map(|it| Check::note("service", format!("{}; {}", it.problem, it.remedy)))
            .into_iter()
            .chain(network),
    );
    checks
}

fn settings(env: &Env, path: String) -> Check {
    let error = match crate::setup::resolve_settings(env, &[]) {
        Ok(settings)
            if let Some(error) =
                ["identity", "run"].iter().find_map(|it| check_use(env, &settings, it).err()) =>
        {
            return Check::fault("settings", error.message, format!("correct {path}"));
        }
        Ok(_) if env.config_file().exists() => return Check::ok("settings", path),
        Ok(_) => return Check::ok("settings", "no config.toml, and none is needed"),
        Err(error) => error,
    };
    let remedy = match &error {
        Error::UnknownSetting { origin: Origin::Variable(name), .. }
        | Error::BadSetting { origin: Origin::Variable(name), .. } => format!("correct or unset {name}"),
        _ => format!("correct {path}, or delete it to get the defaults"),
    };
    Check::fault("settings", error.describe(), remedy)
}

fn database(env: &Env, path: String) -> Check {
    match Database::open_existing(env).and_then(|database| database.map(|it| it.check()).transpose()) {
        Ok(Some(())) => Check::ok("database", path),
        Ok(None) => Check::ok("database", "not made yet"),
        Err(error @ Error::NewerFormat { .. }) => Check::fault("database", error.describe(), "upgrade baton"),
        Err(error) => Check::fault(
            "database",
            error.describe(),
            "restore it from a backup, or move it aside and lose your contacts, session names and record of handoffs",
        ),
    }
}

fn index(env: &Env) -> Check {
    match Index::new(env).check() {
        Ok(Some(bytes)) => Check::ok("index", DecimalBytes(bytes)),
        Ok(None) => Check::ok("index", "not built yet; the next search builds it"),
        Err(error) => Check::fault("index", error.describe(), "run `baton index --rebuild`"),
    }
}

fn daemon(env: &Env) -> Check {
    let (paths, restart) = (Paths::new(env), "run `baton service restart`");
    // The lock is tested first. Otherwise a daemon that starts during the call would seem to be stuck.
    let is_held = File::open(&paths.lock)
        .is_ok_and(|file| matches!(lock::acquire(&file, Mode::Shared, Wait::Never), Ok(false)));
    match Client::if_running(env).with_timeout(TIMEOUT).health() {
        Ok(DaemonHealth { version, pid, .. }) if version == VERSION => {
            Check::ok("daemon", format!("running as process {pid}"))
        }
        Ok(DaemonHealth { version, .. }) => Check::fault(
            "daemon",
            format!("the daemon is version {version}, and this baton is {VERSION}"),
            restart,
        ),
        Err(baton_live::Error::NotRunning | baton_live::Error::Connection(_)) if is_held => Check::fault(
            "daemon",
            "it is running, but does not answer",
            match baton_os::platform::IS_WINDOWS {
                true => "end the oldest baton.exe in the Task Manager; waiting messages are kept".to_owned(),
                false => format!(
                    "end the process that `lsof {}` names; waiting messages are kept",
                    paths.lock.display()
                ),
            },
        ),
        Err(baton_live::Error::NotRunning) => mailbox(&paths.mailbox),
        Err(error) => Check::fault("daemon", error.describe(), restart),
    }
}

/// Whether the daemon, which is not running, could open its mailbox.
fn mailbox(path: &Path) -> Check {
    match baton_live::check_mailbox(path) {
        Ok(()) => Check::ok("daemon", "not running; it starts on demand"),
        Err(error @ (baton_live::Error::State(_) | baton_live::Error::File(_))) => {
            Check::fault("daemon", error.describe(), "upgrade baton")
        }
        Err(error) => {
            let remedy = format!("move {} aside, and lose the undelivered messages", path.display());
            Check::fault("daemon", error.describe(), remedy)
        }
    }
}

/// There is nothing to check in local mode.
fn network(env: &Env) -> Option<Check> {
    let mode = Settings::resolve(env, &[])
        .ok()
        .map(|it| NetworkMode::of(&it))
        .filter(|mode| *mode != NetworkMode::Local)?
        .name();
    Some(match Client::if_running(env).with_timeout(2 * TIMEOUT).control(&ControlCommand::Overview) {
        Ok(Overview { host: Own { problem: Some(problem), .. }, .. }) => Check::fault(
            "network",
            problem,
            "fix that, or choose another mode with `baton setup --network MODE`",
        ),
        Ok(Overview { peers, .. }) => {
            if let Some((name, problem)) =
                peers.iter().filter(|it| it.connected).find_map(|it| Some((&it.name, it.problem.as_ref()?)))
            {
                return Some(Check::fault(
                    "network",
                    format!("{name}: {problem}"),
                    "do that on that machine",
                ));
            }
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
