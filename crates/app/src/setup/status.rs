//! Which agents are installed, and which of baton's entries each has.

use baton_agents::Agent;
use baton_agents::install::{ConfigEntry, EntryState};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError};

/// The result of `baton setup --list`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SetupStatus {
    pub agents: Vec<AgentSetup>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentSetup {
    pub agent: &'static str,
    /// Whether the agent's program or its folder was found.
    pub installed: bool,
    /// The entries that `baton setup` gives this agent.
    pub entries: Vec<EntrySetup>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct EntrySetup {
    pub name: String,
    pub path: String,
    /// `current`, `stale` (out of date), `missing`, `lost` (gone since setup) or `refused` (cannot be edited).
    pub state: &'static str,
}

impl App {
    /// With no agent `named`, it covers all that baton can be added to.
    pub fn setup_status(&self, named: &[Agent]) -> Result<SetupStatus, AppError> {
        let launch = self.launch()?;
        let status = |agent: Agent| AgentSetup {
            agent: agent.name(),
            installed: agent.is_present(&self.env),
            entries: agent.entries(&self.env, &launch).iter().map(|entry| self.entry_setup(entry)).collect(),
        };
        Ok(SetupStatus { agents: super::select_agents(named)?.into_iter().map(status).collect() })
    }

    fn entry_setup(&self, entry: &ConfigEntry) -> EntrySetup {
        let state = match entry.state(&self.env) {
            Ok(EntryState::Current) => "current",
            Ok(EntryState::Stale { .. }) => "stale",
            Ok(EntryState::Missing) => "missing",
            Ok(EntryState::Lost) => "lost",
            Err(_) => "refused",
        };
        EntrySetup { name: entry.name().to_owned(), path: entry.path.to_string_lossy().into_owned(), state }
    }
}
