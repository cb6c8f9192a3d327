//! The MCP entry is in `.claude.json`, or in the older `.config.json` while that is there. Hooks are in `settings.json`.

use std::path::PathBuf;

use baton_os::platform::IS_WINDOWS;
use baton_os::shell::Shell;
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
        // It runs hooks in Git Bash if it can, which also starts much sooner than PowerShell.
        let has_bash =
            !IS_WINDOWS || env.posix_shell().is_some() || env.var("CLAUDE_CODE_GIT_BASH_PATH").is_some();
        let shell = if has_bash { Shell::Posix } else { Shell::PowerShell };
        let hooks = Hooks::for_shell(AGENT, launch, TIMEOUT_SECONDS, shell).naming_shell();
        let beside = env.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home().to_owned());
        let older =
            Some(root(env).join(".config.json")).filter(|path| path.metadata().is_ok_and(|it| it.len() > 0));
        vec![
            ConfigEntry {
                path: older.unwrap_or_else(|| beside.join(".claude.json")),
                part: Part::Server(Syntax::Json, server),
            },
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

    fn limit(&self, _env: &Env) -> Option<&'static str> {
        crate::live::NO_WAKING
    }

    fn advice(&self) -> Option<&'static str> {
        Some("it asks before using baton's tools, unless you add mcp__baton to permissions.allow")
    }
}
