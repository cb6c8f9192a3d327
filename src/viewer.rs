//! What a command may show when an agent runs it: no more than that agent's MCP tools would.

use std::time::Duration;

use baton_agents::AgentShell;
use baton_agents::live::Process;
use baton_history::view::{OwnProject, View};
use baton_live::Client;
use baton_state::SessionKey;

use crate::Context;
use crate::error::CliError;

/// For a daemon that the command can do without.
const PATIENCE: Duration = Duration::from_secs(2);

impl Context {
    /// `None` outside any agent, where the user sees everything.
    pub fn agent_view(&self) -> Result<Option<View>, CliError> {
        Ok(self
            .agent_sessions()
            .map(|sessions| View::for_agent(&self.env, &self.settings, &sessions))
            .transpose()?)
    }

    /// `None` outside any agent, and for one that may read every project.
    pub fn agent_project(&self) -> Option<OwnProject> {
        OwnProject::of(&self.env, &self.settings, &self.agent_sessions()?)
    }

    pub fn is_inside_agent(&self) -> bool {
        AgentShell::of(&self.env).is_some()
    }

    /// The sessions that the agent works in, as far as its variables or its hooks have said.
    pub fn agent_sessions(&self) -> Option<Vec<SessionKey>> {
        let AgentShell { agent, mut sessions, .. } = AgentShell::of(&self.env)?;
        if let Some(agent) = agent.filter(|_| sessions.is_empty()) {
            let announced =
                Client::if_running(&self.env).with_patience(PATIENCE).session_of(agent, Process::ancestors());
            sessions.extend(announced.ok().flatten().map(|who| who.key()));
        }
        Some(sessions)
    }
}
