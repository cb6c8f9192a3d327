//! The one place where settings are resolved: a flag, then `BATON_<TABLE>_<KEY>`, then
//! `config.toml`, then the default.

mod file;
mod spec;
mod table;

use std::collections::BTreeSet;
use std::path::Path;

use toml::Value;

use crate::{Env, Error, Origin};
use spec::FromValue;
pub use spec::SettingSpec;
use table::SPECS;

const PREFIX: &str = "BATON_";

/// A setting given on the command line.
#[derive(Clone, Debug)]
pub struct Flag {
    pub name: &'static str,
    pub key: &'static str,
    pub value: String,
}

/// The value in effect for one key.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub key: String,
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Color {
    Auto,
    Always,
    Never,
}

/// The checked value of every setting. Most of the getters are generated in `table.rs`.
#[derive(Clone, Debug)]
pub struct Settings(Vec<Setting>);

impl Default for Settings {
    fn default() -> Self {
        Self(SPECS.iter().filter(|spec| !spec.is_per_agent()).map(|spec| spec.unset(spec.key)).collect())
    }
}

impl Settings {
    /// It takes any name for an agent. [`Self::for_agents`] checks those.
    pub fn resolve(env: &Env, flags: &[Flag]) -> Result<Self, Error> {
        let path = env.config_file();
        let file = file::read(&path)?;
        let given = given_keys(env, &file, &path)?;
        let resolve = |spec: &SettingSpec, key: &str| {
            let variable = format!("{PREFIX}{}", key.replace('.', "_").to_uppercase());
            let from_flag = flags.iter().rfind(|flag| flag.key == key);
            let layers = [
                from_flag.map(|flag| (flag.value.as_str().into(), Origin::Flag(flag.name))),
                env.var(&variable).map(|value| (value.into(), Origin::Variable(variable.clone()))),
                file.iter()
                    .find(|(its, _)| its == key)
                    .map(|(_, value)| (value.clone(), Origin::File(path.clone()))),
            ];
            // A bad value is refused even where a higher layer hides it.
            let checked: Result<Vec<Setting>, Error> =
                layers.into_iter().flatten().map(|(value, origin)| spec.check(key, value, origin)).collect();
            Ok(checked?.into_iter().next().unwrap_or_else(|| spec.unset(key)))
        };
        let each = SPECS.iter().flat_map(|spec| {
            let per_agent =
                given.iter().map(String::as_str).filter(|key| spec.is_per_agent() && spec.covers(key));
            per_agent.chain((!spec.is_per_agent()).then_some(spec.key)).map(move |key| resolve(spec, key))
        });
        each.collect::<Result<_, _>>().map(Self)
    }

    /// `keys` are all that the agents have, such as `args.claude`. Those that are not set get their defaults.
    pub fn for_agents(mut self, keys: &[String]) -> Result<Self, Error> {
        for spec in SPECS.iter().filter(|spec| spec.is_per_agent()) {
            if let Some(unknown) = self.0.iter().find(|it| spec.covers(&it.key) && !keys.contains(&it.key)) {
                return Err(Error::UnknownSetting {
                    key: unknown.key.clone(),
                    origin: unknown.origin.clone(),
                });
            }
            let unset = keys.iter().filter(|key| spec.covers(key) && self.find(key).is_none());
            let unset: Vec<Setting> = unset.map(|key| spec.unset(key)).collect();
            self.0.extend(unset);
        }
        self.0.sort_by(|one, other| one.key.cmp(&other.key));
        Ok(self)
    }

    /// As they would be if `config.toml` gave `key` this value, which the user has just typed.
    pub fn with(mut self, env: &Env, key: &str, value: Value) -> Result<Self, Error> {
        let unknown = || Error::UnknownSetting { key: key.to_owned(), origin: Origin::TYPED };
        let spec = SPECS.iter().find(|spec| spec.covers(key)).ok_or_else(unknown)?;
        let mut checked = spec.check(key, value, Origin::File(env.config_file()));
        if let Err(Error::BadSetting { origin, .. }) = &mut checked {
            *origin = Origin::TYPED;
        }
        self.0.retain(|setting| setting.key != key);
        self.0.push(checked?);
        Ok(self)
    }

