//! The work that a hook starts, and does not wait for.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use baton_agents::AgentShell;
use baton_agents::live::{HookCall, HookPhase};
use baton_app::AppError;
use baton_os::fs;
use baton_session::SessionKey;
use baton_state::{Env, Error, Settings};
use baton_store::MIN_FRESH_MS;

use crate::commands::daemon::own_program;

const MAX_LOG: u64 = 1 << 20;
/// How often the start of a turn has sessions archived.
const ARCHIVE_EVERY: Duration = Duration::from_mins(10);

/// Starts what the user has asked for at this moment.
pub fn start(env: &Env, call: &HookCall, who: &SessionKey) -> Result<(), AppError> {
    let builds = matches!(
        call.moment,
        HookPhase::Milestone | HookPhase::MayCompact | HookPhase::Ending | HookPhase::Closed
    );
    let archives = match call.moment {
        HookPhase::Opened | HookPhase::Ending | HookPhase::Closed => true,
        HookPhase::TurnStart => {
            let last = env.state_dir().join("archive.log").metadata().and_then(|log| log.modified());
            !last.is_ok_and(|last| last.elapsed().is_ok_and(|age| age < ARCHIVE_EVERY))
        }
        _ => false,
    };
    if !builds && !archives {
        return Ok(());
    }
    let settings = Settings::resolve(env, &[])?;
    if archives && (settings.archive_enabled() || settings.archive_before_cleanup()) {
        let arguments: &[&str] =
            if settings.archive_enabled() { &["archive"] } else { &["archive", "--before-cleanup"] };
        spawn(env, env.home(), arguments)?;
    }
    if builds && settings.store_auto_build() {
        let interval = if call.moment == HookPhase::MayCompact { MIN_FRESH_MS } else { 0 };
        let cwd = call.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_dir()).unwrap_or(env.cwd());
        spawn(
            env,
            cwd,
            &[
                "store",
                "auto",
                &format!("--source={}", who.reference()),
                &format!("--min-fresh-ms={interval}"),
            ],
        )?;
    }
    Ok(())
}

/// Starts baton with none of the caller's pipes, and out of reach of signals to its group. Its errors go to
/// a log that is named after the command.
fn spawn(env: &Env, cwd: &Path, arguments: &[&str]) -> Result<(), AppError> {
    let (program, path) = (own_program()?, env.state_dir().join(format!("{}.log", arguments[0])));
    let log = fs::open_private(&path)?;
    if log.metadata().is_ok_and(|log| log.len() > MAX_LOG) {
        log.set_len(0).map_err(Error::io("write", &path))?;
    }
    log.set_modified(SystemTime::now()).map_err(Error::io("write", &path))?;
    let mut command = env.command_in(&program, cwd);
    // It is baton that asks, and not the agent's model.
    AgentShell::variables().for_each(|name| _ = command.env_remove(name));
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).process_group(0);
    Ok(command.spawn().map(drop).map_err(Error::io("start", program))?)
}
