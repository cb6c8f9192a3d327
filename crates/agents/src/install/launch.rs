//! How an agent or a service manager starts baton.

use std::path::{Path, PathBuf};

use baton_os::fs::RealPath;
use baton_os::platform;
use baton_os::shell::{Invocation, Shell};
use baton_state::{CONFIG_VARIABLE, Env};

use super::Error;
use crate::Agent;

const FILE_NAME: &str = platform::pick("baton", "baton", "baton.exe");
pub(crate) const XDG: [&str; 4] = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"];

/// Agents strip variables from what they start, so each entry carries those that say where files are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub program: String,
    pub variables: Vec<(String, String)>,
}

impl Launch {
    /// A link to `executable` on `PATH` is preferred, because a package manager keeps it across upgrades.
    pub fn new(env: &Env, executable: &Path) -> Result<Self, Error> {
        let real = executable.real_path().ok();
        let dirs = std::env::split_paths(env.var("PATH").unwrap_or_default());
        let mut links = dirs.filter(|dir| dir.is_absolute()).map(|dir| dir.join(FILE_NAME));
        let link = links.find(|link| real.is_some() && link.real_path().ok() == real);

        let xdg = [env.xdg_config(), env.xdg_data(), env.xdg_state(), env.xdg_cache()];
        let locations = location_variables().filter_map(|name| {
            // Any other may be a bare name, which its agent resolves by rules of its own.
            let is_folder = name.ends_with("_DIR") || name.ends_with("_HOME");
            Some((name, if is_folder { env.path_var(name)? } else { env.var(name)?.into() }))
        });
        let config = env.path_var(CONFIG_VARIABLE).map(|path| (CONFIG_VARIABLE, path));
        let variables = XDG
            .into_iter()
            .zip(xdg)
            .chain(config)
            .chain(locations)
            .map(|(name, path)| Ok((name.to_owned(), text(path)?)));
        Ok(Self {
            program: text(link.unwrap_or_else(|| executable.to_owned()))?,
            variables: variables.collect::<Result<_, Error>>()?,
        })
    }

    pub(crate) fn arguments(command: &str, agent: Agent) -> [String; 3] {
        [command, "--agent", agent.name()].map(str::to_owned)
    }

    pub(super) fn command_line(&self, command: &str, agent: Agent, shell: Shell) -> String {
        let words = [self.program.clone()].into_iter().chain(Self::arguments(command, agent)).collect();
        shell.line(&Invocation { variables: self.variables.clone(), words })
    }

    /// The program in `words`, if they run baton's `command` for `agent`. Other tools have such commands
    /// too, so it takes baton's name or its pinned directories as well.
    pub(super) fn program_in(
        words: &[String],
        is_pinned: bool,
        command: &str,
        agent: Agent,
    ) -> Option<String> {
        let arguments = Self::arguments(command, agent);
        let program = words.windows(4).find(|window| window[1..] == arguments)?.first()?;
        (is_pinned || ["baton", FILE_NAME].iter().any(|name| Path::new(program).ends_with(name)))
            .then(|| program.clone())
    }
}

/// Every variable that may be pinned.
pub(super) fn pinnable() -> impl Iterator<Item = &'static str> {
    XDG.into_iter().chain(location_variables())
}

fn location_variables() -> impl Iterator<Item = &'static str> {
    Agent::ALL.iter().flat_map(|agent| agent.location_variables()).copied()
}

fn text(path: PathBuf) -> Result<String, Error> {
    path.into_os_string().into_string().map_err(|path| Error::NotUtf8 { path: path.into() })
}
