//! Changing one setting, or the file that holds them.

use std::path::Path;

use baton_agents::AgentShell;
use baton_agents::install::{ConfigChange, ConfigEntry, FileAction, SetupDirection};
use baton_identity::Identity;
use baton_inbox::InboxClient;
use baton_os::FileError;
use baton_state::{CONFIG_VARIABLE, Env, Origin, Settings};
use schemars::JsonSchema;
use serde::Serialize;
use toml::Value;

use super::config::{agent_keys, resolve_settings};
use crate::error::setup::edit_failure;
use crate::{App, AppError, Describe, Prompter};

/// The result of `baton config set` and `unset`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedSetting {
    pub key: String,
    /// What the file now says. Null if it says nothing.
    #[schemars(with = "Option<serde_json::Value>")]
    pub value: Option<Value>,
    /// The file.
    pub path: String,
}

/// An agent could otherwise lift its own limits with a file that it wrote.
pub fn with_config_file(env: Env, file: &Path, may_create: bool) -> Result<Env, AppError> {
    if AgentShell::of(&env).is_some() {
        return Err(AppError::usage("--config cannot be used from an agent's shell"));
    }
    let file = env.resolve(file);
    if !may_create {
        file.metadata().map_err(FileError::at("read", &file))?;
    }
    Ok(env.with_var(CONFIG_VARIABLE, file))
}

impl App {
    /// `words` is one value as it is typed or as TOML writes a list, or else the items of a list.
    pub fn set_setting(
        &self,
        key: &str,
        words: &[String],
        prompter: &dyn Prompter,
    ) -> Result<ChangedSetting, AppError> {
        self.refuse_inside_agent("config set")?;
        let given = match words {
            [one] => one.parse().ok().filter(Value::is_array).unwrap_or_else(|| one.as_str().into()),
            several => several.to_vec().into(),
        };
        let changed = self.settings_with(key, given)?;
        self.write_setting(key, changed.find(key).map(|setting| setting.value.clone()), prompter)
    }

    /// The key need not be a setting's if the file has it, so that a misspelt one can be removed.
    pub fn unset_setting(&self, key: &str, prompter: &dyn Prompter) -> Result<ChangedSetting, AppError> {
        self.refuse_inside_agent("config unset")?;
        let is_known = Settings::default().for_agents(&agent_keys())?.find(key).is_some();
        let removal = || self.plan_setting(ConfigEntry::no_setting(&self.env, key));
        if !is_known && removal()?.iter().all(|change| change.action != FileAction::Edit) {
            let origin = Origin::TYPED;
            return Err(baton_state::Error::UnknownSetting { key: key.to_owned(), origin }.into());
        }
        self.write_setting(key, None, prompter)
    }

    /// Fails if the setting does not take this value.
    pub(crate) fn settings_with(&self, key: &str, value: Value) -> Result<Settings, AppError> {
        if Settings::default().for_agents(&agent_keys())?.find(key).is_none() {
            return Err(
                baton_state::Error::UnknownSetting { key: key.to_owned(), origin: Origin::TYPED }.into()
            );
        }
        let changed = self.settings.clone().with(&self.env, key, value)?;
        check_use(&self.env, &changed, key)?;
        Ok(changed)
    }

    pub(crate) fn write_setting(
        &self,
        key: &str,
        value: Option<Value>,
        prompter: &dyn Prompter,
    ) -> Result<ChangedSetting, AppError> {
        let env = &self.env;
        let entry = match &value {
            Some(value) => ConfigEntry::setting(env, key, serde_json::json!(value)),
            None => ConfigEntry::no_setting(env, key),
        };
        if value.is_some() || env.config_file().exists() {
            for change in self.plan_setting(entry)? {
                change.apply(env).map_err(|error| edit_failure(None, error))?;
            }
        }
        match resolve_settings(env, &[]).map(|now| now.find(key).map(|setting| setting.origin.clone())) {
            Ok(Some(Origin::Variable(name))) => {
                prompter.warn(format!("{name} overrides this setting").into())
            }
            Ok(_) => {}
            Err(error) => prompter.warn(error.describe()),
        }
        if key == "network.mode" && value == Some("relay".into()) && self.settings.relay_url().is_none() {
            prompter.warn("relay mode also needs network.relay".into());
        }
        if key.starts_with("network.") {
            self.reload_network().into_iter().for_each(|warning| prompter.warn(warning));
        }
        Ok(ChangedSetting {
            key: key.to_owned(),
            value,
            path: env.config_file().to_string_lossy().into_owned(),
        })
    }

    /// Empty if the file would stay as it is.
    fn plan_setting(&self, entry: ConfigEntry) -> Result<Vec<ConfigChange>, AppError> {
        let planned = ConfigChange::plan(&self.env, &[entry], SetupDirection::Add);
        let mut changes = planned.map_err(|error| edit_failure(None, error))?;
        changes.retain(|change| change.action != FileAction::Keep);
        Ok(changes)
    }
}

/// Fails where the command that uses the setting would, although the value is of the right type.
pub(crate) fn check_use(env: &Env, settings: &Settings, key: &str) -> Result<(), AppError> {
    match key.split_once('.').map_or(key, |(table, _)| table) {
        "inbox" => _ = InboxClient::new(env, settings)?,
        "identity" => Identity::check_settings(env, settings)?,
        "run" => _ = crate::run::agents_in(settings)?,
        _ => {}
    }
    Ok(())
}
