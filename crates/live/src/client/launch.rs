//! Starts the daemon on demand.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};

use baton_agents::Agent;
use baton_os::FileError;
use baton_state::Env;

use crate::{Error, Paths};

/// What the daemon inherits, beside the agents' own variables. An agent's tokens must not be among them.
const INHERITED: [&str; 11] = [
    "BATON_LOG",
    "HOME",
    "PATH",
    "LANG",
    "TZ",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
];

/// Detached and with next to no environment, or it would keep the first agent's pipes and tokens.
pub(super) fn launch(env: &Env, program: &Path) -> Result<Receiver<ExitStatus>, Error> {
    let log = baton_os::fs::open_private(&Paths::new(env).log)?;
    let names =
        INHERITED.into_iter().chain(Agent::ALL.iter().flat_map(|agent| agent.location_variables()).copied());
    let mut command = std::process::Command::new(program);
    command.args(["service", "run", "--on-demand"]).env_clear().current_dir("/");
    command.envs(names.filter_map(|name| Some((name, env.var(name)?))));
    tracing::debug!(program = %program.display(), "starting the daemon");
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn();
    let mut child = spawned.map_err(FileError::at("start", program))?;
    // A client that lives long must not collect zombies.
    let (status, ended) = mpsc::channel();
    std::thread::spawn(move || child.wait().map(|it| status.send(it)));
    Ok(ended)
}
