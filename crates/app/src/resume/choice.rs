//! Whether a session can be resumed in an agent, asked while the user can still choose another.

use std::path::{Path, PathBuf};

use baton_agents::{Agent, Error, Source};

use super::request::{ResumeFrom, ResumeRequest};
use crate::sessions::{NativeSession, TaskRow};
use crate::{App, AppError, Prompter, usage};

#[derive(Clone, Debug)]
pub struct ResumeChoice {
    pub source: ResumeFrom,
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
        let request = ResumeRequest::new(self.source, self.target);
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
        let ResumeFrom::Native(native) = &row.source else {
            let problem =
                target.or(Agent::named(&row.session.agent)).and_then(|agent| match agent.is_writable() {
                    true => self.why_not_launchable(agent),
                    false => Some(format!("{}. Choose another agent.", cannot_reopen(agent))),
                });
            let choice = ResumeChoice { source: row.source.clone(), target, cwd: None };
            return problem.map_or(ChoiceCheck::Ready(choice), ChoiceCheck::NoAgent);
        };
        let (source, session) =
            baton_history::top_level(&self.env, native.source().clone(), row.session.clone());
        let native = NativeSession::new(source).map_or_else(|| native.clone(), Box::new);
        let agent = target.unwrap_or(native.agent());
        let choice = ResumeChoice { source: ResumeFrom::Native(native.clone()), target, cwd: None };
        if !agent.is_writable()
            && !self.can_reopen(native.source(), &choice.clone().into_request()).unwrap_or(false)
        {
            return ChoiceCheck::NoAgent(format!("{}. Choose another agent.", cannot_reopen(agent)));
        }
        if let Some(problem) = self.why_not_launchable(agent) {
            return ChoiceCheck::NoAgent(problem);
        }
        let Some(directory) = session.cwd.filter(|cwd| !self.env.resolve(Path::new(cwd)).is_dir()) else {
            return ChoiceCheck::Ready(choice);
        };
        ChoiceCheck::NoDirectory {
            directory,
            instead: ResumeChoice { cwd: Some(self.env.cwd().to_owned()), ..choice },
        }
    }

    /// Whether the session's own agent can go on with it as it is.
    pub(super) fn can_reopen(&self, source: &Source, request: &ResumeRequest) -> Result<bool, AppError> {
        let is_installed = source.agent().is_some_and(|agent| agent.program(&self.env).is_ok());
        let reopens = baton_handoff::reopens(&self.env, source, &request.options(&self.settings))?;
        Ok(reopens && (is_installed || !request.will_launch))
    }

    /// For a session of `own`, which baton cannot write. The agents that have room come first.
    pub(super) fn ask_for_target(&self, own: Agent, prompter: &dyn Prompter) -> Result<Agent, AppError> {
        let mut agents: Vec<Agent> =
            Agent::writable().filter(|agent| agent.program(&self.env).is_ok()).collect();
        agents.sort_by_cached_key(|agent| usage::current_limit(&self.env, *agent).is_some());
        let (problem, labels) =
            (cannot_reopen(own), Vec::from_iter(agents.iter().map(|agent| agent.label())));
        let ask = || prompter.choose(format!("{problem}. Go on in which agent?").into(), &labels);
        let chosen = (!agents.is_empty()).then(ask).transpose()?.flatten();
        chosen.map(|index| agents[index]).ok_or_else(|| {
            let names = Vec::from_iter(Agent::writable().map(Agent::name)).join(", ");
            AppError::usage(problem).hint(format!("choose an agent to go on in with --in AGENT: {names}"))
        })
    }

    fn why_not_launchable(&self, agent: Agent) -> Option<String> {
        Some(match agent.program(&self.env).err()? {
            Error::NotInstalled { label, install_command, .. } => {
                format!("{label} is not installed. To get it:\n{install_command}")
            }
            error => baton_state::describe(&error),
        })
    }
}

fn cannot_reopen(agent: Agent) -> String {
    format!("baton cannot reopen this session in {}", agent.label())
}
