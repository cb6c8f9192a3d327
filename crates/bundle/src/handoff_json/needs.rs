//! What a `handoff.json` says that the work needs, whichever tool wrote it.

use baton_session::text::is_unprintable;
use baton_state::Env;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub(super) const PROGRAM: &str = "program";
pub(super) const MCP_SERVER: &str = "mcp_server";
pub(super) const MAX_NAMES: usize = 200;
pub(super) const MAX_NAME: usize = 100;
/// The schema leaves a capability's type open. These are the words for a program.
const PROGRAM_TYPES: [&str; 7] = [PROGRAM, "cli", "cli_tool", "cli-tool", "command", "binary", "executable"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Needs {
    pub programs: Vec<String>,
    pub mcp_servers: Vec<String>,
}

impl Needs {
    /// Anything that is not a plain name of a known type is passed over.
    pub fn of(handoff_json: &Value) -> Self {
        let list = |pointer| handoff_json.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
        let lists = [
            "/capabilities/required",
            "/next_action/required_capabilities",
            "/checkpoint/capability_requirements",
        ];
        let mut needs = Self::default();
        for (kind, name) in lists.into_iter().flat_map(list).filter_map(kind_and_name) {
            let kind = kind.to_ascii_lowercase();
            let is_path_or_command = name.contains(['/', '\\', ' ']) || name.starts_with(['.', '-']);
            let names = match kind.as_str() {
                kind if kind.starts_with("mcp") => &mut needs.mcp_servers,
                kind if PROGRAM_TYPES.contains(&kind) && !is_path_or_command => &mut needs.programs,
                _ => continue,
            };
            let is_plain = (1..=MAX_NAME).contains(&name.len())
                && !name.contains(|c: char| c.is_control() || is_unprintable(c));
            if is_plain && names.len() < MAX_NAMES && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        needs
    }

    /// Those that are not on `PATH`. Nothing is run.
    pub fn missing_programs(&self, env: &Env) -> Vec<String> {
        let is_missing = |name: &&String| name.contains('/') || env.find_program(name).is_none();
        self.programs.iter().filter(is_missing).cloned().collect()
    }
}

/// From a capability, or from an id of the form `TYPE:NAME`.
fn kind_and_name(capability: &Value) -> Option<(&str, &str)> {
    match capability.as_str() {
        Some(id) => id.split_once(':'),
        None => {
            Some((capability["type"].as_str()?, capability["name"].as_str().or(capability["id"].as_str())?))
        }
    }
}
