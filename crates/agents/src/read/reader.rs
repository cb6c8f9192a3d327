//! The one capability that every agent has.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use baton_session::ToolCall;
use baton_state::Env;
use jiff::SignedDuration;

use super::json::Json;
use super::{Discovery, Format, Source};
use crate::Agent;

/// Where an agent keeps its sessions, beside the [`Format`] that they are in.
pub(crate) trait Reader: Format {
    /// Raise it when the same records are read as other events or another summary, so that the search index
    /// is built again. `tests/reading/versions.rs` notices most such changes.
    fn version(&self) -> u32;

    /// Lists its sessions from names and sizes, without opening a transcript.
    fn discover(&self, env: &Env, found: &mut Discovery);

    /// How long after its last change the agent deletes a session, if it does.
    fn retention(&self, _env: &Env) -> Option<SignedDuration> {
        None
    }

    /// The variables that say where its files are.
    fn location_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// The variable that the folders of its `roots` setting are values of.
    fn root_variable(&self) -> Option<&'static str> {
        self.location_variables().first().copied()
    }

    /// Variables that it sets for the commands that it runs, and that a user has no reason to set.
    fn env_markers(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether it sent this input to a hook that was set up for another agent.
    fn is_behind_hook(&self, _input: Json<'_>) -> bool {
        false
    }

    /// The MCP servers that a call used, by its naming. A handoff brings other agents' calls along,
    /// so a naming that is not distinctive counts only if the call is the agent's own.
    fn mcp_servers<'a>(&self, _call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        Vec::new()
    }

    /// The files of instructions that it would read in `dirs`, which lead from a project's root down to the
    /// session's directory. They need not exist.
    fn instruction_files(&self, _env: &Env, _dirs: &[&Path]) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl Agent {
    /// What was stored from its sessions holds only for as long as this number stays the same.
    pub fn reader_version(self) -> u32 {
        self.0.reader.version()
    }

    pub fn discover(self, env: &Env) -> Discovery {
        let mut found = Discovery::default();
        self.discover_into(env, &mut found);
        found
    }

    /// The same, added to what `found` has.
    pub fn discover_into(self, env: &Env, found: &mut Discovery) {
        let first = found.sources.len();
        found.earlier = first;
        self.0.reader.discover(env, found);
        env.further_roots(self.name()).for_each(|root| self.discover_further(env, root, first, found));
    }

    /// Adds the sessions in `root` to the agent's sources, which start at `first`.
    fn discover_further(self, env: &Env, root: &Path, first: usize, found: &mut Discovery) {
        let Some(variable) = self.0.reader.root_variable() else { return };
        if !root.is_dir() {
            return found.warnings.push(format!("roots.{}: {} is not a folder", self.name(), root.display()));
        }
        let cleared = self.location_variables().iter().fold(env.clone(), |env, name| env.with_var(name, ""));
        found.earlier = found.sources.len();
        self.0.reader.discover(&cleared.with_var(variable, root), found);
        let further = found.sources.split_off(found.earlier);
        let known = found.sources.iter().enumerate().skip(first);
        let places: HashMap<String, usize> =
            known.map(|(place, source)| (source.key.clone(), place)).collect();
        for source in further.into_iter().map(|source| Source { is_other_accounts: true, ..source }) {
            match places.get(&source.key).map(|place| &mut found.sources[*place]) {
                Some(known) if source.went_on_after(known) => *known = source,
                Some(_) => {}
                None => found.sources.push(source),
            }
        }
    }

    /// Whether a `roots` setting can name further folders of its sessions.
    pub fn has_roots(self) -> bool {
        self.0.reader.root_variable().is_some()
    }

    /// How long after its last change the agent deletes a session, if it does.
    pub fn retention(self, env: &Env) -> Option<SignedDuration> {
        self.0.reader.retention(env)
    }

    /// The variables that say where its files are.
    pub fn location_variables(self) -> &'static [&'static str] {
        self.0.reader.location_variables()
    }

    /// The MCP servers that a call used. One that comes with an agent holds only if that agent made the call.
    pub fn mcp_servers(call: &ToolCall) -> Vec<(&str, Option<Self>)> {
        let named = |is_own: bool| -> Vec<_> {
            let by = |agent: &Self| {
                let caller = is_own.then_some(*agent);
                agent.0.reader.mcp_servers(call, is_own).into_iter().map(move |server| (server, caller))
            };
            Self::ALL.iter().flat_map(by).filter(|(server, _)| !server.is_empty()).collect()
        };
        Some(named(false)).filter(|servers| !servers.is_empty()).unwrap_or_else(|| named(true))
    }
}
