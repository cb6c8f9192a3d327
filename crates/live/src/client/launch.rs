//! Starts the daemon on demand.

use std::path::Path;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};

use baton_agents::Agent;
use baton_os::{FileError, platform, process};
use baton_state::{Env, PROXY_VARIABLES};

use crate::{Error, Paths};

/// What the daemon inherits, beside the system's, the proxies' and the agents' own variables. An agent's tokens must
/// not be among them.
const INHERITED: [&str; 9] = [
    baton_state::CONFIG_VARIABLE,
    "BATON_LOG",
    "LANG",
    "TZ",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
];

/// Detached and with next to no environment, or it would keep the first agent's pipes and tokens.
pub(super) fn launch(env: &Env, program: &Path) -> Result<Receiver<ExitStatus>, Error> {
    let log = baton_os::fs::open_private(&Paths::new(env).log)?;
    let agents = Agent::ALL.iter().flat_map(|agent| agent.location_variables());
    let names = INHERITED.iter().chain(platform::BASIC_VARIABLES).chain(PROXY_VARIABLES).chain(agents);
    let mut command = process::command(program.as_os_str(), None);
    command.args(["service", "run", "--on-demand"]).current_dir(env.top_dir());
    command.envs(names.filter_map(|name| Some((name, env.var(name)?))));
    tracing::debug!(program = %program.display(), "starting the daemon");
    let mut child = process::spawn_daemon(&mut command, log).map_err(FileError::at("start", program))?;
    // A client that lives long must not collect zombies.
    let (status, ended) = mpsc::channel();
    std::thread::spawn(move || child.wait().map(|it| status.send(it)));
    Ok(ended)
}
