//! One thing that baton keeps in one file, as a function from the file's text to its new text.

use std::path::PathBuf;

use baton_state::Env;
use serde_json::Value;

use super::document::Document;
use super::{EditRefusal, Error, Hooks, Server, Syntax, file};

/// In every file that is baton's as a whole. A file without it is the user's.
const MARK: &str = "Written by `baton setup`";
const SKILL: &str = include_str!("SKILL.md");

#[derive(Clone, Debug)]
pub struct ConfigEntry {
    pub path: PathBuf,
    pub(crate) part: Part,
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Server(Syntax, Server),
    Hooks(Syntax, Hooks),
    Whole {
        name: &'static str,
        text: String,
    },
    /// With no value, it is taken out.
    Setting {
        key: String,
        value: Option<Value>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryState {
    Current,
    /// It is there, but not as this baton would write it.
    Stale {
        program: Option<String>,
    },
    Missing,
    /// baton wrote it, and something else has taken it out.
    Lost,
}

impl ConfigEntry {
    /// One of baton's own settings, as `table.key`. It stays when the rest is removed.
    pub fn setting(env: &Env, key: &str, value: impl Into<Value>) -> Self {
        Self {
            path: env.config_file(),
            part: Part::Setting { key: key.to_owned(), value: Some(value.into()) },
        }
    }

    pub fn no_setting(env: &Env, key: &str) -> Self {
        Self { path: env.config_file(), part: Part::Setting { key: key.to_owned(), value: None } }
    }

    pub(super) fn skill(path: PathBuf) -> Self {
        Self { path, part: Part::Whole { name: "skill", text: SKILL.to_owned() } }
    }

    /// JSON has no comments, so such a file brings the mark itself.
    pub(super) fn plugin(path: PathBuf, mut text: String) -> Self {
        if !text.contains(MARK) {
            text = format!(
                "// {MARK}, which replaces any edit. `baton setup --remove` takes it away.\n\n{text}"
            );
        }
        Self { path, part: Part::Whole { name: "plugin", text } }
    }

    pub(super) fn runs_hooks(&self) -> bool {
        matches!(self.part, Part::Hooks(..) | Part::Whole { name: "plugin", .. })
    }

    pub fn name(&self) -> &str {
        match &self.part {
            Part::Server(..) => "MCP server",
            Part::Hooks(..) => "hooks",
            Part::Whole { name, .. } => name,
            Part::Setting { key, .. } => key,
        }
    }

    /// The name, with the events of hooks or the value of a setting.
    pub fn description(&self) -> String {
        match &self.part {
            Part::Hooks(_, hooks) => format!("hooks ({})", hooks.events().join(", ")),
            Part::Setting { key, value: Some(value) } => format!("{key} = {value}"),
            _ => self.name().to_owned(),
        }
    }

    pub fn state(&self, env: &Env) -> Result<EntryState, Error> {
        let text = file::read(&self.path)?;
        let state = || -> Result<EntryState, EditRefusal> {
            if Some(self.added(text.as_deref())?) == text {
                return Ok(EntryState::Current);
            }
            if self.removed(text.as_deref())? == text {
                return Ok(if file::Receipt::load(env, &self.path).is_some() {
                    EntryState::Lost
                } else {
                    EntryState::Missing
                });
            }
            let program = match &self.part {
                Part::Server(_, server) => server.program(&self.document(text.as_deref())?),
                Part::Hooks(_, hooks) => hooks.program(&self.document(text.as_deref())?),
                Part::Whole { .. } | Part::Setting { .. } => None,
            };
            Ok(EntryState::Stale { program })
        };
        state().map_err(|reason| Error::Refused { path: self.path.clone(), reason })
    }

    pub(super) fn added(&self, text: Option<&str>) -> Result<String, EditRefusal> {
        match &self.part {
            Part::Server(_, server) => self.edit(text, |document| server.add(document)),
            Part::Hooks(_, hooks) => self.edit(text, |document| hooks.add(document)),
            Part::Whole { name, .. } if text.is_some_and(|text| !text.contains(MARK)) => {
                Err(EditRefusal::Foreign(format!("the {name} in it")))
            }
            Part::Whole { text, .. } => Ok(text.clone()),
            Part::Setting { key, value } => {
                let place: Vec<&str> = key.split('.').collect();
                self.edit(text, |document| match value {
                    Some(value) => document.set(&place, value),
                    None => document.remove(&place),
                })
            }
        }
    }

    /// `None` is no file.
    pub(super) fn removed(&self, text: Option<&str>) -> Result<Option<String>, EditRefusal> {
        let Some(content) = text else { return Ok(None) };
        match &self.part {
            Part::Server(_, server) => self.edit(text, |document| server.remove(document)).map(Some),
            Part::Hooks(_, hooks) => self.edit(text, |document| hooks.remove(document)).map(Some),
            Part::Whole { .. } if content.contains(MARK) => Ok(None),
            Part::Whole { .. } | Part::Setting { .. } => Ok(Some(content.to_owned())),
        }
    }

    fn document<'a>(&self, text: Option<&'a str>) -> Result<Document<'a>, EditRefusal> {
        match &self.part {
            Part::Server(syntax, server) => Document::new(*syntax, text, server.table.first().copied()),
            Part::Hooks(syntax, _) => Document::new(*syntax, text, Some("hooks")),
            Part::Whole { .. } | Part::Setting { .. } => Document::new(Syntax::Toml, text, None),
        }
    }

    fn edit(
        &self,
        text: Option<&str>,
        change: impl FnOnce(&mut Document) -> Result<(), EditRefusal>,
    ) -> Result<String, EditRefusal> {
        let mut document = self.document(text)?;
        change(&mut document)?;
        Ok(document.into_text())
    }
}
