//! The chat panel of VS Code: `workspaceStorage/<hash>/chatSessions/<id>.jsonl`, a log of changes to one object, or
//! before 1.109 that object whole. Some builds keep only a transcript, with the events of Copilot CLI.
//!
//! Read: prompts, replies, thinking, calls and failures. Not read: text that was never sent, turns that were undone,
//! and attached context.

mod decode;
mod replay;
mod screen;
mod tools;

use std::path::{Path, PathBuf};

use baton_session::text::hash;
use baton_session::{Action, Tokens};
use baton_state::Env;
use serde::{Deserialize, Serialize};

use crate::read::json::Json;
use crate::read::rows::Rows;
use crate::read::{self, DecodedItem, Fold, Format, Log, ModelCall, Node, Reader, editors, instructions};
use crate::{Agent, AgentDef, Discovery, Error, Source, copilot};

pub(crate) const AGENT: Agent = Agent(&AgentDef::read_by(&VsCode));

const TRANSCRIPTS: &str = "GitHub.copilot-chat/transcripts";

struct VsCode;

impl Format for VsCode {
    fn name(&self) -> &'static str {
        "vscode"
    }

    fn label(&self) -> &'static str {
        "VS Code"
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let session = if record.count("kind") == Some(0) { record.get("v") } else { record };
        session.get("requests").is_array() && (session.has("responderUsername") || session.has("sessionId"))
    }

    fn rows(&self, source: &Source) -> Result<Option<Box<dyn Rows>>, Error> {
        Ok(if is_transcript(source) { None } else { Some(Box::new(replay::rows(source.path())?)) })
    }

    fn decode(&self, record: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        if is_event(record) { copilot::decode_event(self, record) } else { decode::request(record) }
    }

    fn unknown_kinds(&self, record: Json<'_>) -> Vec<String> {
        if is_event(record) {
            copilot::unknown_kinds(record)
        } else {
            screen::unknown_kinds(record.get("response"))
        }
    }

    fn read_tool(&self, name: &str, input: Json<'_>) -> Option<Action> {
        tools::read(name, input)
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<Requests>(saved)
    }
}

impl Reader for VsCode {
    fn version(&self) -> u32 {
        1
    }

    fn discover(&self, env: &Env, found: &mut Discovery) {
        for user in editors::user_folders(env, &editors::VS_CODE) {
            let source = |file: &Node, cwd: &Option<String>| {
                let id = file.stem(".jsonl").or(file.stem(".json"))?;
                let source = Source::new(&VsCode, Some(&user), id, file.path.clone()).with_file(file.stat);
                Some(Source { cwd: cwd.clone(), is_resumable: false, ..source })
            };
            let without_folder = found.list(&user.join("globalStorage/emptyWindowChatSessions"));
            found.sources.extend(without_folder.iter().filter_map(|file| source(file, &None)));
            for workspace in found.list(&user.join("workspaceStorage")) {
                let mut files = found.list(&workspace.path.join("chatSessions"));
                files.extend(found.list(&workspace.path.join(TRANSCRIPTS)));
                let cwd = files.first().and_then(|_| editors::project_of(&workspace.path));
                found.sources.extend(files.iter().filter_map(|file| source(file, &cwd)));
            }
        }
        let is_log = |source: &Source| source.path().extension().is_some_and(|it| it == "jsonl");
        found.keep_best(|source| (!is_transcript(source), is_log(source), source.modified));
        found.own_sources().iter_mut().for_each(|source| source.superseded.clear());
    }

    /// It runs the hooks that are set up for Claude Code and for Copilot CLI.
    fn is_behind_hook(&self, input: Json<'_>) -> bool {
        input.text("transcript_path").contains("GitHub.copilot-chat")
    }

    fn instruction_files(&self, _env: &Env, dirs: &[&Path]) -> Vec<PathBuf> {
        instructions::all_of(dirs, &["AGENTS.md", ".github/copilot-instructions.md"])
    }
}

fn is_transcript(source: &Source) -> bool {
    source.path().parent().is_some_and(|folder| folder.ends_with(TRANSCRIPTS))
}

fn is_event(record: Json<'_>) -> bool {
    record.has("type") && record.has("data")
}

/// The replay has left only the live branch.
#[derive(Default, Serialize, Deserialize)]
struct Requests {
    transcript: copilot::Events,
}

impl Fold for Requests {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        if is_event(record) {
            return self.transcript.record(record, items, log);
        }
        let (header, metadata) = (log.header(), record.get("result").get("metadata"));
        if record.has("requests") {
            (header.id, header.title) = (record.string("sessionId"), record.string("customTitle"));
            return header.saw_time(record.time("creationDate"));
        }
        let model = metadata
            .get("resolvedModel")
            .as_str()
            .unwrap_or(record.text("modelId").trim_start_matches("copilot/"));
        header.saw_model(model);
        header.saw_time(record.time("timestamp"));
        header.saw_time(record.get("modelState").time("completedAt"));
        let count = |own: &str, other: &str| record.count(own).unwrap_or(metadata.amount(other));
        let (input, output) =
            (count("promptTokens", "promptTokens"), count("completionTokens", "outputTokens"));
        let tokens = Tokens { input, output, ..Tokens::default() };
        log.count(model, ModelCall::new(hash(record.text("requestId")), record.time("timestamp"), tokens));
        log.add_all(items);
    }
}
