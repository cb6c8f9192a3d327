//! OpenCode is reached through baton's plugin. 2.x names the caller itself; for 1.x the plugin does.

use baton_session::Action;
use baton_state::Env;
use serde_json::Value;

use super::{OpenCode, database_in_use};
use crate::live::{CallerHints, CallingSession, Messenger, PluginFile};
use crate::read::json::Json;
use crate::read::sqlite;

/// The plugin overwrites this argument in every call, and leaves it empty for a subagent.
const ARGUMENT: &str = "_baton_session";
/// The process that has the plugin loaded. In any other, the argument is only the model's claim.
const PLUGIN_PID: &str = "BATON_OPENCODE_PLUGIN";

impl Messenger for OpenCode {
    fn action(&self, tool: &str, input: Json<'_>) -> Option<Action> {
        super::tools::read(tool, input)
    }

    fn caller(&self, env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
        let argument = hints.arguments.shift_remove(ARGUMENT);
        if let Some(id) = hints.meta_text("ai.opencode/sessionID") {
            return if has_parent(env, id) { CallingSession::subagent() } else { hints.session(id) };
        }
        let parent = hints.ancestors.first().map(|parent| parent.pid.to_string());
        let has_plugin = parent.is_some() && env.var(PLUGIN_PID) == parent.as_deref();
        match argument.as_ref().and_then(Value::as_str).filter(|_| has_plugin) {
            Some("") => CallingSession::subagent(),
            Some(id) => hints.session(id),
            None => CallingSession::Unknown(
                "OpenCode 1.x names the session only through baton's plugin".to_owned(),
            ),
        }
    }

    fn plugin(&self) -> &'static [PluginFile] {
        &[
            PluginFile { path: "plugins/baton.ts", source: include_str!("plugin.ts") },
            PluginFile { path: "plugins/baton-screen/tui.ts", source: include_str!("screen.ts") },
        ]
    }
}

fn has_parent(env: &Env, id: &str) -> bool {
    let query = "SELECT parent_id IS NOT NULL FROM session_v2 WHERE id = ?";
    let found =
        sqlite::read(&database_in_use(env), |connection| connection.query_row(query, [id], |row| row.get(0)));
    found.unwrap_or(false)
}
