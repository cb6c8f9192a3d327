//! The changes that `baton setup` will make, for the user to see before any is made.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_agents::install::{ConfigChange, ConfigEntry, FileAction, Launch, SetupDirection};
use baton_live::service::LoginService;
use baton_state::Env;

use super::folders::OwnFolder;
use super::report::SetupFileChange;
use super::request::{SetupAction, SetupRequest};
use crate::AppError;
use crate::error::setup::edit_failure;

pub struct SetupPlan {
    pub(super) request: SetupRequest,
    pub(super) launch: Launch,
    pub(super) steps: Vec<Step>,
    /// The service to install or to uninstall.
    pub(super) service: Option<LoginService>,
    pub(super) folders_to_delete: Vec<OwnFolder>,
}

#[derive(Debug)]
pub struct ServiceChange {
    /// `install` or `uninstall`.
    pub action: &'static str,
    pub path: PathBuf,
    pub manager: &'static str,
}

/// The changes to one agent's files or, with no agent, to baton's own config.toml.
pub(super) struct Step {
    pub agent: Option<Agent>,
    pub changes: Vec<ConfigChange>,
}

impl Step {
    pub fn plan(
        env: &Env,
        agent: Option<Agent>,
        entries: &[ConfigEntry],
        direction: SetupDirection,
    ) -> Result<Self, AppError> {
        let changes =
            ConfigChange::plan(env, entries, direction).map_err(|error| edit_failure(agent, error))?;
        Ok(Self { agent, changes })
    }

    pub fn is_empty(&self) -> bool {
        self.pending().next().is_none()
    }

    fn pending(&self) -> impl Iterator<Item = &ConfigChange> {
        self.changes.iter().filter(|change| change.action != FileAction::Keep)
    }
}

impl SetupPlan {
    pub fn is_adding(&self) -> bool {
        matches!(self.request.action, SetupAction::Add(_))
    }

    pub fn is_empty(&self) -> bool {
        self.steps.iter().all(Step::is_empty) && self.service.is_none() && self.folders_to_delete.is_empty()
    }

    /// Whether running the plan asks the user to confirm it.
    pub fn needs_confirmation(&self) -> bool {
        self.will_write() && !self.request.is_agreed
    }

    pub(super) fn will_write(&self) -> bool {
        !self.request.is_dry_run && !self.is_empty()
    }

    /// The files of one agent are next to each other.
    pub fn files(&self) -> Vec<SetupFileChange> {
        let steps = self.steps.iter();
        steps.flat_map(|step| step.pending().map(|change| SetupFileChange::new(step.agent, change))).collect()
    }

    pub fn service(&self) -> Option<ServiceChange> {
        let action = if self.is_adding() { "install" } else { "uninstall" };
        self.service.as_ref().map(|service| ServiceChange {
            action,
            path: service.path(),
            manager: service.manager(),
        })
    }

    pub fn folders_to_delete(&self) -> &[OwnFolder] {
        &self.folders_to_delete
    }

    /// How the agents will start baton, if the plan adds an entry to any agent.
    pub fn launch(&self) -> Option<&Launch> {
        let changes_an_agent = self.steps.iter().any(|step| step.agent.is_some() && !step.is_empty());
        (self.is_adding() && changes_an_agent).then_some(&self.launch)
    }

    /// Whether baton will start to keep the sessions that their agent is about to delete.
    pub fn turns_on_archive(&self) -> bool {
        let mut entries = self.steps.iter().flat_map(Step::pending).flat_map(|change| &change.entries);
        self.is_adding() && entries.any(|entry| entry.description() == "archive.before_cleanup = true")
    }
}
