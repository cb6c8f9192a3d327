//! The MCP entry is in `config.toml`, and hooks are in `hooks.json`. A hook runs only once the user
//! has trusted it, which Codex records in `config.toml` by the hook's position. baton never adds that.

use std::path::{Path, PathBuf};

use baton_os::fs::RealPath;
use baton_state::Env;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::locate::root;
use super::{AGENT, Codex};
use crate::install::{self, ConfigEntry, Handler, Hooks, Installer, Launch, Obstacle, Part, Server, Syntax};

/// The most that Codex allows a `SessionEnd` hook.
const TIMEOUT_SECONDS: u32 = 3;

impl Installer for Codex {
    fn config_dir(&self, env: &Env) -> PathBuf {
        root(env)
    }

    fn entries(&self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let file = root(env).join("hooks.json");
        let handlers = Hooks::find(AGENT, &install::settings(&file, Syntax::Json)["hooks"]);
        let trust = handlers.iter().flat_map(|handler| state_keys(&file, handler));
        let notes = trust.map(|key| vec!["hooks".to_owned(), "state".to_owned(), key]).collect();
        let server = Server { notes, ..Server::usual(AGENT, &["mcp_servers"], launch) };
        let hooks = Hooks::new(AGENT, launch, TIMEOUT_SECONDS).keeping_positions();
        vec![
            ConfigEntry { path: root(env).join("config.toml"), part: Part::Server(Syntax::Toml, server) },
            ConfigEntry { path: file, part: Part::Hooks(Syntax::Json, hooks) },
        ]
    }

    fn obstacles(&self, env: &Env) -> Vec<Obstacle> {
        let (path, hooks_path) = (root(env).join("config.toml"), root(env).join("hooks.json"));
        let config = install::settings(&path, Syntax::Toml);
        let mut obstacles = Vec::new();
        if config["mcp_servers"]["baton"]["enabled"] == false {
            obstacles.push(Obstacle::setting(
                "baton's MCP server is turned off",
                "mcp_servers.baton.enabled",
                &path,
            ));
        }
        for name in ["hooks", "codex_hooks"].iter().filter(|name| config["features"][name] == false) {
            obstacles.push(Obstacle::setting("hooks are turned off", &format!("features.{name}"), &path));
        }
        let handlers = Hooks::find(AGENT, &install::settings(&hooks_path, Syntax::Json)["hooks"]);
        let (mut disabled, mut untrusted) = (Vec::new(), Vec::new());
        for handler in &handlers {
            let state = state(&config, &hooks_path, handler);
            if state["enabled"] == false {
                disabled.push(handler.event.as_str());
            } else if state["trusted_hash"] != trust_hash(handler) {
                untrusted.push(handler.event.as_str());
            }
        }
        for (events, fault, remedy) in [
            (disabled, "turned off", "turn them on under /hooks in Codex"),
            (untrusted, "not trusted yet", "start `codex` and trust them when it asks, or under /hooks"),
        ] {
            if !events.is_empty() {
                let problem = format!("baton's hooks are {fault} ({})", events.join(", "));
                obstacles.push(Obstacle { problem, remedy: remedy.to_owned() });
            }
        }
        obstacles
    }

    fn advice(&self) -> Option<&'static str> {
        Some(
            "in a sandbox it asks before baton sends anything, unless you set \
             default_tools_approval_mode = \"approve\" under [mcp_servers.baton]",
        )
    }
}

fn state<'a>(config: &'a Value, file: &Path, handler: &Handler) -> &'a Value {
    state_keys(file, handler).iter().find_map(|key| config["hooks"]["state"].get(key)).unwrap_or(&Value::Null)
}

/// Codex resolves the links in `CODEX_HOME`, but not in its default.
fn state_keys(file: &Path, Handler { event, group, index, .. }: &Handler) -> Vec<String> {
    let real = file.parent().and_then(|dir| dir.real_path().ok()).map(|dir| dir.join("hooks.json"));
    let key = |file: &Path| format!("{}:{}:{group}:{index}", file.display(), snake_case(event));
    real.as_deref().into_iter().chain([file]).map(key).collect()
}

/// Trust lapses when a hook changes, as baton's do when it moves. The keys are in sorted order.
fn trust_hash(handler: &Handler) -> String {
    let Handler { event, matcher, fields, .. } = handler;
    let mut hook = json!({ "async": false });
    for key in ["async", "command", "statusMessage", "timeout", "type"] {
        if let Some(value) = fields.get(key) {
            hook[key] = value.clone();
        }
    }
    let mut identity = json!({ "event_name": snake_case(event), "hooks": [hook] });
    if let Some(matcher) = matcher {
        identity["matcher"] = matcher.as_str().into();
    }
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
