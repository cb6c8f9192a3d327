//! Who is asking. An agent sees and does less than the user, whether it runs a command or calls a tool.

use std::time::Duration;

use baton_agents::AgentShell;
use baton_history::shared::{OwnProject, View};
use baton_live::Client;
use baton_os::process::Process;
use baton_session::SessionKey;
use baton_state::Env;

use crate::{App, AppError, ErrorCode, message};

/// For a daemon that the command can do without.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(crate) enum Caller {
    User,
    /// An agent that runs baton as a command.
    AgentShell(AgentShell),
    /// An agent that calls a tool, with its session if that is known.
    AgentTool(Option<SessionKey>),
}

impl Caller {
    pub fn of(env: &Env) -> Self {
        AgentShell::of(env).map_or(Self::User, Self::AgentShell)
    }
}

impl App {
    /// The same baton, for one tool call from `session`.
    pub fn for_tool_call(&self, session: Option<SessionKey>) -> Self {
        Self { caller: Caller::AgentTool(session), ..self.clone() }
    }

    pub fn is_inside_agent(&self) -> bool {
        !matches!(self.caller, Caller::User)
    }

    /// What an agent may see. It is `None` for the user, who sees everything.
    pub fn agent_view(&self) -> Result<Option<View>, AppError> {
        let view = |sessions: Vec<SessionKey>| View::for_agent(&self.env, &self.settings, &sessions);
        Ok(self.agent_sessions().map(view).transpose()?)
    }

    /// `None` for the user, and for an agent that may read every project.
    pub fn agent_project(&self) -> Option<OwnProject> {
        OwnProject::of(&self.env, &self.settings, &self.agent_sessions()?)
    }

    /// The sessions that the agent works in, as far as its variables or its hooks have said.
    pub fn agent_sessions(&self) -> Option<Vec<SessionKey>> {
        match &self.caller {
            Caller::User => None,
            Caller::AgentTool(session) => Some(session.iter().cloned().collect()),
            Caller::AgentShell(AgentShell { agent, sessions }) if sessions.is_empty() => {
                let daemon = Client::if_running(&self.env).with_timeout(TIMEOUT);
                Some(daemon.session_of(*agent, Process::ancestors()).ok().flatten().into_iter().collect())
            }
            Caller::AgentShell(shell) => Some(shell.sessions.clone()),
        }
    }

    /// Guards whatever sends data away, grants trust or runs a store entry's commands. A model with a shell
    /// can run anything, so this stops accidents, and not an agent that hides its variables.
    pub fn refuse_inside_agent(&self, command: &str) -> Result<(), AppError> {
        let agent = match &self.caller {
            Caller::User => return Ok(()),
            Caller::AgentShell(_) if self.settings.allow_in_agents() => return Ok(()),
            Caller::AgentShell(shell) => shell.agent.label(),
            Caller::AgentTool(_) => "MCP",
        };
        Err(AppError::new(ErrorCode::Failed, message!("inside-agent", command = command, agent = agent))
            .hint(message!("hint-consent"))
            .hint(message!("hint-allow-agents", path = self.tilde(&self.env.config_file()))))
    }

    /// `path` for a message, with `~` for the home.
    pub(crate) fn tilde(&self, path: &std::path::Path) -> String {
        baton_session::path::with_tilde(&path.to_string_lossy(), &self.env.home().to_string_lossy())
    }
}
