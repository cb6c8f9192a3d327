//! The one place where settings are resolved: a flag, then `BATON_<TABLE>_<KEY>`, then
//! `config.toml`, then the default.

use std::fmt;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use baton_session::handover::{DEFAULT_BUDGET, MAX_BUDGET};
use baton_session::text;
use toml::{Table, Value};

use crate::{Env, Error};

struct Spec {
    key: &'static str,
    shape: Shape,
    default: fn() -> Value,
}

enum Shape {
    Boolean,
    /// A boolean that only `config.toml` can set, since any command line can carry a variable.
    Permission,
    /// Never relative, which would let a project folder supply the file.
    Path,
    Count {
        most: usize,
    },
    OneOf(&'static [&'static str]),
    Text,
    Address,
    Url,
}

const SPECS: &[Spec] = &[
    Spec { key: "archive.enabled", shape: Shape::Boolean, default: || false.into() },
    Spec { key: "claude.channel", shape: Shape::Boolean, default: || false.into() },
    Spec { key: "github.api_url", shape: Shape::Url, default: || "https://api.github.com".into() },
    Spec { key: "identity.name", shape: Shape::Text, default: || "".into() },
    Spec { key: "identity.ssh_key", shape: Shape::Path, default: || "".into() },
    Spec { key: "live.messages_per_minute", shape: Shape::Count { most: 1_000_000 }, default: || 10.into() },
    Spec { key: "live.reply_depth", shape: Shape::Count { most: 1_000_000 }, default: || 8.into() },
    Spec { key: "network.listen", shape: Shape::Address, default: || "".into() },
    Spec {
        key: "network.mode",
        shape: Shape::OneOf(&["local", "lan", "tailscale", "relay"]),
        default: || "local".into(),
    },
    Spec {
        key: "resume.budget",
        shape: Shape::Count { most: MAX_BUDGET },
        default: || Value::Integer(DEFAULT_BUDGET as i64),
    },
    Spec { key: "security.allow_in_agents", shape: Shape::Permission, default: || false.into() },
    Spec { key: "ui.color", shape: Shape::OneOf(&["auto", "always", "never"]), default: || "auto".into() },
    Spec {
        key: "ui.language",
        shape: Shape::OneOf(&["auto", "en", "zh", "zh-CN"]),
        default: || "auto".into(),
    },
    Spec { key: "ui.pager", shape: Shape::Text, default: || "auto".into() },
];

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
        Self(SPECS.iter().map(Spec::unset).collect())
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
        SPECS.iter().map(resolve).collect::<Result<_, _>>().map(Self)
    }

    pub fn keys() -> impl Iterator<Item = &'static str> {
        SPECS.iter().map(|spec| spec.key)
    }

    pub fn all(&self) -> &[Setting] {
        &self.0
    }

    /// Whether commands that look at the history archive it first.
    pub fn archive_enabled(&self) -> bool {
        self.get("archive.enabled").and_then(Value::as_bool) == Some(true)
    }

    /// Whether messages reach this agent as notifications from its MCP server.
    pub fn uses_channel(&self, agent: &str) -> bool {
        self.get(&format!("{agent}.channel")).and_then(Value::as_bool) == Some(true)
    }

    /// The size of a hand-off, in tokens.
    pub fn budget(&self) -> usize {
        self.count("resume.budget")
    }

    /// How often one session can send or publish.
    pub fn messages_per_minute(&self) -> usize {
        self.count("live.messages_per_minute")
    }

    /// How many messages can follow each other with no word from a person.
    pub fn reply_depth(&self) -> usize {
        self.count("live.reply_depth")
    }

    /// The name on the user's card, if they chose one.
    pub fn identity_name(&self) -> Option<&str> {
        Some(self.text("identity.name")).filter(|name| !name.is_empty())
    }

    /// The SSH key to sign with, if the user named one. It may start with `~`.
    pub fn ssh_key(&self) -> Option<&Path> {
        Some(self.text("identity.ssh_key")).filter(|path| !path.is_empty()).map(Path::new)
    }

    /// Whether an agent may run the commands that send data away or grant trust.
    pub fn allow_in_agents(&self) -> bool {
        self.get("security.allow_in_agents").and_then(Value::as_bool) == Some(true)
    }

    pub fn color(&self) -> Color {
        match self.text("ui.color") {
            "always" => Color::Always,
            "never" => Color::Never,
            _ => Color::Auto,
        }
    }

    /// A command, `auto` or `never`.
    pub fn pager(&self) -> &str {
        self.text("ui.pager")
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

impl Spec {
    fn unset(&self) -> Setting {
        Setting { key: self.key, value: (self.default)(), origin: Origin::Default }
    }

    fn check(&self, given: Value, origin: Origin) -> Result<Setting, Error> {
        let text = given.as_str().map(str::trim);
        let (value, expected) = match self.shape {
            Shape::Permission if !matches!(origin, Origin::File(_)) => {
                (None, "set in config.toml".to_owned())
            }
            Shape::Boolean | Shape::Permission => {
                let from_text = || match text?.to_lowercase().as_str() {
                    "true" | "1" => Some(true),
                    "false" | "0" => Some(false),
                    _ => None,
                };
                (given.as_bool().or_else(from_text).map(Value::from), "true or false".to_owned())
            }
            Shape::Count { most } => {
                let number = given.as_integer().or_else(|| text?.replace('_', "").parse().ok());
                let valid = number.filter(|number| (1..=most as i64).contains(number));
                (valid.map(Value::Integer), format!("a whole number from 1 to {most}"))
            }
            Shape::OneOf(words) => {
                let word = words.iter().find(|word| text.is_some_and(|text| text.eq_ignore_ascii_case(word)));
                (word.map(|word| Value::from(*word)), format!("one of {}", words.join(", ")))
            }
            Shape::Text => (text.map(Value::from), "a string".to_owned()),
            Shape::Path => {
                let valid =
                    text.filter(|text| text.is_empty() || text.starts_with('/') || text.starts_with("~/"));
                (valid.map(Value::from), "a path that starts with / or ~/".to_owned())
            }
            Shape::Address => {
                let valid = text.filter(|text| text.is_empty() || text.parse::<SocketAddr>().is_ok());
                (valid.map(Value::from), "an address and port, such as 192.168.1.5:7400".to_owned())
            }
            Shape::Url => {
                let valid = text.filter(|text| text.starts_with("https://") || text.starts_with("http://"));
                (valid.map(Value::from), "an http or https URL".to_owned())
            }
        };
        match value {
            Some(value) => Ok(Setting { key: self.key, value, origin }),
            None => Err(Error::BadSetting { key: self.key, value: given.to_string(), origin, expected }),
        }
    }
}

fn variable_name(key: &str) -> String {
    format!("BATON_{}", key.replace('.', "_").to_uppercase())
}

/// The file's values by dotted key.
fn read_file(path: &Path) -> Result<Vec<(String, Value)>, Error> {
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        Err(error) => return Err(Error::io("read", path)(error)),
    };
    let source = text::decode(&bytes);
    let tables: Table = source.parse().map_err(|error: toml::de::Error| {
        let line = error
            .span()
            .and_then(|span| source.get(..span.start))
            .map(|before| before.matches('\n').count() + 1);
        let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
        Error::ConfigSyntax { path: path.to_owned(), reason: format!("{place}{}", error.message()) }
    })?;
    let flatten = |(name, value): (String, Value)| match value {
        Value::Table(table) => {
            table.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    Ok(tables.into_iter().flat_map(flatten).collect())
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
