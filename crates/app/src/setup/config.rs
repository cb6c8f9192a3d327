//! The settings in effect, and the folders in use.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_state::{Env, Error, Flag, Origin, Setting, Settings};
use schemars::JsonSchema;
use serde::Serialize;
use toml::Value;

use crate::App;

/// The result of `baton config`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ConfigReport {
    pub settings: Vec<SettingReport>,
    pub paths: ConfigPaths,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SettingReport {
    pub key: String,
    #[schemars(with = "serde_json::Value")]
    pub value: Value,
    /// The kind of place that the value came from.
    pub source: SettingSource,
    /// The flag, variable or file that the value came from.
    pub origin: String,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SettingSource {
    Flag,
    Environment,
    File,
    Default,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ConfigPaths {
    /// The path of config.toml, which may not exist.
    pub config: String,
    /// The folder of the keys, the archive, the store and received items.
    pub data: String,
    /// The folder of the databases, logs and backups.
    pub state: String,
    /// The folder of the search index.
    pub cache: String,
}

/// As [`Settings::resolve`], with a check of the agents' names.
pub fn resolve_settings(env: &Env, flags: &[Flag]) -> Result<Settings, Error> {
    Settings::resolve(env, flags)?.for_agents(&agent_keys())
}

/// The keys that stand for `args.AGENT` and `roots.AGENT`.
pub(crate) fn agent_keys() -> Vec<String> {
    let keys = |table: &'static str, has_it: fn(Agent) -> bool| {
        Agent::ALL
            .iter()
            .filter(move |agent| has_it(**agent))
            .map(move |agent| format!("{table}.{}", agent.name()))
    };
    keys("args", Agent::is_launchable).chain(keys("roots", Agent::has_roots)).collect()
}

impl App {
    pub fn config(&self) -> ConfigReport {
        let text = |path: PathBuf| path.to_string_lossy().into_owned();
        let paths = ConfigPaths {
            config: text(self.env.config_file()),
            data: text(self.env.data_dir()),
            state: text(self.env.state_dir()),
            cache: text(self.env.cache_dir()),
        };
        ConfigReport { settings: self.settings.all().iter().map(report).collect(), paths }
    }
}

fn report(Setting { key, value, origin }: &Setting) -> SettingReport {
    let source = match origin {
        Origin::Flag(_) => SettingSource::Flag,
        Origin::Variable(_) => SettingSource::Environment,
        Origin::File(_) => SettingSource::File,
        Origin::Default => SettingSource::Default,
    };
    SettingReport { key: key.clone(), value: value.clone(), source, origin: origin.to_string() }
}
