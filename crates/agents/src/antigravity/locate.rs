//! A transcript has neither its directory nor its title. Each of those is in one of several files beside it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::Antigravity;
use crate::read::json::with_parsed;
use crate::read::{editors, side_file, sqlite};
use crate::{Discovery, Source};

const CLI: &str = "antigravity-cli";
const ROOTS: [&str; 4] = [CLI, "antigravity", "antigravity-ide", "antigravity-acp"];
/// The first is whole, and the second is shortened.
const TRANSCRIPTS: [&str; 2] = ["transcript_full.jsonl", "transcript.jsonl"];

/// By the ids of the sessions.
#[derive(Default)]
struct Descriptions {
    directories: HashMap<String, String>,
    titles: HashMap<String, String>,
}

pub(super) fn discover(gemini: &Path, found: &mut Discovery) {
    let mut parents = HashMap::new();
    for root in ROOTS.map(|name| Arc::<Path>::from(gemini.join(name))) {
        let sessions = found.list(&root.join("brain"));
        let mut described =
            if sessions.is_empty() { Descriptions::default() } else { Descriptions::load(&root, found) };
        for session in sessions {
            let (id, generated) = (&session.name, session.path.join(".system_generated"));
            let mut transcripts =
                TRANSCRIPTS.iter().filter_map(|name| found.file(generated.join("logs").join(name)));
            let Some(file) = transcripts.find(|file| file.stat.len > 0) else { continue };
            let subagents = found.list(&generated.join("subagents"));
            parents.extend(
                subagents.iter().filter_map(|file| Some((file.stem(".json")?.to_owned(), id.clone()))),
            );
            // Without its database, a session opens with no memory.
            let is_stored = |ending: &&str| root.join(format!("conversations/{id}.{ending}")).is_file();
            found.sources.push(Source {
                cwd: described.directories.remove(id),
                title: described.titles.remove(id),
                is_resumable: root.ends_with(CLI) && ["db", "pb"].iter().any(is_stored),
                ..Source::new(&Antigravity, Some(&root), id, file.path).with_file(file.stat)
            });
        }
    }
    found.keep_best(|source| source.modified);
    found.own_sources().iter_mut().for_each(|source| source.parent = parents.remove(&source.key));
}

impl Descriptions {
    /// From the least reliable file to the most.
    fn load(root: &Path, found: &mut Discovery) -> Self {
        let (mut directories, mut titles) = (HashMap::new(), HashMap::new());
        with_parsed(side_file::text(&root.join("cache/last_conversations.json")), |latest| {
            directories.extend(latest.fields().map(|(directory, id)| (id.display(), directory.to_owned())));
        });
        for line in side_file::text(&root.join("history.jsonl")).lines() {
            directories.extend(
                with_parsed(line, |it| it.string("conversationId").zip(it.string("workspace"))).flatten(),
            );
        }
        for [id, uris, title] in indexed(&root.join("conversation_summaries.db")) {
            let first = with_parsed(uris, |uris| editors::path_in(uris.items().next()?.as_str()?));
            directories.extend(first.flatten().map(|directory| (id.clone(), directory)));
            titles.extend((!title.is_empty()).then_some((id, title)));
        }
        for file in found.list(&root.join("annotations")) {
            titles.extend(file.stem(".pbtxt").map(str::to_owned).zip(title_in(&side_file::text(&file.path))));
        }
        Self { directories, titles }
    }
}

/// The index only refines what is known, so one that cannot be read is empty.
fn indexed(path: &Path) -> Vec<[String; 3]> {
    let rows = sqlite::read(path, |connection| {
        let mut query = connection
            .prepare("SELECT conversation_id, workspace_uris, title FROM conversation_summaries")?;
        query.query_map([], |row| Ok([0, 1, 2].map(|column| row.get(column).unwrap_or_default())))?.collect()
    });
    rows.unwrap_or_default()
}

/// In the text form of protobuf, where a byte can be escaped in octal.
fn title_in(annotation: &str) -> Option<String> {
    let mut rest = annotation.split_once("title:")?.1.trim_start().strip_prefix('"')?.as_bytes();
    let mut title = Vec::new();
    loop {
        let (byte, len) = match rest {
            [b'"', ..] | [] => {
                return Some(String::from_utf8_lossy(&title).into_owned()).filter(|it| !it.is_empty());
            }
            [b'\\', b'0'..=b'3', _, _, ..] => {
                (u8::from_str_radix(str::from_utf8(&rest[1..4]).ok()?, 8).ok()?, 4)
            }
            [b'\\', b'n' | b'r' | b't', ..] => (b' ', 2),
            [b'\\', escaped, ..] => (*escaped, 2),
            [byte, ..] => (*byte, 1),
        };
        title.push(byte);
        rest = &rest[len..];
    }
}
