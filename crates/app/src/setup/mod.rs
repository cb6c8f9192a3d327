//! Adding baton to the agents, checking the installation, and running baton's service.

mod choices;
mod config;
mod config_change;
mod doctor;
mod folders;
mod plan;
mod report;
mod request;
mod run;
mod service;
mod status;

use baton_agents::Agent;
use baton_agents::install::Launch;
pub(crate) use config::agent_keys;
pub use config::{ConfigPaths, ConfigReport, SettingReport, SettingSource, resolve_settings};
pub use config_change::{ChangedSetting, with_config_file};
pub use doctor::{Check, DoctorReport};
pub use folders::OwnFolder;
pub use plan::{ServiceChange, SetupPlan};
pub use report::{ManualStep, SetupFileChange, SetupReport};
pub use request::{AddOptions, SetupAction, SetupPrompter, SetupRequest};
pub use service::{LoginServiceStatus, ServiceAction, ServiceStatus};
pub use status::{AgentSetup, EntrySetup, SetupStatus};

use crate::{App, AppError};

impl App {
    /// How agents and the service manager are to start this baton.
    pub fn launch(&self) -> Result<Launch, AppError> {
        Ok(Launch::new(&self.env, &crate::live::own_program()?)?)
    }
}

/// The agents in `named`, in the usual order. If none is named, every agent that baton can be added to.
fn select_agents(named: &[Agent]) -> Result<Vec<Agent>, AppError> {
    if let Some(agent) = named.iter().find(|agent| !Agent::installable().any(|other| other == **agent)) {
        let label = agent.label();
        return Err(AppError::usage(format!(
            "baton reads the sessions of {label}, but cannot be added to it"
        )));
    }
    Ok(Agent::installable().filter(|agent| named.is_empty() || named.contains(agent)).collect())
}
