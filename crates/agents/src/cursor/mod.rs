//! Cursor: the editor's database, a database for each session of its CLI, and transcripts that both write. A session
//! can be in a database and a transcript, and only the database has its results.
//!
//! Read: prompts, replies, reasoning and calls. Not read: attached context, images, and token counts, which are
//! mostly zero. The editor's database also holds the user's sign-in, so only a session's own keys are ever read.

mod cli_database;
mod decode;
mod editor_database;
mod text_transcript;
mod tools;
mod transcripts;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use baton_session::{Action, ToolCall};
use baton_state::Env;
use serde::{Deserialize, Serialize};

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::rows::Rows;
use crate::read::{self, DecodedItem, Fold, Format, Landmarks, Log, Reader, editors, instructions};
use crate::{Agent, AgentDef, Discovery, Error, Source};

pub(crate) const AGENT: Agent = Agent(&AgentDef { launcher: Some(&Cursor), ..AgentDef::read_by(&Cursor) });

/// The field of the record that describes a session from a database.
const HEADER: &str = "cursorSession";

struct Cursor;

impl Format for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn label(&self) -> &'static str {
        "Cursor"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let has_query = |block: Json<'_>| block.text("text").contains("<user_query>");
        record.has(HEADER)
            || (record.has("role") && record.get("message").get("content").items().any(has_query))
    }

    fn rows(&self, source: &Source) -> Result<Option<Box<dyn Rows>>, Error> {
        Ok(match source.part.as_deref() {
            Some(editor_database::PART) => Some(Box::new(editor_database::Session::open(source)?)),
            Some(_) => Some(Box::new(cli_database::Session::open(source)?)),
            None if source.is_in_store() && source.path().extension().is_some_and(|it| it == "txt") => {
                Some(Box::new(text_transcript::rows(source.path())?))
            }
            None => None,
        })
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
        read::fold::<InOrder>(saved)
    }

    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| Landmarks::new(&[]));
        Some(&MARKS)
    }
}

impl Reader for Cursor {
    fn version(&self) -> u32 {
        1
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["CURSOR_CONFIG_DIR"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["CURSOR_AGENT"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        let root: Arc<Path> =
            env.path_var("CURSOR_CONFIG_DIR").unwrap_or_else(|| env.home().join(".cursor")).into();
        let mut directories = cli_database::discover(&root, found);
        for user in editors::user_folders(env, &["Cursor"]) {
            editor_database::discover(&user, found);
        }
        transcripts::discover(&root, found);

        // What one store says of a session holds for the others too.
        let mut parents = HashMap::new();
        for Source { key, cwd, parent, .. } in &*found.own_sources() {
            cwd.iter().for_each(|cwd| _ = directories.entry(key.clone()).or_insert_with(|| cwd.clone()));
            parents.extend(parent.clone().map(|parent| (key.clone(), parent)));
        }
        let is_json = |source: &Source| source.path().extension().is_some_and(|it| it == "jsonl");
        found.keep_best(|source| (source.has_conversation(), source.part.is_some(), is_json(source)));
        for source in found.own_sources() {
            (source.cwd, source.parent) = (directories.remove(&source.key), parents.remove(&source.key));
            source.superseded.clear();
        }
    }

    /// It runs the hooks in Claude Code's settings.
    fn is_behind_hook(&self, input: Json<'_>) -> bool {
        input.has("cursor_version") || input.has("workspace_roots")
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        Vec::from_iter(call.input["server"].as_str().filter(|_| call.name == "CallMcpTool"))
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        let mut files = instructions::all_of(dirs, &["AGENTS.md", ".cursorrules"]);
        files.extend(instructions::below(dirs, ".cursor/rules", ".mdc"));
        files
    }
}

impl Launcher for Cursor {
    fn program(&self) -> &'static str {
        "cursor-agent"
    }

    fn install_command(&self) -> &'static str {
        "curl https://cursor.com/install -fsS | bash"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--resume".into(), id.into()]
    }
}

/// A database gives only its live branch, and a transcript has no other.
#[derive(Default, Serialize, Deserialize)]
struct InOrder {
    has_header: bool,
}

impl Fold for InOrder {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let (session, header) = (record.get(HEADER), log.header());
        if session.exists() {
            self.has_header = true;
            (header.title, header.cwd) = (session.string("name"), session.string("cwd"));
            header.saw_time(session.time("createdAt"));
            header.saw_time(session.time("lastUpdatedAt"));
            header.saw_model(
                Some(session.text("model")).filter(|model| *model != "default").unwrap_or_default(),
            );
        }
        header.saw_time(items.first().and_then(|item| item.at));
        log.add_all(items);
    }

    /// In a transcript, only prompts have a time.
    fn settle(&mut self, log: &mut Log<'_>) {
        let modified = Some(log.source.modified).filter(|_| !self.has_header);
        log.header().saw_time(modified);
    }
}
