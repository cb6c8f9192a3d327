//! Gemini CLI: `~/.gemini/tmp/<project>/chats/session-*.jsonl`, a log of changes to a list of
//! messages, or in older releases one JSON document.
//!
//! Read: prompts as typed, replies, thoughts, calls with spilled output, `/compress` summaries with
//! the turns before them, and a prompt that the CLI removed because its request failed.
//! Not read: the session context and the content of `@` mentions.
//!
//! Written: one file, and the marker that ties its folder to the project.

mod decode;
mod fold;
mod install;
mod live;
mod projects;
mod retention;
mod tools;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baton_session::handover::Conversation;
use baton_session::{Action, ToolCall};
use baton_state::Env;
use jiff::SignedDuration;

use crate::agent::Vendor;
use crate::json::Json;
use crate::read::{self, Fold, Format, Piece};
use crate::walk::Node;
use crate::{Error, Found, Source, Written};
use projects::Projects;

pub(crate) struct Gemini;

impl Format for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn label(&self) -> &'static str {
        "Gemini CLI"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        (record.has("sessionId") && record.has("projectHash"))
            || record.text("type") == "gemini"
            || record.has("$set")
    }

    fn decode(&self, record: Json<'_>, source: &Source) -> Vec<Piece> {
        decode::record(record, source)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<fold::Messages>(saved)
    }
}

impl Vendor for Gemini {
    fn package(&self) -> &'static str {
        "@google/gemini-cli"
    }

    fn marks(&self) -> &'static [&'static str] {
        &["GEMINI_CLI"]
    }

    fn discover(&self, env: &Env, found: &mut Found) {
        let root = root(env);
        let projects = Projects::load(&root);
        // A name has only the first 8 characters of the id, and one session can span several files.
        let mut sessions: BTreeMap<String, Source> = BTreeMap::new();
        for project in found.list(&root.join("tmp")) {
            let nodes = found.list(&project.path.join("chats"));
            let cwd = if nodes.is_empty() { None } else { projects.directory_of(&project.name) };
            for node in nodes {
                if node.is_dir() {
                    let files = found.list(&node.path);
                    let subagents =
                        files.iter().filter_map(|file| Some(source(&root, stem(file)?, file, &cwd)));
                    found
                        .sources
                        .extend(subagents.map(|source| Source { parent: Some(node.name.clone()), ..source }));
                } else if let Some(name) = stem(&node).filter(|name| name.starts_with("session-")) {
                    let key = name.get(name.len() - 8..).unwrap_or(name);
                    let mut source = Source { id: None, ..source(&root, key, &node, &cwd) };
                    if let Some(mut earlier) = sessions.remove(key) {
                        earlier.files.push(node.path.clone());
                        source =
                            Source { cwd: source.cwd.or(earlier.cwd.take()), ..earlier }.with_file(node.stat);
                    }
                    sessions.insert(key.to_owned(), source);
                }
            }
        }
        found.sources.extend(sessions.into_values());
        found.keep_best(|source| source.modified);
    }

    fn retention(&self, env: &Env) -> Option<SignedDuration> {
        retention::period(&root(env))
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        crate::tools::server_in(&call.name, "mcp_", "_")
    }

    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        let folder = Projects::load(&root(env)).claim_folder(&conversation.cwd)?;
        write::session(&folder, conversation, env.now())
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--resume".into(), id.into()]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        // It is headless whenever its input is not a terminal.
        Ok(self.resume_arguments(id))
    }
}

fn root(env: &Env) -> PathBuf {
    env.path_var("GEMINI_CLI_HOME").unwrap_or_else(|| env.home().to_owned()).join(".gemini")
}

fn stem(file: &Node) -> Option<&str> {
    file.stem(".jsonl").or(file.stem(".json"))
}

fn source(root: &Path, id: &str, file: &Node, cwd: &Option<String>) -> Source {
    Source { cwd: cwd.clone(), ..Source::new(&Gemini, Some(root), id, file.path.clone()) }
        .with_file(file.stat)
}
