//! The MCP entry is in `.claude.json`, and hooks are in `settings.json`.

use std::path::PathBuf;

use baton_state::Env;

use super::{AGENT, Claude, root};
use crate::install::{self, ConfigEntry, Hooks, Installer, Launch, Obstacle, Part, Server, Syntax};

const TIMEOUT_SECONDS: u32 = 5;

impl Installer for Claude {
    fn config_dir(&self, env: &Env) -> PathBuf {
        root(env)
    }

    fn entries(&self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let mut server = Server::usual(AGENT, &["mcpServers"], launch);
        server.fields["type"] = "stdio".into();
        let hooks = Hooks::new(AGENT, launch, TIMEOUT_SECONDS);
        let beside = env.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home().to_owned());
        vec![
            ConfigEntry { path: beside.join(".claude.json"), part: Part::Server(Syntax::Json, server) },
            ConfigEntry { path: root(env).join("settings.json"), part: Part::Hooks(Syntax::Json, hooks) },
        ]
    }

    fn obstacles(&self, env: &Env) -> Vec<Obstacle> {
        let path = root(env).join("settings.json");
        let settings = install::settings(&path, Syntax::Json);
        let checks = [
            (settings["disableAllHooks"] == true, "hooks are turned off", "disableAllHooks"),
            (
                settings["crossSessionInbound"] == "refuse",
                "messages from other sessions are refused",
                "crossSessionInbound",
            ),
        ];
        checks
            .iter()
            .filter(|check| check.0)
            .map(|(_, what, key)| Obstacle::setting(what, key, &path))
            .collect()
    }

    fn advice(&self) -> Option<&'static str> {
        Some("it asks before using baton's tools, unless you add mcp__baton to permissions.allow")
    }
}
