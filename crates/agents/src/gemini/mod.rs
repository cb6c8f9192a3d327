//! Gemini CLI: `~/.gemini/tmp/<project>/chats/session-*.jsonl`, a log of changes to a list of
//! messages, or in older releases one JSON document.
//!
//! Read: prompts as typed, replies, thoughts, calls with external output, `/compress` summaries with
//! the turns before them, and a prompt that the CLI removed because its request failed.
//! Not read: the session context and the content of `@` mentions.
//!
//! Written: one file, and the marker that ties its folder to the project.

mod decode;
mod fold;
mod install;
mod live;
mod locate;
mod projects;
mod retention;
mod run;
mod sandbox;
mod tools;
mod usage;
mod write;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use baton_session::{Action, Conversation, ToolCall};
use baton_state::Env;
use jiff::SignedDuration;

use crate::launch::Launcher;
use crate::read::json::Json;
use crate::read::{self, DecodedItem, Fold, Format, Landmarks, Reader, instructions, side_file};
use crate::write::{Writer, remove_files};
use crate::{Agent, AgentDef, Discovery, Error, Source, Written};
use projects::Projects;

pub(crate) const AGENT: Agent = Agent(&AgentDef {
    reader: &Gemini,
    launcher: Some(&Gemini),
    writer: Some(&Gemini),
    runner: Some(&Gemini),
    installer: Some(&Gemini),
    messenger: Some(&Gemini),
});

struct Gemini;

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
        read::fold::<fold::Messages>(saved)
    }

    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        static MARKS: LazyLock<Landmarks> = LazyLock::new(|| Landmarks::new(&["\"summary\""]));
        Some(&MARKS)
    }
}

impl Reader for Gemini {
    fn version(&self) -> u32 {
        2
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["GEMINI_CLI_HOME"]
    }

    fn env_markers(&self) -> &'static [&'static str] {
        &["GEMINI_CLI"]
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        sandbox::discover(env, found);
    }

    fn retention(&self, env: &Env) -> Option<SignedDuration> {
        retention::period(&root(env))
    }

    fn mcp_servers<'a>(&self, call: &'a ToolCall, _is_own: bool) -> Vec<&'a str> {
        crate::tools::server_in(&call.name, "mcp_", "_")
    }

    fn instruction_files(&self, env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        let folders = dirs.iter().map(|dir| dir.join(".gemini")).chain([root(env)]);
        let settings: Vec<_> = folders.map(|folder| side_file::json(&folder.join("settings.json"))).collect();
        let added = settings.iter().flat_map(|settings| match &settings["context"]["fileName"] {
            serde_json::Value::Array(names) => names,
            name => std::slice::from_ref(name),
        });
        let names: Vec<&str> = added.filter_map(|name| name.as_str()).chain(["GEMINI.md"]).collect();
        instructions::all_of(dirs, &names)
    }
}

impl Launcher for Gemini {
    fn program(&self) -> &'static str {
        "gemini"
    }

    fn install_command(&self) -> &'static str {
        "npm install -g @google/gemini-cli"
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec!["--resume".into(), id.into()]
    }

    fn headless_arguments(&self, _env: &Env, id: &str) -> Result<Vec<String>, Error> {
        // It is headless whenever its input is not a terminal.
        Ok(self.resume_arguments(id))
    }
}

impl Writer for Gemini {
    fn write(&self, env: &Env, conversation: &Conversation) -> Result<Written, Error> {
        let claim = |root: PathBuf| Projects::load(&root).claim_folder(&conversation.cwd);
        let folders: Vec<_> =
            sandbox::roots_for_copy(env).into_iter().map(claim).collect::<Result<_, _>>()?;
        write::session(&folders, conversation, env.now())
    }

    fn remove(&self, env: &Env, source: &Source, _id: &str) -> Result<(), Error> {
        let is_in_sandbox = |path: &Path| path.starts_with(sandbox::folder(env));
        let twins =
            source.superseded.iter().filter(|path| is_in_sandbox(path) != is_in_sandbox(source.path()));
        remove_files(&Source { files: source.files.iter().chain(twins).cloned().collect(), ..source.clone() })
    }

    fn tag_offset(&self) -> usize {
        write::TAG_AT
    }

    fn refused_images(&self) -> &'static [&'static str] {
        &["image/gif"]
    }
}

fn root(env: &Env) -> PathBuf {
    home(env).join(".gemini")
}

fn home(env: &Env) -> PathBuf {
    env.path_var("GEMINI_CLI_HOME").unwrap_or_else(|| env.home().to_owned())
}
