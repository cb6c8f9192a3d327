//! What values a setting takes.

use std::net::SocketAddr;

use toml::Value;

use super::{Origin, Setting};
use crate::Error;

pub struct Spec {
    pub key: &'static str,
    pub shape: Shape,
    pub default: fn() -> Value,
}

pub enum Shape {
    Boolean,
    /// Only `config.toml` can set it, since any command line can carry a variable.
    InFileOnly(&'static Shape),
    /// Never relative, which would let a project folder supply the file.
    Path,
    Count {
        most: usize,
    },
    OneOf(&'static [&'static str]),
    Text,
    /// A list, or one text that is split as a shell would split it.
    Words,
    Address,
    Url,
}

impl Spec {
    pub fn unset(&self) -> Setting {
        Setting { key: self.key, value: (self.default)(), origin: Origin::Default }
    }

    pub fn check(&self, given: Value, origin: Origin) -> Result<Setting, Error> {
        let text = given.as_str().map(str::trim);
        let shape = match self.shape {
            Shape::InFileOnly(shape) if matches!(origin, Origin::File(_)) => shape,
            _ => &self.shape,
        };
        let (value, expected) = match *shape {
            Shape::InFileOnly(_) => (None, "set in config.toml".to_owned()),
            Shape::Boolean => {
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
            Shape::Words => {
                let list = given.as_array().filter(|words| words.iter().all(Value::is_str)).cloned();
                let words = list.map(Value::Array).or_else(|| shlex::split(text?).map(Value::from));
                // `["--model opus"]` would be one argument, which no agent takes.
                let is_joined = |word: &str| {
                    word.starts_with('-') && word.split('=').next().is_some_and(|flag| flag.contains(' '))
                };
                let is_sound = |words: &Value| {
                    words
                        .as_array()
                        .into_iter()
                        .flatten()
                        .filter_map(Value::as_str)
                        .all(|word| !is_joined(word))
                };
                (
                    words.filter(is_sound),
                    "a list with one string for each word, such as [\"--model\", \"opus\"]".to_owned(),
                )
            }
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
                let is_web = |text: &str| text.starts_with("https://") || text.starts_with("http://");
                let may_be_empty = (self.default)().as_str() == Some("");
                let valid = text.filter(|text| is_web(text) || (may_be_empty && text.is_empty()));
                (valid.map(Value::from), "an http or https URL".to_owned())
            }
        };
        match value {
            Some(value) => Ok(Setting { key: self.key, value, origin }),
            None => Err(Error::BadSetting { key: self.key, value: given.to_string(), origin, expected }),
        }
    }
}
