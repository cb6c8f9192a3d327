//! What the user asks of `baton setup`.

use baton_agents::Agent;
use baton_link::NetworkMode;

use crate::Prompter;

#[derive(Debug)]
pub struct SetupRequest {
    pub action: SetupAction,
    /// If none is named: the installed agents when adding, and all agents when removing.
    pub agents: Vec<Agent>,
    /// Neither install nor remove the login service.
    pub skip_service: bool,
    /// The user has agreed in advance, and is asked nothing.
    pub is_agreed: bool,
    pub is_dry_run: bool,
}

#[derive(Debug)]
pub enum SetupAction {
    Add(AddOptions),
    Remove,
    /// Remove baton from the agents, and delete baton's own folders.
    Purge,
}

/// What is not given here is asked for, or stays as it is.
#[derive(Debug, Default)]
pub struct AddOptions {
    /// Archive every session.
    pub archive_all: bool,
    /// Do not archive the sessions that their agent is about to delete.
    pub no_archive: bool,
    /// Let agents read the history of every project.
    pub all_history: bool,
    /// Whether a session is built into the store when it compacts or ends.
    pub auto_build: Option<bool>,
    /// Install the login service.
    pub service: bool,
    pub network: Option<NetworkMode>,
    pub relay: Option<String>,
    /// The name that this host gives to others.
    pub host_name: Option<String>,
}

impl AddOptions {
    pub(super) fn names_network(&self) -> bool {
        self.network.is_some() || self.relay.is_some() || self.host_name.is_some()
    }
}

/// A front end that has a user to ask.
pub trait SetupPrompter: Prompter {
    /// Introduces the questions that follow.
    fn explain(&self, text: &str);
}
