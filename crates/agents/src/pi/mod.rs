//! Pi: `~/.pi/agent/sessions/--<path>--/<time>_<id>.jsonl`, a tree of entries (a list in format 1).
//!
//! Read: prompts, skills, replies, thinking, calls (those inside a script too), compaction summaries,
//! `!` commands, extensions' messages, and later edits to what the model is given.
//! Not read: summaries of abandoned branches, `!!` commands, and output saved in the temporary folder.
//!
//! Written: one file. Pi has no plan or subagent tool, so those calls keep their own names.

mod decode;
mod fold;
mod install;
mod lines;
mod live;
mod result;
mod run;
mod scripts;
mod tools;
mod usage;
mod write;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_session::{Action, Conversation};
use baton_state::Env;

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{DecodedItem, Fold, Format, Node, Reader, instructions, side_file};
use crate::write::Writer;
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &Pi,
    launcher: Some(&Pi),
    writer: Some(&Pi),
    runner: Some(&Pi),
    installer: Some(&Pi),
    messenger: Some(&Pi),
});

struct Pi;

impl Format for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn label(&self) -> &'static str {
        "Pi"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        match record.text("type") {
            "session" => record.has("cwd"),
            "message" => {
                record.get("message").has("role")
                    && (record.has("parentId") || record.get("message").has("stopReason"))
            }
            _ => false,
        }
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        decode::entry(record)
    }

    fn unknown_kinds(&self, record: Json<'_>) -> Vec<String> {
        decode::unknown_kinds(record)
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        crate::read::fold::<fold::Branches>(saved)
    }
}

impl Reader for Pi {
    fn version(&self) -> u32 {
        2
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["PI_CODING_AGENT", "PI_SESSION_ID"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        let root: Arc<Path> = root(env).into();
        let dirs = custom_sessions_dir(env).into_iter().chain([root.join("sessions")]);
        let mut files: Vec<_> = dirs.flat_map(|dir| found.list_deep(&dir, 1)).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let mut ids = HashSet::new();
        for same_name in files.chunk_by(|a, b| a.name == b.name) {
            let Some(stem) = same_name[0].stem(".jsonl") else { continue };
            let id = stem.split_once("Z_").map(|(_, id)| id);
            // The user can give two sessions one id.
            let key = id.filter(|id| ids.insert(*id)).unwrap_or(stem);
            let source =
                |file: &Node| Source::new(&Pi, Some(&root), key, file.path.clone()).with_file(file.stat);
            found
                .sources
                .extend(same_name.iter().map(|file| Source { id: id.map(str::to_owned), ..source(file) }));
        }
        found.keep_best(|source| (source.has_conversation(), source.modified));
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        instructions::first_of(
            dirs,
            &["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"],
        )
    }
}

impl Launcher for Pi {
    fn program(&self) -> &'static str {
        "pi"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g @earendil-works/pi-coding-agent"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--session".into(), id.into()]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        Ok(["--session", id, "--print"].map(str::to_owned).into())
    }
}

impl Writer for Pi {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        let by_project = || {
            let path = conversation
                .cwd
                .strip_prefix(['/', '\\'])
                .unwrap_or(&conversation.cwd)
                .replace(['/', '\\', ':'], "-");
            root(env).join("sessions").join(format!("--{path}--"))
        };
        let model = setting(env, "defaultProvider").zip(setting(env, "defaultModel"));
        write::session(&custom_sessions_dir(env).unwrap_or_else(by_project), conversation, model, env.now())
    }
}

fn root(env: &Env) -> PathBuf {
    env.path_var("PI_CODING_AGENT_DIR").unwrap_or_else(|| env.home().join(".pi/agent"))
}

/// Such a folder holds every project's sessions side by side.
fn custom_sessions_dir(env: &Env) -> Option<PathBuf> {
    env.path_var("PI_CODING_AGENT_SESSION_DIR")
        .or_else(|| Some(env.resolve(setting(env, "sessionDir")?.as_ref())))
}

fn setting(env: &Env, key: &str) -> Option<String> {
    let settings = side_file::json(&root(env).join("settings.json"));
    settings[key].as_str().filter(|value| !value.is_empty()).map(str::to_owned)
}
