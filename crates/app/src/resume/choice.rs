//! Whether a picked session can be resumed, asked while the user can still choose again.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Error};

use super::request::{ResumeFrom, ResumeRequest};
use crate::App;
use crate::sessions::{NativeSession, TaskRow};

#[derive(Clone, Debug)]
pub struct ResumeChoice {
    pub source: NativeSession,
    /// `None` for the session's own agent.
    pub target: Option<Agent>,
    /// `None` for the session's own directory.
    pub cwd: Option<PathBuf>,
}

#[derive(Debug)]
pub enum ChoiceCheck {
    Ready(ResumeChoice),
    /// With what to tell the user.
    NoAgent(String),
    /// The session's directory is gone, and `instead` continues in the current one.
    NoDirectory {
        directory: String,
        instead: ResumeChoice,
    },
}

impl ResumeChoice {
    /// The request of a front end that starts the agent.
    pub fn into_request(self) -> ResumeRequest {
        let request = ResumeRequest::new(ResumeFrom::Native(Box::new(self.source)), self.target);
        ResumeRequest { cwd: self.cwd, will_launch: true, ..request }
    }
}

impl App {
    /// The agents that a session could be handed to, but that are not installed.
    pub fn missing_agents(&self) -> Vec<Agent> {
        Agent::writable().filter(|agent| agent.program(&self.env).is_err()).collect()
    }

    /// A subagent stands for the session that started it.
    pub fn check_choice(&self, row: &TaskRow, target: Option<Agent>) -> ChoiceCheck {
        let (source, session) =
            baton_history::top_level(&self.env, row.source.source().clone(), row.session.clone());
        let source = NativeSession::new(source).unwrap_or_else(|| row.source.clone());
        if let Some(problem) = self.why_not_launchable(target.unwrap_or(source.agent())) {
            return ChoiceCheck::NoAgent(problem);
        }
        let choice = ResumeChoice { source, target, cwd: None };
        let Some(directory) = session.cwd.filter(|cwd| !self.env.resolve(Path::new(cwd)).is_dir()) else {
            return ChoiceCheck::Ready(choice);
        };
        ChoiceCheck::NoDirectory {
            directory,
            instead: ResumeChoice { cwd: Some(self.env.cwd().to_owned()), ..choice },
        }
    }

    fn why_not_launchable(&self, agent: Agent) -> Option<String> {
        if !Agent::writable().any(|each| each == agent) {
            return Some(format!("baton cannot start {}. Choose another agent.", agent.label()));
        }
        Some(match agent.program(&self.env).err()? {
            Error::NotInstalled { label, install_command, .. } => {
                format!("{label} is not installed. To get it:\n{install_command}")
            }
            error => baton_state::describe(&error),
        })
    }
}
