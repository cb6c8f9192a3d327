//! The MCP entry is in `mcp-config.json`, and the hooks have a file of their own.

use std::path::PathBuf;

use baton_state::Env;

use super::{AGENT, Copilot, root};
use crate::install::{self, ConfigEntry, Hooks, Installer, Launch, Obstacle, Part, Server, Syntax};

const TIMEOUT_SECONDS: u32 = 5;

impl Installer for Copilot {
    fn config_dir(&self, env: &Env) -> PathBuf {
        root(env)
    }

    fn entries(&self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let server = Server::usual(AGENT, &["mcpServers"], launch);
        let hooks = Hooks::new(AGENT, launch, TIMEOUT_SECONDS);
        vec![
            ConfigEntry { path: root(env).join("mcp-config.json"), part: Part::Server(Syntax::Json, server) },
            ConfigEntry { path: root(env).join("hooks/baton.json"), part: Part::Hooks(Syntax::Json, hooks) },
        ]
    }

    fn obstacles(&self, env: &Env) -> Vec<Obstacle> {
        let path = root(env).join("settings.json");
        let are_off = install::settings(&path, Syntax::Jsonc)["disableAllHooks"] == true;
        Vec::from_iter(are_off.then(|| Obstacle::setting("hooks are turned off", "disableAllHooks", &path)))
    }

    fn advice(&self) -> Option<&'static str> {
        Some("it asks before using baton's tools, and a message to an idle session waits for its next turn")
    }
}
