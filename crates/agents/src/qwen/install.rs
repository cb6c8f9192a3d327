//! The MCP entry and the hooks are both in `settings.json`.

use std::path::PathBuf;

use baton_state::Env;

use super::{AGENT, Qwen, root};
use crate::install::{
    self, ConfigEntry, Hooks, Installer, Launch, Obstacle, Part, Server, Syntax, names_baton,
};

const SYNTAX: Syntax = Syntax::JsonWithComments;
const TIMEOUT_SECONDS: u32 = 5;

impl Installer for Qwen {
    fn config_dir(&self, env: &Env) -> PathBuf {
        root(env)
    }

    fn entries(&self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let mut server = Server::usual(AGENT, &["mcpServers"], launch);
        // Otherwise the model has to look each tool up first.
        server.fields["alwaysLoadTools"] = true.into();
        let parts = [
            Part::Server(SYNTAX, server),
            Part::Hooks(SYNTAX, Hooks::new(AGENT, launch, TIMEOUT_SECONDS).naming_shell()),
        ];
        parts.map(|part| ConfigEntry { path: root(env).join("settings.json"), part }).into()
    }

    fn obstacles(&self, env: &Env) -> Vec<Obstacle> {
        let path = root(env).join("settings.json");
        let settings = install::settings(&path, SYNTAX);
        let is_refusing = settings["agents"]["crossSessionInbound"] == "refuse";
        let checks = [
            (settings["disableAllHooks"] == true, "hooks are turned off", "disableAllHooks"),
            (
                names_baton(&settings["mcp"]["excluded"]),
                "baton's MCP server is excluded",
                "baton's line in mcp.excluded",
            ),
            (is_refusing, "messages from other sessions are refused", "agents.crossSessionInbound"),
        ];
        checks
            .iter()
            .filter(|check| check.0)
            .map(|(_, what, key)| Obstacle::setting(what, key, &path))
            .collect()
    }

    fn limit(&self, _env: &Env) -> Option<&'static str> {
        crate::live::NO_WAKING
    }

    fn advice(&self) -> Option<&'static str> {
        Some(
            "it asks before using baton's tools, and a message that comes during a turn waits for that turn's end",
        )
    }
}
