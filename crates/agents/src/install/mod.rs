//! baton's entries in an agent's configuration: the MCP server, hooks, a plugin and the skill.
//!
//! An agent's folder says which [`ConfigEntry`] goes in which file. Everything that edits a file is here.

mod change;
mod document;
mod entry;
mod file;
mod hooks;
mod json;
mod launch;
mod server;
mod set_aside;
mod toml;

use std::path::{Path, PathBuf};

use baton_os::fs::native;
use baton_state::{Env, Settings};
use serde_json::Value;

use document::Document;

pub use change::{AppliedChange, ConfigChange, FileAction, SetupDirection};
pub(crate) use entry::Part;
pub use entry::{ConfigEntry, EntryState};
pub(crate) use hooks::{Handler, Hooks};
pub use launch::Launch;
pub(crate) use launch::XDG;
pub(crate) use server::Server;

use crate::Agent;
use crate::launch::process;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot edit {}: {reason}", path.display())]
    Refused { path: PathBuf, reason: EditRefusal },
    #[error("{} keeps changing", path.display())]
    Busy { path: PathBuf },
    #[error("{} is not UTF-8, so it cannot be written in an agent's settings", path.display())]
    NotUtf8 { path: PathBuf },
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

/// Why a file is left as it is.
#[derive(Debug, thiserror::Error)]
pub enum EditRefusal {
    #[error("it is not valid {language}: {reason}")]
    Syntax { language: &'static str, reason: String },
    #[error("it is not UTF-8 text")]
    Encoding,
    #[error("{place} is not {expected}")]
    Shape { place: String, expected: &'static str },
    #[error("it has the key \"{0}\" twice")]
    Duplicate(String),
    #[error("{0} is not baton's")]
    Foreign(String),
    #[error("it is read-only")]
    ReadOnly,
}

/// The language of a file of settings. It is no more lenient than the agent that reads the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JsonWithComments,
    /// Comments and trailing commas.
    Jsonc,
    Toml,
}

/// Something in an agent's own settings that keeps baton from working, and that is the user's to change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub problem: String,
    pub remedy: String,
}

/// The part of an agent's folder that knows its configuration.
pub(crate) trait Installer: Sync {
    /// Where its plugins and skills go.
    fn config_dir(&self, env: &Env) -> PathBuf;

    /// Variables that move its folders, and other programs' too.
    fn shared_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Its MCP entry and its hooks.
    fn entries(&self, _env: &Env, _launch: &Launch) -> Vec<ConfigEntry> {
        Vec::new()
    }

    fn obstacles(&self, _env: &Env) -> Vec<Obstacle> {
        Vec::new()
    }

    /// What baton cannot do for it on this system or with its present settings.
    fn limit(&self, _env: &Env) -> Option<&'static str> {
        None
    }

    /// What to expect after set-up.
    fn advice(&self) -> Option<&'static str> {
        None
    }
}

impl Agent {
    /// An editor's extension brings a program of its own, so the folder is enough.
    pub fn is_present(self, env: &Env) -> bool {
        self.program(env).is_ok()
            || self.0.installer.is_some_and(|installer| installer.config_dir(env).is_dir())
    }

    /// Runs its program to ask.
    pub fn version(self, env: &Env) -> Result<String, crate::Error> {
        let program = self.program(env)?;
        // Some agents make their folders even for this, so those are pointed at one to throw away.
        // HOME stays, since version managers find the real program through it.
        let scratch = env.temporary_folder("baton-version-")?;
        let mut command = env.command(program);
        command.arg("--version").envs(self.folder_variables().iter().map(|name| (name, scratch.path())));
        process::version(&mut command)
    }

    fn folder_variables(self) -> Vec<&'static str> {
        [self.location_variables(), self.0.installer.map_or(&[], Installer::shared_variables)].concat()
    }

    /// Everything that set-up gives it, as baton's settings are now.
    pub fn entries(self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let builds = Settings::resolve(env, &[]).is_ok_and(|settings| settings.store_auto_build());
        self.entries_for(env, launch, builds)
    }

    /// The same, if `store.auto_build` were `builds`.
    pub fn entries_for(self, env: &Env, launch: &Launch, builds: bool) -> Vec<ConfigEntry> {
        let Some(installer) = self.0.installer else { return Vec::new() };
        let dir = installer.config_dir(env);
        let mut entries = installer.entries(env, launch);
        for entry in &mut entries {
            if let Part::Hooks(_, hooks) = &mut entry.part {
                hooks.builds = builds;
            }
        }
        entries.extend(self.messenger().plugin().iter().map(|file| {
            let text = file.text(self, std::slice::from_ref(&launch.program), &launch.variables);
            ConfigEntry::plugin(dir.join(file.path), text)
        }));
        entries.push(ConfigEntry::skill(dir.join("skills/baton/SKILL.md")));
        entries.iter_mut().for_each(|entry| entry.path = native(&entry.path).into());
        entries
    }

    /// Whether it runs baton at the start of each turn.
    pub fn has_hooks(self, env: &Env, launch: &Launch) -> bool {
        let mut hooks = self.entries(env, launch).into_iter().filter(ConfigEntry::runs_hooks).peekable();
        hooks.peek().is_some()
            && hooks.all(|entry| entry.state(env).is_ok_and(|state| state == EntryState::Current))
            && self.obstacles(env).is_empty()
    }

    pub fn obstacles(self, env: &Env) -> Vec<Obstacle> {
        self.0.installer.map(|installer| installer.obstacles(env)).unwrap_or_default()
    }

    pub fn limit(self, env: &Env) -> Option<&'static str> {
        self.0.installer?.limit(env)
    }

    pub fn advice(self) -> Option<&'static str> {
        self.0.installer?.advice()
    }
}

impl Obstacle {
    /// One that `key` in the file at `path` causes.
    pub(crate) fn setting(problem: &str, key: &str, path: &Path) -> Self {
        Self { problem: problem.to_owned(), remedy: format!("take {key} out of {}", path.display()) }
    }
}

/// What a file holds. Null if it is missing or damaged, which its entries report.
pub(crate) fn settings(path: &Path, syntax: Syntax) -> Value {
    let text = file::read(path).ok().flatten();
    text.and_then(|text| Some(Document::new(syntax, Some(&text), None).ok()?.into_value()))
        .unwrap_or_default()
}

/// Whether `list` is a list that has baton's name in it.
pub(crate) fn names_baton(list: &Value) -> bool {
    list.as_array().is_some_and(|names| names.iter().any(|name| name == server::NAME))
}
