//! OpenCode: one SQLite file with the tables of 1.x, of 2.x or of both; before that, a tree of JSON
//! files. Every layout is read as the records of an export: the session's `info`, then its messages.
//!
//! Read: prompts, replies, reasoning, calls with external output, compaction summaries, injected
//! messages. Not read: turns that were undone, snapshots, and the account tables beside the sessions.
//!
//! Written: an export file that the installed version imports with its own command. baton never
//! writes to the database.

mod database;
mod decode;
mod export;
mod import;
mod install;
mod json_tree;
mod live;
mod raw_logs;
mod run;
mod stored;
mod tools;
mod typed;
mod usage;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use baton_session::{Action, Conversation, ToolCall};
use baton_state::Env;
use serde::{Deserialize, Serialize};

use crate::launch::Launcher;
use crate::read::header::Driver;
use crate::read::json::Json;
use crate::read::{
    self, DecodedItem, Files, Fold, Format, Landmarks, Log, RawLog, Reader, Records, instructions,
};
use crate::write::Writer;
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};
use stored::Stored;

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &OpenCode,
    launcher: Some(&OpenCode),
    writer: Some(&OpenCode),
    runner: Some(&OpenCode),
    installer: Some(&OpenCode),
    messenger: Some(&OpenCode),
});

struct OpenCode;

impl Format for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn label(&self) -> &'static str {
        "OpenCode"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.get("info").text("id").starts_with("ses") && record.has("messages")
    }

    fn records(&self, source: &Source) -> Result<Box<dyn Records>, Error> {
        Ok(match (&source.part, &source.root) {
            (Some(table), _) => Box::new(Stored(database::Session::open(source.path(), table, &source.key)?)),
            (None, Some(root)) => {
                Box::new(Stored(json_tree::Session::open(root, source.path(), &source.key)))
            }
            (None, None) => Box::new(Files::new([(source.path().to_owned(), None)])),
        })
    }

    fn raw_logs(&self, source: &Source) -> Result<Vec<RawLog>, Error> {
        let path = source.path();
        match (&source.part, &source.root) {
            (Some(table), _) => raw_logs::of(database::Session::open(path, table, &source.key)?, path),
            (None, Some(root)) => raw_logs::of(json_tree::Session::open(root, path, &source.key), path),
            (None, None) => Ok(vec![RawLog::file(path, None)?]),
        }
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
        read::fold::<UpToRevert>(saved)
    }

    /// A copy is read whole, since its closing note may be anywhere.
    fn landmarks(&self, source: &Source) -> Option<&'static Landmarks> {
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| Landmarks::new(&[]));
        (!export::is_batons(&source.key)).then_some(&MARKS)
    }
}

impl Reader for OpenCode {
    fn version(&self) -> u32 {
        2
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["OPENCODE_DB", "OPENCODE_CONFIG_DIR"]
    }

    fn root_variable(&self) -> Option<&'static str> {
        Some("XDG_DATA_HOME")
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["OPENCODE_PID", "OPENCODE_SESSION_ID"]
    }

    /// A migration leaves the old copy of each session behind, so the newest layout comes first.
    fn discover(&self, env: &Env, found: &mut Discovery) {
        let root: Arc<Path> = root(env).into();
        let in_use = database_in_use(env);
        let files = found.list(&root);
        let channels =
            files.iter().filter(|file| file.stem(".db").is_some_and(|stem| stem.starts_with("opencode")));
        let others = channels.map(|file| &file.path).filter(|path| **path != in_use);
        for path in [&in_use].into_iter().filter(|path| path.is_file()).chain(others) {
            match database::sessions(&root, path) {
                Ok(mut sources) => found.sources.append(&mut sources),
                Err(error) => found.warn(&error),
            }
        }
        json_tree::discover(&root, in_use.is_file(), found);
        found.keep_best(|source| !source.is_stub);
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, is_own: bool) -> Vec<&'a str> {
        if is_own { tools::mcp_servers(call) } else { Vec::new() }
    }

    fn instruction_files(&self, env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        let fallbacks =
            database::is_of_version_1(&database_in_use(env)).then_some(["CLAUDE.md", "CONTEXT.md"]);
        let names = std::iter::once("AGENTS.md").chain(fallbacks.into_iter().flatten());
        names
            .map(|name| instructions::all_of(dirs, &[name]))
            .find(|files| !files.is_empty())
            .unwrap_or_default()
    }
}

impl Launcher for OpenCode {
    fn program(&self) -> &'static str {
        "opencode"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g opencode-ai"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--session".into(), id.into()]
    }

    fn headless_arguments(&self, env: &Env, id: &str) -> Result<Vec<String>, Error> {
        let version = import::version(env.command(AGENT.program(env)?).arg("--version"))?;
        // 2.x would otherwise leave a background service running.
        let private = (version == Version::Two).then_some("--standalone");
        Ok(["run", "--session", id].into_iter().chain(private).map(str::to_owned).collect())
    }
}

impl Writer for OpenCode {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        import::session(env, conversation)
    }

    fn remove(&self, env: &Env, _source: &Source, id: &str) -> Result<(), Error> {
        import::remove(env, id)
    }

    fn tag_offset(&self) -> usize {
        export::TAG_AT
    }
}

fn database_in_use(env: &Env) -> PathBuf {
    root(env).join(env.var("OPENCODE_DB").unwrap_or("opencode.db"))
}

fn root(env: &Env) -> PathBuf {
    env.xdg_data().join("opencode")
}

/// The two generations differ in their export format, their commands and their tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Version {
    One,
    Two,
}

/// An undo leaves its rows in place until the next prompt, and names the first of them.
#[derive(Default, Serialize, Deserialize)]
struct UpToRevert {
    revert: Option<String>,
    is_past_it: bool,
}

impl Fold for UpToRevert {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        if record.has(raw_logs::DAMAGED) {
            log.warn(
                "a record was damaged before it was archived, and some or all of it was skipped".into(),
                false,
            );
        }
        if record.has("messages") {
            let (info, header) = (record.get("info"), log.header());
            (header.id, header.parent) = (info.string("id"), info.string("parentID"));
            header.cwd = info.string("directory").or(info.get("location").string("directory"));
            header.title = info.string("title").filter(|title| !is_placeholder(title));
            header.saw_time(info.get("time").time("created"));
            header.saw_time(info.get("time").time("updated"));
            // `opencode run` forbids questions, since nobody is there to answer.
            let forbids_questions =
                |rule: Json<'_>| rule.text("permission") == "question" && rule.text("action") == "deny";
            if info.get("permission").items().any(forbids_questions) {
                header.driver = Driver::Program;
            }
            self.revert = info.get("revert").string("messageID");
        }
        let mut items = items.into_iter().peekable();
        for (index, message) in decode::messages(record).enumerate() {
            usage::note_tokens(&message, log);
            self.is_past_it |= self.revert.as_deref() == Some(message.id);
            if self.is_past_it {
                continue;
            }
            let (next, header) = (log.next_id(), log.header());
            header.subagents.extend(message.subagents());
            header.saw_model(message.model());
            header.earlier_dirs.extend(message.left_directory().map(|directory| (next, directory)));
            log.add_all(std::iter::from_fn(|| items.next_if(|item| item.message == index)));
            usage::note_limit(&message, log);
        }
    }
}

/// What a session is called until a model has named it.
fn is_placeholder(title: &str) -> bool {
    let time = title.strip_prefix("New session - ").or(title.strip_prefix("Child session - "));
    time.is_some_and(|time| time.parse::<jiff::Timestamp>().is_ok())
}
