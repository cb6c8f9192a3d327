//! A build that an agent's hook starts, and does not wait for.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use baton_state::{Env, Error, fs};

/// How long `auto` leaves a handoff alone after a build.
pub const MIN_FRESH_MS: u64 = 60_000;
const MAX_LOG: u64 = 1 << 20;

/// Starts `baton store auto` with none of the caller's pipes, and out of reach of signals to its group.
pub fn build_in_background(
    env: &Env,
    program: &Path,
    session: &str,
    cwd: Option<&str>,
    min_fresh_ms: u64,
) -> Result<(), Error> {
    let path = env.state_dir().join("store.log");
    let log = fs::open_private(&path)?;
    if log.metadata().is_ok_and(|log| log.len() > MAX_LOG) {
        log.set_len(0).map_err(Error::io("write", path))?;
    }
    let mut command =
        env.command_in(program, cwd.map(Path::new).filter(|cwd| cwd.is_dir()).unwrap_or(env.cwd()));
    command.args([
        "store",
        "auto",
        &format!("--source={session}"),
        &format!("--min-fresh-ms={min_fresh_ms}"),
    ]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).process_group(0);
    command.spawn().map(drop).map_err(Error::io("start", program))
}
