//! What `baton setup` did, or would do.

use baton_agents::Agent;
use baton_agents::install::{ConfigChange, ConfigEntry};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::folders::OwnFolder;

/// The result of `baton setup`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SetupReport {
    /// False after a dry run, and if there was nothing to change.
    pub applied: bool,
    pub changes: Vec<SetupFileChange>,
    /// `install` or `uninstall`. Null if the login service stays as it is.
    pub service: Option<&'static str>,
    /// The baton program that the agents start.
    pub program: String,
    /// The environment variables that the agents start baton with, by name.
    #[serde(serialize_with = "as_map")]
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    pub variables: Vec<(String, String)>,
    /// Copies of the files as they were before the change.
    pub backups: Vec<String>,
    /// What the user still has to do.
    pub left: Vec<ManualStep>,
    /// The folders of baton's own that `--remove` leaves in place. Absent with `--purge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Vec<OwnFolder>>,
    /// The folders that `--purge` deletes. Absent without `--purge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<Vec<OwnFolder>>,
    /// Whether the daemon is still running after `--remove`.
    #[serde(skip)]
    pub daemon_remains: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SetupFileChange {
    /// Null for baton's own config.toml.
    pub agent: Option<&'static str>,
    pub path: String,
    /// `create`, `edit` or `delete`.
    pub action: &'static str,
    /// The kinds of baton's entries in the file, such as `MCP server`.
    pub entries: Vec<String>,
    /// The same entries in more detail.
    #[serde(skip)]
    pub descriptions: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ManualStep {
    pub agent: &'static str,
    pub text: String,
}

impl SetupFileChange {
    pub(super) fn new(agent: Option<Agent>, change: &ConfigChange) -> Self {
        Self {
            agent: agent.map(Agent::name),
            path: change.path.to_string_lossy().into_owned(),
            action: change.action.verb(),
            entries: change.entries.iter().map(|entry| entry.name().to_owned()).collect(),
            descriptions: change.entries.iter().map(ConfigEntry::description).collect(),
        }
    }
}

fn as_map<S: Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
