//! The project whose history an agent may read.

use std::path::{Path, PathBuf};

use baton_session::{Session, SessionKey, path};
use baton_state::{Env, Settings};

use crate::{Project, project_name, resolve};

/// Says what an agent is refused, and how the user can allow it.
pub const OWN_PROJECT_ONLY: &str = "an agent reads the history of its own project only, unless the user sets \
    security.agent_history = \"all\" in baton's config.toml";

#[derive(Clone, Debug)]
pub struct OwnProject {
    env: Env,
    root: PathBuf,
    /// Its directories on this machine.
    pub project: Project,
}

impl OwnProject {
    /// That of the first of the agent's `sessions` that is known, so that `cd` does not change it, or else
    /// that of the current directory. `None` if the user lets agents read every project.
    pub fn of(env: &Env, settings: &Settings, sessions: &[SessionKey]) -> Option<Self> {
        if settings.agents_read_all_projects() {
            return None;
        }
        let cwd_of = |SessionKey { agent, id }: &SessionKey| {
            let session = resolve(env, &format!("{agent}:{id}")).ok()?.read_summary().ok()?.session;
            session.cwd.filter(|_| session.id == *id).map(PathBuf::from)
        };
        let dir = sessions.iter().find_map(cwd_of).unwrap_or_else(|| env.cwd().to_owned());
        let root = env.checkout_of(&dir).unwrap_or(&dir).to_owned();
        // The home holds every project, and is not one itself.
        let project = if env.home().starts_with(&root) { Project::at(&root) } else { Project::under(&root) };
        Some(Self { env: env.clone(), root, project })
    }

    /// A repository inside its folder is another project.
    pub fn holds(&self, session: &Session) -> bool {
        let Some(dir) = session.cwd.as_deref().map(Path::new) else { return false };
        self.project.holds(session) && project_name(&self.env, dir) == project_name(&self.env, &self.root)
    }

    /// On another machine a project is known by its name alone.
    pub fn elsewhere(&self) -> Project {
        Project::Named(self.name())
    }

    pub fn holds_elsewhere(&self, session: &Session) -> bool {
        let depth = if matches!(self.project, Project::At(_)) { 1 } else { usize::MAX };
        let folders = session.cwd.iter().flat_map(|cwd| path::names(cwd).rev().take(depth));
        folders.chain(session.project.as_deref()).any(|name| name.to_lowercase() == self.name())
    }

    fn name(&self) -> String {
        let folder = || self.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        project_name(&self.env, &self.root).unwrap_or_else(folder).to_lowercase()
    }
}
