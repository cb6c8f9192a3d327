//! The work that a hook starts, and does not wait for.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use baton_agents::AgentShell;
use baton_agents::live::{HookCall, HookPhase};
use baton_os::{FileError, fs, process};
use baton_session::SessionKey;
use baton_state::{Env, Settings};
use baton_store::MIN_FRESH_MS;

use crate::AppError;
use crate::live::own_program;

const MAX_LOG: u64 = 1 << 20;
/// The start of a turn archives sessions at most this often.
const ARCHIVE_INTERVAL: Duration = Duration::from_mins(10);

/// Archives sessions and builds the store entry, if this is the time for it and the user has turned it on.
pub(super) fn start(env: &Env, call: &HookCall, session: &SessionKey) -> Result<(), AppError> {
    let (should_archive, should_build) = (is_time_to_archive(env, call.phase), is_time_to_build(call.phase));
    if !should_archive && !should_build {
        return Ok(());
    }
    let settings = Settings::resolve(env, &[])?;
    if should_archive && settings.archive_enabled() {
        spawn(env, env.home(), "archive", &[])?;
    } else if should_archive && settings.archive_before_cleanup() {
        spawn(env, env.home(), "archive", &["--before-cleanup"])?;
    }
    if should_build && settings.store_auto_build() {
        let interval = if call.phase == HookPhase::MayCompact { MIN_FRESH_MS } else { 0 };
        let cwd = call.cwd.as_deref().map(Path::new).filter(|cwd| cwd.is_dir()).unwrap_or(env.cwd());
        let source = format!("--source={}", session.reference());
        spawn(env, cwd, "store", &["auto", &source, &format!("--min-fresh-ms={interval}")])?;
    }
    Ok(())
}

fn is_time_to_archive(env: &Env, phase: HookPhase) -> bool {
    match phase {
        HookPhase::Opened | HookPhase::Ending | HookPhase::Closed => true,
        HookPhase::TurnStart => {
            let last_run = log_path(env, "archive").metadata().and_then(|log| log.modified());
            !last_run.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < ARCHIVE_INTERVAL))
        }
        _ => false,
    }
}

fn is_time_to_build(phase: HookPhase) -> bool {
    matches!(phase, HookPhase::Milestone | HookPhase::MayCompact | HookPhase::Ending | HookPhase::Closed)
}

/// Where a command's errors go. The file's modification time is when the command was last started.
fn log_path(env: &Env, subcommand: &str) -> PathBuf {
    env.state_dir().join(format!("{subcommand}.log"))
}

/// Starts baton with none of the agent's pipes, and out of reach of signals to the agent's process group.
fn spawn(env: &Env, cwd: &Path, subcommand: &str, arguments: &[&str]) -> Result<(), FileError> {
    let (program, path) = (own_program()?, log_path(env, subcommand));
    let log = fs::open_private(&path)?;
    if log.metadata().is_ok_and(|log| log.len() > MAX_LOG) {
        fs::truncate(&log, 0).map_err(FileError::at("write", &path))?;
    }
    log.set_modified(SystemTime::now()).map_err(FileError::at("write", &path))?;
    let mut command = env.command_in(&program, cwd);
    // It is baton that asks for this work, so the limits on an agent's commands must not apply.
    AgentShell::variables().for_each(|name| _ = command.env_remove(name));
    command.arg(subcommand).args(arguments);
    tracing::debug!(log = %path.display(), "a hook starts background work");
    process::spawn_detached(&mut command, log).map(drop).map_err(FileError::at("start", program))
}
