//! Claude Code: `~/.claude/projects/<folder>/<id>.jsonl`, a tree of records.
//!
//! Read: prompts (also those typed during a call, at its approval or with a command), replies, thinking, calls
//! with external output, compaction summaries, `!` commands, messages from peers and subagents, mentioned files.
//! Not read: the system prompt, hook context, file snapshots, progress and request logs.
//!
//! Written: one file, with no model named, so that the user's own default continues it.

mod background;
mod decode;
mod fold;
mod inbound;
mod install;
mod live;
mod run;
pub mod sample;
mod tools;
mod typed;
mod usage;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use baton_session::{Action, Conversation, ToolCall};
use baton_state::Env;
use jiff::SignedDuration;

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Landmarks, Node, Reader, instructions, side_file};
use crate::write::Writer;
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &Claude,
    launcher: Some(&Claude),
    writer: Some(&Claude),
    runner: Some(&Claude),
    installer: Some(&Claude),
    messenger: Some(&Claude),
});

struct Claude;

impl Format for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn label(&self) -> &'static str {
        "Claude Code"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let has_own_field =
            ["parentUuid", "sessionId", "leafUuid", "isSnapshotUpdate"].iter().any(|key| record.has(key));
        record.has("type") && (has_own_field || record.has("uuid") && record.has("message"))
    }

    fn decode(&self, record: Json<'_>, source: &Source) -> Vec<DecodedItem> {
        decode::record(record, source)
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
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| {
            Landmarks::new(&["\"customTitle\"", "\"aiTitle\"", "\"summary\"", "\"relocatedCwd\""])
        });
        Some(&MARKS)
    }
}

impl Reader for Claude {
    fn version(&self) -> u32 {
        3
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_CONFIG_DIR"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        let root: Arc<Path> = root(env).into();
        for project in found.list(&root.join("projects")) {
            for node in found.list(&project.path) {
                if node.is_dir() {
                    let subagents = found.list_deep(&node.path.join("subagents"), 2);
                    let subagents = subagents.into_iter().filter(|file| file.name.starts_with(SUBAGENT));
                    let sources = subagents.filter_map(|file| source(&root, file));
                    found
                        .sources
                        .extend(sources.map(|source| Source { parent: Some(node.name.clone()), ..source }));
                } else {
                    found.sources.extend(source(&root, node));
                }
            }
        }
        // Moving a project leaves a session in two folders.
        found.keep_best(|source| (source.has_conversation(), source.modified));
    }

    fn retention(&self, env: &Env) -> Option<SignedDuration> {
        let days = settings(env)["cleanupPeriodDays"].as_u64();
        Some(SignedDuration::from_hours(24 * i64::from(u32::try_from(days.unwrap_or(30)).ok()?)))
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        crate::tools::server_in(&call.name, "mcp__", "__")
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        let mut files = instructions::all_of(dirs, &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"]);
        if files.is_empty() {
            files = instructions::all_of(dirs, &["AGENTS.md", ".claude/AGENTS.md"]);
        }
        files.extend(instructions::below(dirs, ".claude/rules", ".md"));
        files
    }
}

impl Launcher for Claude {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g @anthropic-ai/claude-code"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--resume".into(), id.into()]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        Ok(["--resume", id, "--print"].map(str::to_owned).into())
    }
}

impl Writer for Claude {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        write::session(&root(env), conversation, env.now())
    }
}

/// Starts the name of a subagent's file.
const SUBAGENT: &str = "agent-";

fn root(env: &Env) -> PathBuf {
    env.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| env.home().join(".claude"))
}

fn settings(env: &Env) -> serde_json::Value {
    side_file::json(&root(env).join("settings.json"))
}

fn source(root: &Arc<Path>, mut file: Node) -> Option<Source> {
    let path = std::mem::take(&mut file.path);
    let stem = file.stem(".jsonl")?;
    let id = stem.strip_prefix(SUBAGENT).unwrap_or(stem);
    Some(Source::new(&Claude, Some(root), id, path).with_file(file.stat))
}
