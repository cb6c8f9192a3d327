//! Antigravity: `~/.gemini/antigravity-cli/brain/<id>/.system_generated/logs/transcript_full.jsonl`, a list of
//! numbered steps. Its editor writes the same in folders beside that one.
//!
//! Read: prompts, replies, thinking, calls and failures. Not read: its reminders to the model, its checkpoints, and
//! its databases of conversations. The root also holds the user's sign-in.

mod decode;
mod fold;
mod locate;
mod tools;

use std::path::{Path, PathBuf};

use baton_session::{Action, ToolCall};
use baton_state::Env;

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Reader, instructions};
use crate::{Agent, AgentDef, Discovery, Source};

pub(crate) const AGENT: Agent =
    Agent(&AgentDef { launcher: Some(&Antigravity), ..AgentDef::read_by(&Antigravity) });

struct Antigravity;

impl Format for Antigravity {
    fn name(&self) -> &'static str {
        "antigravity"
    }

    fn label(&self) -> &'static str {
        "Antigravity"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        ["step_index", "source", "type"].iter().all(|key| record.has(key))
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        decode::step(record)
    }

    fn unknown_kinds(&self, record: Json<'_>) -> Vec<String> {
        decode::unknown_kinds(record)
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<fold::Steps>(saved)
    }
}

impl Reader for Antigravity {
    fn version(&self) -> u32 {
        1
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["ANTIGRAVITY_AGENT", "ANTIGRAVITY_CONVERSATION_ID"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        locate::discover(&env.home().join(".gemini"), found);
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        Vec::from_iter(call.input["ServerName"].as_str().filter(|_| call.name == "call_mcp_tool"))
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        instructions::all_of(dirs, &["AGENTS.md", "GEMINI.md"])
    }
}

impl Launcher for Antigravity {
    fn program(&self) -> &'static str {
        "agy"
    }

    fn install_command(&self) -> &'static str {
        "curl -fsSL https://antigravity.google/cli/install.sh | bash"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--conversation".into(), id.into()]
    }
}
