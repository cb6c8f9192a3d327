//! The MCP entry and the hooks are both in `settings.json`.

use std::path::PathBuf;

use baton_state::Env;

use super::{AGENT, Gemini, root};
use crate::install::{
    self, ConfigEntry, Hooks, Installer, Launch, Obstacle, Part, Server, Syntax, names_baton,
};

const SYNTAX: Syntax = Syntax::JsonWithComments;
const TIMEOUT_MILLISECONDS: u32 = 5000;

impl Installer for Gemini {
    fn config_dir(&self, env: &Env) -> PathBuf {
        root(env)
    }

    fn entries(&self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let server = Part::Server(SYNTAX, Server::usual(AGENT, &["mcpServers"], launch));
        let hooks = Part::Hooks(SYNTAX, Hooks::new(AGENT, launch, TIMEOUT_MILLISECONDS));
        [server, hooks].map(|part| ConfigEntry { path: root(env).join("settings.json"), part }).into()
    }

    fn obstacles(&self, env: &Env) -> Vec<Obstacle> {
        let path = root(env).join("settings.json");
        let settings = install::settings(&path, SYNTAX);
        let (hooks, mcp) = (&settings["hooksConfig"], &settings["mcp"]);
        // A hook with no name goes by its command.
        let handlers = Hooks::find(AGENT, &settings["hooks"]);
        let mut disabled = hooks["disabled"].as_array().into_iter().flatten();
        let is_disabled = disabled.any(|name| handlers.iter().any(|it| it.fields["command"] == *name));
        let checks = [
            (hooks["enabled"] == false, "hooks are turned off", "hooksConfig.enabled"),
            (is_disabled, "baton's hooks are turned off", "baton's line in hooksConfig.disabled"),
            (names_baton(&mcp["excluded"]), "baton's MCP server is excluded", "baton's line in mcp.excluded"),
        ];
        let found = checks.iter().filter(|check| check.0);
        let mut obstacles: Vec<_> = found.map(|(_, what, key)| Obstacle::setting(what, key, &path)).collect();
        if mcp["allowed"].as_array().is_some_and(|names| !names.is_empty()) && !names_baton(&mcp["allowed"]) {
            obstacles.push(Obstacle {
                problem: "baton's MCP server is not among those allowed".to_owned(),
                remedy: format!("add \"baton\" to mcp.allowed in {}", path.display()),
            });
        }
        obstacles
    }

    fn limit(&self, env: &Env) -> Option<&'static str> {
        super::sandbox::is_on(env).then_some("its sandbox can keep baton's tools and hooks from working")
    }

    fn advice(&self) -> Option<&'static str> {
        Some("it starts MCP servers only in folders that you trust, and asks before using baton's tools")
    }
}
