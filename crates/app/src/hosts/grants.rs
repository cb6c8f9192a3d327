//! What the user allows another host to do, or takes back.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_link::{GrantChange, Lookback};
use baton_os::fs::RealPath;
use baton_state::Env;

use crate::AppError;

/// The permissions that the user named. The others stay as they are.
#[derive(Debug, Default)]
pub struct GrantRequest {
    /// Every permission, and the host's bundles count as the user's own.
    pub mine: bool,
    pub projects: Vec<PathBuf>,
    pub all_projects: bool,
    pub wake: bool,
    /// An empty list is every agent.
    pub history: Option<Vec<Agent>>,
    /// With no agent, it is for all of them.
    pub lookbacks: Vec<(Option<Agent>, Lookback)>,
    pub full_history: bool,
}

impl GrantRequest {
    /// Each directory must exist, so that a typing mistake is noticed.
    pub(super) fn to_allow(&self, env: &Env) -> Result<GrantChange, AppError> {
        match self.projects.iter().find(|project| !env.resolve(project).is_dir()) {
            Some(missing) => Err(AppError::usage(format!("{} is not a directory", missing.display()))),
            None => Ok(self.to_change(env)),
        }
    }

    /// To name no permission is to deny them all.
    pub(super) fn to_deny(&self, env: &Env) -> Result<GrantChange, AppError> {
        if !self.lookbacks.is_empty() {
            return Err(AppError::usage("`baton peers deny` does not take --lookback")
                .hint("shorten the period with `baton peers allow HOST --lookback DAYS`"));
        }
        let change = self.to_change(env);
        Ok(GrantChange { mine: change.mine || change == GrantChange::default(), ..change })
    }

    fn to_change(&self, env: &Env) -> GrantChange {
        // Agents record their directory with its symbolic links resolved.
        let real_path = |project: &PathBuf| {
            // It stands for every project, and on Windows not only for those of one drive.
            if project.as_os_str() == "/" {
                return "/".to_owned();
            }
            let path = env.resolve(project);
            path.real_path().unwrap_or(path).to_string_lossy().into_owned()
        };
        let names = |agents: &Vec<Agent>| agents.iter().map(|agent| agent.name().to_owned()).collect();
        GrantChange {
            projects: self.projects.iter().map(real_path).collect(),
            all_projects: self.all_projects,
            wake: self.wake,
            history: self.history.as_ref().map(names),
            lookback: self.lookbacks.iter().rfind(|(agent, _)| agent.is_none()).map(|(_, it)| *it),
            agent_lookbacks: self
                .lookbacks
                .iter()
                .filter_map(|(agent, it)| Some(((*agent)?.name().to_owned(), *it)))
                .collect(),
            full_history: self.full_history,
            mine: self.mine,
        }
    }
}
