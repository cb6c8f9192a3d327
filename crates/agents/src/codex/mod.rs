//! Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, which holds each message twice:
//! as the model saw it (`response_item`) and as the interface showed it (`event_msg`).
//!
//! Read: prompts, replies, reasoning summaries, calls (in code mode, those inside each script),
//! readable compaction summaries, `!` commands, messages from hooks and other agents, and history
//! inherited from another file. Not read: instructions, environment context and anything encrypted.
//!
//! Written: one rollout that names no model, then registered with Codex so that its picker lists it.

mod app_server;
mod daemon;
mod decode;
mod fold;
mod inherited;
mod install;
mod items;
mod live;
mod locate;
mod locks;
mod run;
mod slow;
mod tools;
mod typed;
mod usage;
mod write;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use baton_session::{Action, Conversation, ToolCall};
use baton_state::Env;

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Files, Fold, Format, Landmarks, RawLog, Reader, Records, instructions};
use crate::write::Writer;
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &Codex,
    launcher: Some(&Codex),
    writer: Some(&Codex),
    runner: Some(&Codex),
    installer: Some(&Codex),
    messenger: Some(&Codex),
});

struct Codex;

impl Format for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn label(&self) -> &'static str {
        "Codex"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let is_enveloped = matches!(record.text("type"), "session_meta" | "response_item" | "event_msg");
        (is_enveloped && record.has("payload")) || record.has("record_type") || decode::is_bare_header(record)
    }

    fn records(&self, source: &Source) -> Result<Box<dyn Records>, Error> {
        Ok(Box::new(Files::new(locate::chain(source)?)))
    }

    fn raw_logs(&self, source: &Source) -> Result<Vec<RawLog>, Error> {
        locate::chain(source)?.iter().map(|(path, limit)| RawLog::file(path, *limit)).collect()
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        decode::record(record)
    }

    fn unknown_kinds(&self, record: Json<'_>) -> Vec<String> {
        decode::unknown_kinds(record)
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<fold::Thread>(saved)
    }

    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| {
            Landmarks::new(&["\"session_meta\"", "\"turn_context\"", "\"thread_name_updated\""])
        });
        Some(&MARKS)
    }
}

impl Reader for Codex {
    fn version(&self) -> u32 {
        3
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["CODEX_HOME", "CODEX_SQLITE_HOME"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["CODEX_THREAD_ID", "CODEX_SESSION_ID"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        locate::discover(env, found);
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        crate::tools::server_in(&call.name, "mcp__", "__")
    }

    fn instruction_files(&self, env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        let config = locate::config(&locate::root(env));
        let fallbacks = config.get("project_doc_fallback_filenames").and_then(toml::Value::as_array);
        let fallbacks = fallbacks.into_iter().flatten().filter_map(toml::Value::as_str);
        let names: Vec<&str> = ["AGENTS.override.md", "AGENTS.md"].into_iter().chain(fallbacks).collect();
        instructions::first_of(dirs, &names)
    }
}

impl Launcher for Codex {
    fn program(&self) -> &'static str {
        "codex"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g @openai/codex"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["resume".into(), id.into()]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        Ok(["exec", "resume", id, "-"].map(str::to_owned).into())
    }
}

impl Writer for Codex {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        app_server::write_and_register(env, conversation)
    }

    fn remove(&self, env: &Env, source: &Source, id: &str) -> Result<(), Error> {
        app_server::remove(env, source, id)
    }
}
