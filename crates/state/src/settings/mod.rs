//! The one place where settings are resolved: a flag, then `BATON_<TABLE>_<KEY>`, then
//! `config.toml`, then the default.

mod general;
mod inbox;
mod network;
mod spec;

use std::fmt;
use std::path::{Path, PathBuf};

use baton_os::fs;
use baton_session::text;
use toml::{Table, Value};

use crate::{Env, Error};
use spec::Spec;

/// Of `config.toml`, which says so with `format = 1` or by saying nothing.
const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A setting given on the command line.
#[derive(Clone, Debug)]
pub struct Flag {
    pub name: &'static str,
    pub key: &'static str,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Flag(&'static str),
    Variable(String),
    File(PathBuf),
    Default,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub key: &'static str,
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    Auto,
    Always,
    Never,
}

/// Every setting, checked against its shape.
#[derive(Clone, Debug)]
pub struct Settings(Vec<Setting>);

impl Default for Settings {
    fn default() -> Self {
        Self(specs().map(Spec::unset).collect())
    }
}

impl Settings {
    pub fn resolve(env: &Env, flags: &[Flag]) -> Result<Self, Error> {
        let path = env.config_file();
        let file = read_file(&path)?;
        refuse_unknown(env, &file, &path)?;
        let resolve = |spec: &Spec| {
            let variable = variable_name(spec.key);
            let from_flag = flags.iter().rfind(|flag| flag.key == spec.key);
            let layers = [
                from_flag.map(|flag| (flag.value.as_str().into(), Origin::Flag(flag.name))),
                env.var(&variable).map(|value| (value.into(), Origin::Variable(variable.clone()))),
                file.iter()
                    .find(|(key, _)| key == spec.key)
                    .map(|(_, value)| (value.clone(), Origin::File(path.clone()))),
            ];
            // A bad value is refused even where a higher layer hides it.
            let checked: Result<Vec<Setting>, Error> =
                layers.into_iter().flatten().map(|(value, origin)| spec.check(value, origin)).collect();
            Ok(checked?.into_iter().next().unwrap_or_else(|| spec.unset()))
        };
        specs().map(resolve).collect::<Result<_, _>>().map(Self)
    }

    pub fn keys() -> impl Iterator<Item = &'static str> {
        specs().map(|spec| spec.key)
    }

    pub fn all(&self) -> &[Setting] {
        &self.0
    }

    /// Whether the user has set it.
    pub fn is_given(&self, key: &str) -> bool {
        self.0.iter().any(|setting| setting.key == key && setting.origin != Origin::Default)
    }

    fn is_on(&self, key: &str) -> bool {
        self.get(key).and_then(Value::as_bool) == Some(true)
    }

    /// A text that is not empty.
    fn given(&self, key: &str) -> Option<&str> {
        Some(self.text(key)).filter(|text| !text.is_empty())
    }

    fn count(&self, key: &str) -> usize {
        self.get(key).and_then(Value::as_integer).unwrap_or_default() as usize
    }

    fn text(&self, key: &str) -> &str {
        self.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|setting| setting.key == key).map(|setting| &setting.value)
    }
}

/// In the order of their keys.
fn specs() -> impl Iterator<Item = &'static Spec> {
    let mut specs: Vec<&Spec> =
        [general::SPECS, inbox::SPECS, network::SPECS].into_iter().flatten().collect();
    specs.sort_by_key(|spec| spec.key);
    specs.into_iter()
}

fn variable_name(key: &str) -> String {
    format!("BATON_{}", key.replace('.', "_").to_uppercase())
}

/// The file's values by dotted key.
fn read_file(path: &Path) -> Result<Vec<(String, Value)>, Error> {
    let bytes = match fs::read_at_most(path, MAX_FILE_BYTES) {
        Ok(bytes) => bytes,
        Err(error) if fs::is_absent(&error) => return Ok(Vec::new()),
        Err(error) => return Err(Error::io("read", path)(error)),
    };
    let source = text::decode_exactly(&bytes).map_err(Error::io("read", path))?;
    let mut tables: Table = source.parse().map_err(|error: toml::de::Error| {
        let line = error
            .span()
            .and_then(|span| source.get(..span.start))
            .map(|before| before.matches('\n').count() + 1);
        let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
        Error::ConfigSyntax { path: path.to_owned(), reason: format!("{place}{}", error.message()) }
    })?;
    tables.remove("format").map_or(Ok(()), |format| check_format(&format, path))?;
    let flatten = |(name, value): (String, Value)| match value {
        Value::Table(table) => {
            table.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    Ok(tables.into_iter().flat_map(flatten).collect())
}

fn check_format(format: &Value, path: &Path) -> Result<(), Error> {
    match format.as_integer().and_then(|number| u32::try_from(number).ok()) {
        Some(1..=FORMAT) => Ok(()),
        Some(found) if found > FORMAT => {
            Err(Error::NewerFormat { path: path.to_owned(), found, known: FORMAT })
        }
        _ => Err(Error::BadSetting {
            key: "format",
            value: format.to_string(),
            origin: Origin::File(path.to_owned()),
            expected: FORMAT.to_string(),
        }),
    }
}

/// A misspelt key would otherwise be a setting that silently does nothing. Variables outside our
/// tables, such as a script's `BATON_BIN`, are none of our business.
fn refuse_unknown(env: &Env, file: &[(String, Value)], path: &Path) -> Result<(), Error> {
    if let Some((key, _)) = file.iter().find(|(key, _)| Settings::keys().all(|known| known != key)) {
        return Err(Error::UnknownSetting { key: key.clone(), origin: Origin::File(path.to_owned()) });
    }
    for name in env.var_names().filter(|name| name.starts_with("BATON_")) {
        let key = name["BATON_".len()..].to_lowercase().replacen('_', ".", 1);
        let table = |key: &str| key.split_once('.').map(|(table, _)| table.to_owned());
        if Settings::keys().any(|known| table(known) == table(&key))
            && Settings::keys().all(|known| known != key)
        {
            return Err(Error::UnknownSetting { key, origin: Origin::Variable(name.to_owned()) });
        }
    }
    Ok(())
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(name) => f.write_str(name),
            Self::Variable(name) => f.write_str(name),
            Self::File(path) => path.display().fmt(f),
            Self::Default => f.write_str("default"),
        }
    }
}
