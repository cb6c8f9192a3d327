//! The MCP entry is in one of two files that OpenCode merges, under 1.x's key or 2.x's.

use std::path::PathBuf;

use baton_state::Env;
use serde_json::{Value, json};

use super::{AGENT, OpenCode};
use crate::install::{self, ConfigEntry, Installer, Launch, Obstacle, Part, Server, Syntax};

/// The one that wins comes first.
const FILES: [&str; 2] = ["opencode.jsonc", "opencode.json"];
const TABLE_1: &[&str] = &["mcp"];
const TABLE_2: &[&str] = &["mcp", "servers"];

impl Installer for OpenCode {
    fn config_dir(&self, env: &Env) -> PathBuf {
        env.path_var("OPENCODE_CONFIG_DIR").unwrap_or_else(|| env.xdg_config().join("opencode"))
    }

    fn shared_variables(&self) -> &'static [&'static str] {
        &install::XDG
    }

    fn entries(&self, env: &Env, launch: &Launch) -> Vec<ConfigEntry> {
        let (path, mcp) = self.file(env);
        let is_new_style = mcp["servers"].is_object() && mcp.get("baton").is_none();
        let command = [&[launch.program.clone()][..], &Launch::arguments("mcp", AGENT)].concat();
        let server = Server {
            notes: Vec::new(),
            agent: AGENT,
            table: if is_new_style { TABLE_2 } else { TABLE_1 },
            // 2.x would otherwise offer the tools only inside its scripts.
            fields: json!({ "type": "local", "command": command, "codemode": false }),
            variables_key: "environment",
            variables: launch.variables.clone(),
        };
        vec![ConfigEntry { path, part: Part::Server(Syntax::Jsonc, server) }]
    }

    fn obstacles(&self, env: &Env) -> Vec<Obstacle> {
        let (path, mcp) = self.file(env);
        let switches = [("enabled", false), ("disabled", true)].into_iter();
        let off = switches.filter(|(key, off)| entry(&mcp).is_some_and(|entry| entry[key] == *off));
        let problem = "baton's MCP server is turned off";
        off.map(|(key, _)| Obstacle::setting(problem, &format!("its \"{key}\""), &path)).collect()
    }

    fn advice(&self) -> Option<&'static str> {
        Some("1.x installs its plugin library from npm at the next start, which can take a minute")
    }
}

impl OpenCode {
    /// The file that has the entry, or else should, and its `mcp`.
    fn file(&self, env: &Env) -> (PathBuf, Value) {
        let [first, second] = FILES.map(|name| {
            let path = self.config_dir(env).join(name);
            let mcp = install::settings(&path, Syntax::Jsonc)["mcp"].clone();
            (path, mcp)
        });
        let is_first = entry(&first.1).is_some() || (entry(&second.1).is_none() && first.0.exists());
        if is_first { first } else { second }
    }
}

fn entry(mcp: &Value) -> Option<&Value> {
    mcp.get("baton").or(mcp["servers"].get("baton"))
}