    /// The definition of every setting, in the order of the keys.
    pub fn specs() -> &'static [SettingSpec] {
        SPECS
    }

    pub fn keys() -> impl Iterator<Item = &'static str> {
        SPECS.iter().map(|spec| spec.key)
    }

    pub fn all(&self) -> &[Setting] {
        &self.0
    }

    /// Whether the user has set this key.
    pub fn is_given(&self, key: &str) -> bool {
        debug_assert!(self.find(key).is_some(), "{key} is not a setting");
        self.find(key).is_some_and(|setting| setting.origin != Origin::Default)
    }

    /// The extra arguments for an agent. An agent that has no such setting gets none.
    pub fn arguments(&self, agent: &str) -> Vec<String> {
        self.get(&format!("args.{agent}"))
    }

    /// Every folder of every `roots` setting, after the name of its agent.
    pub(crate) fn roots(&self) -> impl Iterator<Item = (&str, &Path)> {
        let lists =
            self.0.iter().filter_map(|it| Some((it.key.strip_prefix("roots.")?, it.value.as_array()?)));
        lists.flat_map(|(agent, roots)| {
            roots.iter().filter_map(move |it| Some((agent, Path::new(it.as_str()?))))
        })
    }

    /// Whether messages reach an agent as MCP notifications. False if it has no such setting.
    pub fn uses_channel(&self, agent: &str) -> bool {
        self.get(&format!("{agent}.channel"))
    }

    pub fn agents_read_all_projects(&self) -> bool {
        self.agent_history() == "all"
    }

    pub fn color(&self) -> Color {
        self.color_name().parse().unwrap_or(Color::Auto)
    }

    /// `None` if the locale decides.
    pub fn language(&self) -> Option<&str> {
        Some(self.language_name()).filter(|name| *name != "auto")
    }

    fn get<'a, T: FromValue<'a>>(&'a self, key: &str) -> T {
        self.find(key).and_then(|setting| T::from_value(&setting.value)).unwrap_or_default()
    }

    pub fn find(&self, key: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key == key)
    }
}

/// A misspelt key would otherwise be a setting that silently does nothing. Variables outside our
/// tables, such as a script's `BATON_BIN`, are ignored.
fn given_keys(env: &Env, file: &[(String, Value)], path: &Path) -> Result<BTreeSet<String>, Error> {
    let table = |key: &str| key.split_once('.').map(|(table, _)| table.to_owned());
    let in_variables = env.var_names().filter_map(|name| {
        let key = name.strip_prefix(PREFIX)?.to_lowercase().replacen('_', ".", 1);
        Settings::keys()
            .any(|known| table(known) == table(&key))
            .then(|| (key, Origin::Variable(name.to_owned())))
    });
    let in_file = file.iter().map(|(key, _)| (key.clone(), Origin::File(path.to_owned())));
    let check = |(key, origin): (String, Origin)| match SPECS.iter().any(|spec| spec.covers(&key)) {
        true => Ok(key),
        false => Err(Error::UnknownSetting { key, origin }),
    };
    in_file.chain(in_variables).map(check).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_sorted_and_each_default_is_valid() {
        assert!(Settings::keys().is_sorted_by(|one, next| one < next));
        for spec in SPECS {
            let checked =
                spec.check(spec.key, spec.default_value(), Origin::File("config.toml".into())).unwrap();
            assert_eq!(checked.value, spec.default_value(), "{}", spec.key);
            assert!(spec.description.ends_with('.') && !spec.description.contains(". "), "{}", spec.key);
        }
    }

    #[test]
    fn a_getter_of_each_type_returns_what_was_set() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::isolated(home.path())
            .with_var("BATON_ARGS_PI", "--model 'a b'")
            .with_var("BATON_CLAUDE_CHANNEL", "1")
            .with_var("BATON_IDENTITY_SSH_KEY", "~/key")
            .with_var("BATON_NETWORK_LISTEN", "127.0.0.1:7")
            .with_var("BATON_RESUME_BUDGET", "1_000")
            .with_var("BATON_UI_COLOR", "NEVER")
            .with_var("BATON_UI_LANGUAGE", "zh-cn");
        let set = Settings::resolve(&env, &[]).unwrap();
        assert_eq!(set.arguments("pi"), ["--model", "a b"]);
        assert_eq!([set.uses_channel("claude"), set.uses_channel("pi")], [true, false]);
        assert_eq!((set.ssh_key(), set.identity_name()), (Some(Path::new("~/key")), None));
        assert_eq!(set.network_listen().map(|address| address.port()), Some(7));
        assert_eq!((set.budget(), set.color(), set.language()), (1_000, Color::Never, Some("zh-CN")));
    }
}
