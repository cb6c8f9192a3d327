//! The agent whose shell baton is run from, as far as its variables show.

use baton_session::SessionKey;
use baton_state::Env;

use crate::Agent;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentShell {
    pub agent: Agent,
    /// The sessions that the variables name. There are several if one agent has started another.
    pub sessions: Vec<SessionKey>,
}

impl AgentShell {
    pub fn of(env: &Env) -> Option<Self> {
        let is_set = |name: &&str| env.var(name).is_some();
        let agent =
            Agent::ALL.iter().copied().find(|agent| agent.0.reader.env_markers().iter().any(is_set))?;
        let session = |agent: &Agent| {
            let id = agent
                .0
                .reader
                .env_markers()
                .iter()
                .filter(|name| name.ends_with("_ID"))
                .find_map(|name| env.var(name))?;
            Some(SessionKey::new(agent.name(), id))
        };
        let sessions = Agent::ALL.iter().filter_map(session).collect();
        Some(Self { agent, sessions })
    }

    /// The variables that any agent is known by.
    pub fn variables() -> impl Iterator<Item = &'static str> {
        Agent::ALL.iter().flat_map(|agent| agent.0.reader.env_markers()).copied()
    }
}
