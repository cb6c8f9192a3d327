//! Qwen Code: `~/.qwen/projects/<folder>/chats/<id>.jsonl`, a tree of records like Claude Code's, whose messages
//! have the parts of Gemini's API.
//!
//! Read: prompts as typed, replies, thoughts, calls, compression summaries, messages from other sessions, failed
//! requests and subagents. Not read: hook context, the content of `@` mentions, and snapshots.
//!
//! Written: one file.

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

use baton_session::{Action, Conversation};
use baton_state::Env;

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Landmarks, Node, Reader, instructions};
use crate::write::{Writer, as_compared, dashed, remove_files};
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &Qwen,
    launcher: Some(&Qwen),
    writer: Some(&Qwen),
    runner: Some(&Qwen),
    installer: Some(&Qwen),
    messenger: Some(&Qwen),
});

struct Qwen;

impl Format for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn label(&self) -> &'static str {
        "Qwen Code"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.has("sessionId") && (record.get("message").has("parts") || record.has("systemPayload"))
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
        read::fold::<fold::Branches>(saved)
    }

    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| Landmarks::new(&["\"customTitle\""]));
        Some(&MARKS)
    }
}

impl Reader for Qwen {
    fn version(&self) -> u32 {
        1
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["QWEN_HOME", "QWEN_RUNTIME_DIR"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["QWEN_CODE", "QWEN_CODE_SESSION_ID"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        let root: Arc<Path> = runtime_dir(env).into();
        // Any other dot is in the name of a file that only accompanies a session.
        let source = |file: &Node| {
            let id = file.stem(".jsonl").filter(|stem| !stem.contains('.'))?;
            let id = id.strip_prefix("agent-").unwrap_or(id);
            Some(Source::new(&Qwen, Some(&root), id, file.path.clone()).with_file(file.stat))
        };
        for project in found.list(&root.join("projects")) {
            let chats = project.path.join("chats");
            for file in found.list_deep(&chats, 1) {
                // One that the user has put away is in a folder below.
                let is_resumable = file.path.parent() == Some(&chats);
                found.sources.extend(source(&file).map(|source| Source { is_resumable, ..source }));
            }
            for session in found.list(&project.path.join("subagents")) {
                let files = found.list(&session.path);
                let with_parent = |source| Source { parent: Some(session.name.clone()), ..source };
                found.sources.extend(files.iter().filter_map(source).map(with_parent));
            }
        }
        found.keep_best(|source| (source.has_conversation(), source.modified));
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        instructions::all_of(dirs, &["QWEN.md", "AGENTS.md"])
    }
}

impl Launcher for Qwen {
    fn program(&self) -> &'static str {
        "qwen"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g @qwen-code/qwen-code"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--resume".into(), id.into()]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        // It is headless whenever its input is not a terminal.
        Ok(self.resume_arguments(id))
    }
}

impl Writer for Qwen {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        let project = runtime_dir(env).join("projects").join(dashed(&as_compared(&conversation.cwd)));
        write::session(&project.join("chats"), conversation, env.now())
    }

    /// Opening a session leaves a second file.
    fn remove(&self, _env: &Env, source: &Source, _id: &str) -> Result<(), Error> {
        remove_files(source)
            .inspect(|()| drop(std::fs::remove_file(source.path().with_extension("runtime.json"))))
    }
}

/// Where its settings are.
fn root(env: &Env) -> PathBuf {
    env.path_var("QWEN_HOME").unwrap_or_else(|| env.home().join(".qwen"))
}

/// Where its sessions are.
fn runtime_dir(env: &Env) -> PathBuf {
    env.path_var("QWEN_RUNTIME_DIR").unwrap_or_else(|| root(env))
}
