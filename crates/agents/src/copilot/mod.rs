//! GitHub Copilot CLI: `~/.copilot/session-state/<id>/events.jsonl`, a list of events with no branches, beside
//! `workspace.yaml`, which has the title.
//!
//! Read: prompts, replies, reasoning, calls, compaction summaries, `!` commands, images, messages from
//! extensions, and subagents, whose events are in the same file. Not read: the system prompt, and hook context other than
//! baton's messages.
//!
//! Written: both files, with no model named, so that the user's own default continues the session.

mod decode;
mod fold;
mod install;
mod live;
mod run;
mod tools;
mod usage;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use baton_os::FileError;
use baton_session::text::one_line;
use baton_session::{Action, Conversation, ToolCall};
use baton_state::Env;
use yaml_rust2::{Yaml, YamlLoader};

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Landmarks, Reader, instructions, side_file};
use crate::write::Writer;
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};

pub(crate) use decode::{event as decode_event, unknown_kinds};
pub(crate) use fold::Events;

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &Copilot,
    launcher: Some(&Copilot),
    writer: Some(&Copilot),
    runner: Some(&Copilot),
    installer: Some(&Copilot),
    messenger: Some(&Copilot),
});

const EVENTS: &str = "events.jsonl";
const WORKSPACE: &str = "workspace.yaml";
const SESSION_VARIABLE: &str = "COPILOT_AGENT_SESSION_ID";
/// A session that nobody has named has its whole first prompt for a name.
const MAX_TITLE_CHARS: usize = 120;

struct Copilot;

impl Format for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn label(&self) -> &'static str {
        "Copilot CLI"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        matches!(record.text("type"), "session.start" | "user.message") && record.has("data")
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        decode::event(self, record)
    }

    fn unknown_kinds(&self, record: Json<'_>) -> Vec<String> {
        unknown_kinds(record)
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<Events>(saved)
    }

    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| {
            Landmarks::new(&["\"session.context_changed\"", "\"session.resume\"", "\"subagent."])
        });
        Some(&MARKS)
    }
}

impl Reader for Copilot {
    fn version(&self) -> u32 {
        1
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["COPILOT_HOME"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["COPILOT_CLI", SESSION_VARIABLE]
    }

    /// Until late 2025 a session was the one file `<id>.jsonl`.
    fn discover(&self, env: &Env, found: &mut Discovery) {
        let root: Arc<Path> = root(env).into();
        for node in found.list(&sessions_dir(env)) {
            let source = |id: &str, path: PathBuf| Source::new(&Copilot, Some(&root), id, path);
            if let Some(id) = node.stem(".jsonl") {
                found.sources.push(source(id, node.path.clone()).with_file(node.stat));
            } else if let Some(events) = found.file(node.path.join(EVENTS)) {
                let source = source(&node.name, events.path).with_file(events.stat);
                found.sources.push(Source { title: title(&node.path), ..source });
            }
        }
        found.keep_best(|source| source.path().ends_with(EVENTS));
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, is_own: bool) -> Vec<&'a str> {
        let server = call.name.rsplit_once('-').map(|(server, _)| server);
        server.filter(|_| is_own).into_iter().collect()
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        instructions::all_of(
            dirs,
            &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"],
        )
    }
}

impl Launcher for Copilot {
    fn program(&self) -> &'static str {
        "copilot"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g @github/copilot"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec![format!("--resume={id}")]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        // It is headless whenever its input is not a terminal.
        Ok(self.resume_arguments(id))
    }
}

impl Writer for Copilot {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        write::session(&sessions_dir(env), conversation, env.now())
    }

    /// Opening a session adds files to its folder, and the picker would still list what is left.
    fn remove(&self, env: &Env, _source: &Source, id: &str) -> Result<(), Error> {
        let folder = sessions_dir(env).join(uuid::Uuid::try_parse(id).unwrap_or_default().to_string());
        Ok(std::fs::remove_dir_all(&folder).map_err(FileError::at("remove", &folder))?)
    }
}

fn root(env: &Env) -> PathBuf {
    env.path_var("COPILOT_HOME").unwrap_or_else(|| env.home().join(".copilot"))
}

fn sessions_dir(env: &Env) -> PathBuf {
    root(env).join("session-state")
}

/// A file that is missing or damaged has no fields.
fn workspace(session: &Path) -> Yaml {
    let documents = YamlLoader::load_from_str(&side_file::text(&session.join(WORKSPACE)));
    documents.unwrap_or_default().pop().unwrap_or(Yaml::Null)
}

fn title(session: &Path) -> Option<String> {
    let workspace = workspace(session);
    let name = workspace["name"].as_str().or(workspace["summary"].as_str())?;
    Some(one_line(name, MAX_TITLE_CHARS)).filter(|title| !title.is_empty())
}
