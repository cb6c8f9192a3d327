//! Cline, in two unrelated formats. Its CLI 3 writes sessions. Its CLI 2, its extension, Roo Code and the older Kilo
//! Code write tasks. Each file is one document, which is rewritten whole.
//!
//! Read: prompts, replies, thinking, calls (also those written as XML), attached files and summaries.
//! Not read: Cline's reminders to its model, and checkpoints. The folders beside these hold API keys.

mod locate;
mod screen;
mod session;
mod task;
mod tools;
mod xml;

use std::path::{Path, PathBuf};

use baton_session::text::fingerprint;
use baton_session::{Action, Image, Tokens, ToolCall};
use baton_state::Env;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Log, ModelCall, Reader, instructions, unknown};
use crate::{Agent, AgentDef, Discovery, Source};

pub(crate) const AGENT: Agent = Agent(&AgentDef { launcher: Some(&Cline), ..AgentDef::read_by(&Cline) });

struct Cline;

impl Format for Cline {
    fn name(&self) -> &'static str {
        "cline"
    }

    fn label(&self) -> &'static str {
        "Cline"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        (record.has("messages") && record.has("sessionId") && record.has("origin"))
            || (record.has("session_id") && record.has("workspace_root") && record.has("started_at"))
            || screen::is_screen(record)
            || task::directory(record).is_some()
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        match record {
            _ if screen::is_screen(record) => screen::items(record),
            _ if record.is_array() => task::items(record),
            _ => session::items(record.get("messages")),
        }
    }

    fn unknown_kinds(&self, record: Json<'_>) -> Vec<String> {
        const KINDS: &str = "user assistant text image thinking redacted_thinking reasoning thoughtSignature tool_use \
            tool_result";
        let kinds = messages(record).flat_map(|message| {
            message.get("content").items().map(|block| block.text("type")).chain([message.text("role")])
        });
        unknown(kinds, KINDS)
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<Documents>(saved)
    }
}

impl Reader for Cline {
    fn version(&self) -> u32 {
        1
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        locate::discover(env, found);
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        Vec::from_iter(call.input["server_name"].as_str().filter(|_| call.name == "use_mcp_tool"))
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        let folders = [".clinerules", ".roo/rules", ".kilocode/rules"];
        let rules = folders.into_iter().flat_map(|folder| instructions::below(dirs, folder, ".md"));
        rules.chain(instructions::all_of(dirs, &["AGENTS.md", ".clinerules"])).collect()
    }
}

impl Launcher for Cline {
    fn program(&self) -> &'static str {
        "cline"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g cline"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec![if is_task(id) { "-T" } else { "--id" }.into(), id.into()]
    }

    /// Only CLI 2 opens a task.
    fn opens(&self, env: &Env, id: &str) -> bool {
        !is_task(id) || AGENT.version(env).is_ok_and(|version| version.starts_with("2."))
    }
}

/// The id of a task of the CLI is a time. That of a session has more after it.
fn is_task(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}

fn messages(record: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    record.items().chain(record.get("messages").items())
}

fn image(block: Json<'_>) -> Option<Image> {
    block.get("source").image("media_type", "data").or_else(|| block.image("mediaType", "data"))
}

/// A session's files come in this order: its description, what the model got, and what the screen showed.
#[derive(Default, Serialize, Deserialize)]
struct Documents {
    /// The screen's record has the cache's reads and writes apart, so its calls replace those of the messages.
    calls: Vec<(String, ModelCall)>,
}

impl Fold for Documents {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let (source, is_screen, header) = (log.source, screen::is_screen(record), log.header());
        if !record.is_array() && !record.has("messages") {
            header.id = record.string("session_id");
            header.cwd = record.string("cwd").or(record.string("workspace"));
            header.title = record.get("metadata").string("title");
            header.branch = record.get("metadata").get("git").string("branch");
            header.parent = record.string("parentTaskId");
        }
        header.cwd = header.cwd.take().or_else(|| task::directory(record));
        // The messages of older tasks have no times.
        header.started_at =
            header.started_at.or_else(|| Timestamp::from_millisecond(source.key.parse().ok()?).ok());
        let mut calls = Vec::new();
        for (index, message) in messages(record).enumerate() {
            header.saw_time(message.time("ts"));
            header.saw_model(
                message.get("modelInfo").first_of(&["id", "modelId"]).as_str().unwrap_or_default(),
            );
            let tokens = if is_screen { screen::tokens(message) } else { tokens(message.get("metrics")) };
            let call = ModelCall::new(fingerprint(&(&source.key, index)), message.time("ts"), tokens);
            calls.extend((tokens.total() > 0).then(|| (header.model.clone().unwrap_or_default(), call)));
        }
        if !calls.is_empty() {
            self.calls = calls;
        }
        if !is_screen || log.next_id() == 0 {
            log.add_all(items);
        }
    }

    fn settle(&mut self, log: &mut Log<'_>) {
        self.calls.drain(..).for_each(|(model, call)| log.count(&model, call));
    }
}

/// A session's input includes what the cache had, and a task's does not.
fn tokens(metrics: Json<'_>) -> Tokens {
    let of_task = metrics.get("tokens");
    if of_task.exists() {
        let [input, output, cache_read] = ["prompt", "completion", "cached"].map(|key| of_task.amount(key));
        return Tokens { input, output, cache_read, cache_write: 0 };
    }
    let (cache_read, cache_write) = (metrics.amount("cacheReadTokens"), metrics.amount("cacheWriteTokens"));
    let input = metrics.amount("inputTokens").saturating_sub(cache_read).saturating_sub(cache_write);
    Tokens { input, output: metrics.amount("outputTokens"), cache_read, cache_write }
}
