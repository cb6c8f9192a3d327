//! Hooks: `hooks.<event>` is a list of groups, each with a matcher and a list of handlers.
//!
//! baton appends a group of its own and updates it where it is, so the user's hooks never move.

use baton_os::platform::IS_WINDOWS;
use baton_os::shell::{Invocation, Shell};
use serde_json::{Value, json};

use super::EditRefusal;
use super::document::Document;
use super::launch::{self, Launch};
use crate::Agent;
use crate::live::HookSpec;

#[derive(Clone, Debug)]
pub(crate) struct Hooks {
    agent: Agent,
    command: String,
    shell: Shell,
    names_shell: bool,
    /// In the agent's own unit.
    timeout: u32,
    keeps_positions: bool,
    /// Whether those that only start builds into the store are wanted.
    pub(super) builds: bool,
}

/// One of baton's handlers in a file.
pub(crate) struct Handler {
    pub event: String,
    pub group: usize,
    pub index: usize,
    pub matcher: Option<String>,
    pub fields: Value,
    program: String,
}

impl Hooks {
    /// For an agent that runs hooks in the user's usual shell.
    pub fn new(agent: Agent, launch: &Launch, timeout: u32) -> Self {
        Self::for_shell(agent, launch, timeout, Shell::USERS)
    }

    pub fn for_shell(agent: Agent, launch: &Launch, timeout: u32, shell: Shell) -> Self {
        Self {
            agent,
            command: launch.command_line("hook", agent, shell),
            shell,
            names_shell: false,
            timeout,
            keeps_positions: false,
            builds: false,
        }
    }

    /// For an agent that has a choice of shells on Windows, and lets a hook make it.
    pub fn naming_shell(self) -> Self {
        Self { names_shell: IS_WINDOWS, ..self }
    }

    /// For an agent that knows a hook by its position: a group that others follow is emptied, not removed.
    pub fn keeping_positions(self) -> Self {
        Self { keeps_positions: true, ..self }
    }

    /// baton's handlers among `events`, in order.
    pub fn find(agent: Agent, events: &Value) -> Vec<Handler> {
        let mut found = Vec::new();
        for (event, groups) in events.as_object().into_iter().flatten() {
            for (group, content) in groups.as_array().into_iter().flatten().enumerate() {
                for (index, fields) in content["hooks"].as_array().into_iter().flatten().enumerate() {
                    let Some(program) = program(agent, fields) else { continue };
                    let (event, fields) = (event.clone(), fields.clone());
                    let matcher = content["matcher"].as_str().map(str::to_owned);
                    found.push(Handler { event, group, index, matcher, fields, program });
                }
            }
        }
        found
    }

    pub(super) fn events(&self) -> Vec<&'static str> {
        self.wanted().map(|spec| spec.event).collect()
    }

    pub(super) fn program(&self, document: &Document) -> Option<String> {
        self.present(document).pop().map(|handler| handler.program)
    }

    pub(super) fn add(&self, document: &mut Document) -> Result<(), EditRefusal> {
        // Those that an earlier version wanted go, and so do copies.
        let unwanted = |handlers: Vec<Handler>| {
            let mut wanted: Vec<_> = self.wanted().collect();
            handlers.into_iter().find(|it| {
                let found = wanted.iter().position(|spec| it.is_for(spec.event, spec.matcher));
                found.map(|index| wanted.remove(index)).is_none()
            })
        };
        while let Some(handler) = unwanted(self.present(document)) {
            self.take_out(document, &handler)?;
        }
        for spec in self.wanted() {
            match self.present(document).iter().find(|it| it.is_for(spec.event, spec.matcher)) {
                Some(handler) => self.update(document, handler)?,
                None => self.append(document, spec.event, spec.matcher)?,
            }
        }
        Ok(())
    }

    pub(super) fn remove(&self, document: &mut Document) -> Result<(), EditRefusal> {
        self.present(document).iter().rev().try_for_each(|handler| self.take_out(document, handler))
    }

    fn wanted(&self) -> impl Iterator<Item = &'static HookSpec> {
        self.agent.hooks().iter().filter(|spec| self.builds || !spec.is_for_builds())
    }

    fn present(&self, document: &Document) -> Vec<Handler> {
        document.get(&["hooks"]).map(|events| Self::find(self.agent, events)).unwrap_or_default()
    }

    /// Those of a handler that say what it runs.
    fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let shell = if self.shell == Shell::Posix { "bash" } else { "powershell" };
        [("command", self.command.as_str())].into_iter().chain(self.names_shell.then_some(("shell", shell)))
    }

    /// A timeout that the user chose stays.
    fn update(&self, document: &mut Document, handler: &Handler) -> Result<(), EditRefusal> {
        let (group, index) = (handler.group.to_string(), handler.index.to_string());
        let place = |key| ["hooks", &handler.event, &group, "hooks", &index, key];
        self.fields().try_for_each(|(key, value)| document.set(&place(key), &value.into()))?;
        document.set(&place("timeout"), handler.fields.get("timeout").unwrap_or(&self.timeout.into()))
    }

    fn append(&self, document: &mut Document, event: &str, matcher: Option<&str>) -> Result<(), EditRefusal> {
        let mut group = matcher.map_or_else(|| json!({}), |matcher| json!({ "matcher": matcher }));
        let mut handler = json!({ "type": "command" });
        self.fields().for_each(|(key, value)| handler[key] = value.into());
        handler["timeout"] = self.timeout.into();
        group["hooks"] = json!([handler]);
        match document.get(&["hooks", event]) {
            None => document.set(&["hooks", event], &json!([group])),
            Some(Value::Array(groups)) => document.set(&["hooks", event, &groups.len().to_string()], &group),
            Some(_) => Err(EditRefusal::Shape { place: format!("hooks.{event}"), expected: "a list" }),
        }
    }

    fn take_out(&self, document: &mut Document, handler: &Handler) -> Result<(), EditRefusal> {
        let (event, group, index) = (&handler.event, handler.group.to_string(), handler.index.to_string());
        let is_alone = handler.index == 0 && document.get(&["hooks", event, &group, "hooks", "1"]).is_none();
        let is_followed = document.get(&["hooks", event, &(handler.group + 1).to_string()]).is_some();
        if !is_alone || (self.keeps_positions && is_followed) {
            return document.remove(&["hooks", event, &group, "hooks", &index]);
        }
        document.remove(&["hooks", event, &group])?;
        document.prune(&["hooks", event])
    }
}

impl Handler {
    fn is_for(&self, event: &str, matcher: Option<&str>) -> bool {
        self.event == event && self.matcher.as_deref() == matcher
    }
}

/// A script of the user's that runs baton among other things is not baton's.
fn program(agent: Agent, handler: &Value) -> Option<String> {
    let Invocation { variables, words } = Shell::parse_line(handler["command"].as_str()?)?;
    let pinnable = |(name, _): &(String, String)| launch::pinnable().find(|known| known == name);
    let names: Vec<&str> =
        variables.iter().map(pinnable).collect::<Option<_>>().filter(|_| words.len() == 4)?;
    Launch::program_in(&words, names.starts_with(&launch::XDG), "hook", agent)
}
