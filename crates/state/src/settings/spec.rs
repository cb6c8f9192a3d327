//! What values a setting takes.

use std::net::SocketAddr;
use std::path::Path;

use baton_os::shell::Shell;
use toml::Value;

use super::Setting;
use crate::{Error, Origin};

/// The definition of one setting.
pub struct SettingSpec {
    /// One that ends in `.AGENT` stands for a key for each agent.
    pub key: &'static str,
    /// One sentence of Markdown, for users.
    pub description: &'static str,
    pub(super) kind: Kind,
    pub(super) default: fn() -> Value,
}

pub(super) enum Kind {
    Address,
    Boolean,
    Count {
        max: usize,
    },
    /// Only `config.toml` can set it, since any command line can carry a variable.
    FileOnly(&'static Kind),
    /// Never relative, which would let a project folder supply the file.
    FilePath,
    /// A list of such paths, or one.
    Folders,
    OneOf(&'static [&'static str]),
    Text,
    Url,
    /// A list, or one text that is split as a shell would split it.
    Words,
}

impl SettingSpec {
    /// An empty string or list means that the setting is not set.
    pub fn default_value(&self) -> Value {
        (self.default)()
    }

    /// The values that the setting takes, such as "true or false".
    pub fn values(&self) -> String {
        self.kind.values()
    }

    /// Whether a flag or an environment variable is refused for this setting.
    pub fn is_file_only(&self) -> bool {
        matches!(self.kind, Kind::FileOnly(_))
    }

    pub(super) fn is_per_agent(&self) -> bool {
        self.key.ends_with(".AGENT")
    }

    pub(super) fn covers(&self, key: &str) -> bool {
        self.key.strip_suffix("AGENT").map_or(self.key == key, |table| key.starts_with(table))
    }

    pub(super) fn unset(&self, key: &str) -> Setting {
        Setting { key: key.to_owned(), value: self.default_value(), origin: Origin::Default }
    }

    pub(super) fn check(&self, key: &str, given: Value, origin: Origin) -> Result<Setting, Error> {
        let expected = if self.is_file_only() && !matches!(origin, Origin::File(_)) {
            "set in config.toml".to_owned()
        } else if let Some(value) = self.parse(&self.kind, &given) {
            return Ok(Setting { key: key.to_owned(), value, origin });
        } else {
            self.values()
        };
        Err(Error::BadSetting { key: key.to_owned(), value: given.to_string(), origin, expected })
    }

    /// Flags and variables give every kind of value as a string.
    fn parse(&self, kind: &Kind, given: &Value) -> Option<Value> {
        let text = given.as_str().map(str::trim);
        let text_if = |is_valid: &dyn Fn(&str) -> bool| {
            let is_unset = |text: &str| text.is_empty() && self.default_value().as_str() == Some("");
            text.filter(|text| is_unset(text) || is_valid(text)).map(Value::from)
        };
        match *kind {
            Kind::Address => text_if(&|text| text.parse::<SocketAddr>().is_ok()),
            Kind::Boolean => given.as_bool().or_else(|| parse_bool(text?)).map(Value::from),
            Kind::Count { max } => {
                let number = given.as_integer().or_else(|| text?.replace('_', "").parse().ok());
                number.filter(|number| (1..=max as i64).contains(number)).map(Value::from)
            }
            Kind::FileOnly(kind) => self.parse(kind, given),
            Kind::FilePath => text_if(&is_anchored),
            Kind::Folders => {
                let folders: Vec<String> = Vec::from_value(given).or_else(|| Some(vec![text?.to_owned()]))?;
                folders.iter().all(|folder| is_anchored(folder)).then(|| folders.into())
            }
            Kind::OneOf(words) => text
                .and_then(|text| words.iter().copied().find(|word| text.eq_ignore_ascii_case(word)))
                .map(Value::from),
            Kind::Text => text.map(Value::from),
            Kind::Url => text_if(&|text| text.starts_with("https://") || text.starts_with("http://")),
            Kind::Words => {
                let words: Vec<String> = Vec::from_value(given).or_else(|| Shell::USERS.split(text?))?;
                (!words.iter().any(|word| is_joined_flag(word))).then(|| words.into())
            }
        }
    }
}

impl Kind {
    fn values(&self) -> String {
        match self {
            Self::Address => "an address and port, such as 192.168.1.5:7400".into(),
            Self::Boolean => "true or false".into(),
            Self::Count { max } => format!("a whole number from 1 to {max}"),
            Self::FileOnly(kind) => kind.values(),
            Self::FilePath => "a path that starts with / or ~/".into(),
            Self::Folders => "a list of folders, each starting with / or ~/".into(),
            Self::OneOf(words) => format!("one of {}", words.join(", ")),
            Self::Text => "a string".into(),
            Self::Url => "an http or https URL".into(),
            Self::Words => r#"a list with one string for each word, such as ["one", "two"]"#.into(),
        }
    }
}

fn is_anchored(path: &str) -> bool {
    let path = Path::new(path);
    path.is_absolute() || path.starts_with("~")
}

fn parse_bool(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// `["--model opus"]` would be one argument, which no agent takes.
fn is_joined_flag(word: &str) -> bool {
    word.starts_with('-') && word.split('=').next().is_some_and(|flag| flag.contains(' '))
}

/// The type of a getter. The value has been checked against its [`Kind`].
pub(super) trait FromValue<'a>: Default {
    fn from_value(value: &'a Value) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty: $convert:expr;)*) => {$(
        impl<'a> FromValue<'a> for $type {
            fn from_value(value: &'a Value) -> Option<Self> {
                let convert: fn(&'a Value) -> Option<Self> = $convert;
                convert(value)
            }
        }
    )*};
}

from_value! {
    bool: Value::as_bool;
    usize: |value| value.as_integer()?.try_into().ok();
    &'a str: Value::as_str;
    Vec<String>: |value| value.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect();
    Option<&'a str>: |value| value.as_str().filter(|text| !text.is_empty()).map(Some);
    Option<&'a Path>: |value| value.as_str().filter(|text| !text.is_empty()).map(Path::new).map(Some);
    Option<SocketAddr>: |value| value.as_str()?.parse().ok().map(Some);
}
