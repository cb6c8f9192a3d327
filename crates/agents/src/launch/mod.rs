//! Starting an agent's own program.

pub(crate) mod process;

use std::path::PathBuf;

use baton_state::Env;

use crate::{Agent, Error, Summary};

/// The part of an agent's folder that knows its command line.
pub(crate) trait Launcher: Sync {
    /// The name of its program on `PATH`.
    fn program(&self) -> &'static str;

    /// The shell command that installs the program.
    fn install_command(&self) -> &'static str;

    /// The arguments that resume a session, in its directory.
    fn resume_arguments(&self, id: &str) -> Vec<String>;

    /// The arguments that give a session one turn with no terminal, on the prompt in the standard
    /// input. None of them changes what the agent is permitted to do.
    fn headless_arguments(&self, _env: &Env, _id: &str) -> Result<Vec<String>, Error> {
        Err(Error::Unsupported { label: self.program(), action: "run that agent with no terminal" })
    }

    /// False if the installed version no longer opens sessions like this one.
    fn opens(&self, _env: &Env, _id: &str) -> bool {
        true
    }
}

impl Agent {
    /// Whether it has a program that baton can start.
    pub fn is_launchable(self) -> bool {
        self.0.launcher.is_some()
    }

    /// Whether its program can go on with a session that is still in its folder.
    pub fn reopens(self, env: &Env, summary: &Summary) -> bool {
        summary.has_conversation
            && summary.is_resumable
            && self.0.launcher.is_some_and(|launcher| launcher.opens(env, &summary.session.id))
    }

    /// Finds its program on `PATH`.
    pub fn program(self, env: &Env) -> Result<PathBuf, Error> {
        let launcher = self.launcher()?;
        let (program, install_command) = (launcher.program(), launcher.install_command());
        env.find_program(program).ok_or(Error::NotInstalled { label: self.label(), program, install_command })
    }

    /// The program and arguments that resume session `id`, when run in its directory. Empty if it has no program.
    pub fn resume_command(self, id: &str) -> Vec<String> {
        self.0.launcher.map(|launcher| command(launcher, launcher.resume_arguments(id))).unwrap_or_default()
    }

    /// The same for one turn with no terminal. The prompt goes to its standard input.
    pub fn headless_command(self, env: &Env, id: &str) -> Result<Vec<String>, Error> {
        let launcher = self.launcher()?;
        Ok(command(launcher, launcher.headless_arguments(env, id)?))
    }

    fn launcher(self) -> Result<&'static dyn Launcher, Error> {
        self.0.launcher.ok_or_else(|| Error::Unsupported { label: self.label(), action: "start that agent" })
    }
}

fn command(launcher: &dyn Launcher, arguments: Vec<String>) -> Vec<String> {
    std::iter::once(launcher.program().to_owned()).chain(arguments).collect()
}
