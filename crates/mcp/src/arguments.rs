//! A tool's parameters. One description gives both the schema and the check, so they cannot differ.

use std::path::{Path, PathBuf};

use baton_agents::Agent;
use baton_app::AppError;
use baton_session::text::one_line;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

/// No list of kinds or tools has a reason to be longer, nor any word in one.
const LIST_LIMIT: usize = 128;
/// The most that Linux takes.
const PATH_BYTES: usize = 4 << 10;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub shape: Shape,
    /// Empty if the name says it all.
    pub about: &'static str,
    pub is_required: bool,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// Of at most so many bytes.
    Text(usize),
    Word(&'static [&'static str]),
    /// Of these words, or of any if there are none.
    List(&'static [&'static str]),
    Integer(i64, i64),
    Boolean,
    Agent,
    /// An agent that a session can be handed to.
    WritableAgent,
    Path,
    Time,
}

/// Those of one call, each of the right shape.
pub struct Arguments(Map<String, Value>);

pub const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, about, is_required: false }
}

pub const fn required(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter { name, shape, about, is_required: true }
}

impl Parameter {
    pub fn schema(&self) -> Value {
        let mut shape = match self.shape {
            Shape::Text(_) | Shape::Path | Shape::Time => json!({ "type": "string" }),
            Shape::Word(words) => json!({ "type": "string", "enum": words }),
            Shape::List([]) => json!({ "type": "array", "items": { "type": "string" } }),
            Shape::List(words) => json!({ "type": "array", "items": { "type": "string", "enum": words } }),
            Shape::Integer(least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
            Shape::Boolean => json!({ "type": "boolean" }),
            Shape::Agent | Shape::WritableAgent => json!({ "type": "string", "enum": self.agents() }),
        };
        if !self.about.is_empty() {
            shape["description"] = self.about.into();
        }
        shape
    }

    fn check(&self, value: &Value) -> Result<(), AppError> {
        let is_text = |test: &dyn Fn(&str) -> bool| value.as_str().is_some_and(test);
        let one_of =
            |words: &[&str]| (is_text(&|word| words.contains(&word)), format!("one of {}", words.join(", ")));
        let (fits, expected) = match self.shape {
            Shape::Text(most) => {
                (is_text(&|text| text.len() <= most), format!("a string of at most {most} bytes"))
            }
            Shape::Word(words) => one_of(words),
            Shape::Agent | Shape::WritableAgent => one_of(&self.agents()),
            Shape::List(words) => {
                let is_word =
                    |word: &str| word.len() <= LIST_LIMIT && (words.is_empty() || words.contains(&word));
                let items = value.as_array().filter(|items| items.len() <= LIST_LIMIT);
                let of = if words.is_empty() { "names".to_owned() } else { words.join(", ") };
                (
                    items.is_some_and(|items| items.iter().all(|item| item.as_str().is_some_and(is_word))),
                    format!("a short list of {of}"),
                )
            }
            Shape::Integer(least, most) => (
                value.as_i64().is_some_and(|number| (least..=most).contains(&number)),
                format!("a whole number from {least} to {most}"),
            ),
            Shape::Boolean => (value.is_boolean(), "true or false".to_owned()),
            Shape::Path => (
                is_text(&|path| path.len() <= PATH_BYTES && Path::new(path).is_absolute()),
                format!("an absolute path of at most {PATH_BYTES} bytes"),
            ),
            Shape::Time => (
                is_text(&|time| time.parse::<Timestamp>().is_ok()),
                "a time such as 2026-01-31T09:00:00Z".to_owned(),
            ),
        };
        if fits { Ok(()) } else { Err(AppError::usage(format!("{} must be {expected}", self.name))) }
    }

    fn agents(&self) -> Vec<&'static str> {
        match self.shape {
            Shape::WritableAgent => Agent::writable().map(Agent::name).collect(),
            _ => Agent::ALL.iter().map(|agent| agent.name()).collect(),
        }
    }
}

impl Arguments {
    /// Models write null or an empty string for an optional parameter that they do not mean to give.
    pub fn check(
        tool: &str,
        parameters: &[Parameter],
        mut given: Map<String, Value>,
    ) -> Result<Self, AppError> {
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
        if let Some(unknown) = given.keys().find(|name| !names.contains(&name.as_str())) {
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let unknown = one_line(unknown, LIST_LIMIT);
            return Err(AppError::usage(format!("{tool} has no parameter {unknown:?}; it has {known}")));
        }
        for parameter in parameters {
            match given.get(parameter.name).filter(|value| !value.is_null()) {
                None if parameter.is_required => {
                    return Err(AppError::usage(format!("{} is required", parameter.name)));
                }
                Some(value) if parameter.is_required || *value != "" => parameter.check(value)?,
                _ => drop(given.remove(parameter.name)),
            }
        }
        Ok(Self(given))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// One that the check has made sure of.
    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn integer<T: TryFrom<i64>>(&self, name: &str) -> Option<T> {
        self.0.get(name)?.as_i64()?.try_into().ok()
    }

    pub fn boolean(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub fn agent(&self, name: &str) -> Option<Agent> {
        Agent::named(self.text(name)?)
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.text(name).map(PathBuf::from)
    }

    pub fn time(&self, name: &str) -> Option<Timestamp> {
        self.text(name)?.parse().ok()
    }

    /// Those that are fields of `T`.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, AppError> {
        serde_json::from_value(self.0.clone().into()).map_err(|error| AppError::usage(error.to_string()))
    }
}
