//! Which files make up a session. A name has only the first eight characters of the id, and one session
//! can span several files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use baton_session::Span;
use baton_session::text::hash;

use super::Gemini;
use super::projects::Projects;
use crate::read::json::{Json, with_parsed};
use crate::read::{Files, Node, Records, Visitor};
use crate::{Discovery, Source};

const IN_NAME: usize = 8;

/// A file, with the directory of its project.
type Chat = (Node, Option<String>);

/// What a file's header says: the session's id, and the hash of its project.
#[derive(Default, PartialEq)]
struct Identity(Option<(String, String)>);

pub(super) fn discover(root: &Arc<Path>, found: &mut Discovery) {
    let projects = Projects::load(root);
    let mut by_name: BTreeMap<String, Vec<Chat>> = BTreeMap::new();
    for project in found.list(&root.join("tmp")) {
        let nodes = found.list(&project.path.join("chats"));
        let cwd = if nodes.is_empty() { None } else { projects.directory_of(&project.name) };
        for node in nodes {
            if node.is_dir() {
                let files = found.list(&node.path);
                let subagents = files.iter().filter_map(|file| Some(source(root, stem(file)?, file, &cwd)));
                found
                    .sources
                    .extend(subagents.map(|source| Source { parent: Some(node.name.clone()), ..source }));
            } else if let Some(name) = stem(&node).filter(|name| name.starts_with("session-")) {
                by_name.entry(id_start(name).to_owned()).or_default().push((node, cwd.clone()));
            }
        }
    }
    for (start, chats) in by_name {
        found.sources.extend(sessions(root, &start, chats));
    }
}

/// Those whose ids have one start. Their headers are read only if there are several files.
fn sessions(root: &Arc<Path>, start: &str, mut chats: Vec<Chat>) -> Vec<Source> {
    let has_rivals = chats.len() > 1;
    chats.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    let mut sessions: Vec<(Identity, Source)> = Vec::new();
    for (file, cwd) in chats {
        let identity = if has_rivals { Identity::of(&file.path) } else { Identity(None) };
        // A file without a header continues the one before it.
        match sessions
            .iter_mut()
            .rfind(|(known, _)| *known == identity || identity.0.is_none() || known.0.is_none())
        {
            Some((known, session)) => {
                *session =
                    Source { cwd: cwd.or(session.cwd.take()), ..session.clone() }.with_later_file(file);
                known.0 = known.0.take().or(identity.0);
            }
            None => {
                // The oldest keeps the key that it had while it was alone, by which the archive knows it.
                let session = match identity.0.as_ref().filter(|_| !sessions.is_empty()) {
                    Some((id, project)) => {
                        let is_namesake = |(known, _): &(Identity, _)| known.0.iter().any(|it| it.0 == *id);
                        let key = match id == start || sessions.iter().any(is_namesake) {
                            true => format!("{id}-{:08x}", hash(project) as u32),
                            false => id.clone(),
                        };
                        Source { id: Some(id.clone()), ..source(root, &key, &file, &cwd) }
                    }
                    None => Source { id: None, ..source(root, start, &file, &cwd) },
                };
                sessions.push((identity, session));
            }
        }
    }
    sessions.into_iter().map(|(_, session)| session).collect()
}

/// From `session-2026-12-25T05-00-<start of id>`. An id that the user chose may be shorter.
fn id_start(name: &str) -> &str {
    const BEFORE: usize = "session-2026-12-25T05-00-".len();
    let from = name.len().saturating_sub(IN_NAME).max(if name.len() > BEFORE { BEFORE } else { 0 });
    name.get(from..).unwrap_or(name)
}

fn stem(file: &Node) -> Option<&str> {
    file.stem(".jsonl").or(file.stem(".json"))
}

fn source(root: &Arc<Path>, id: &str, file: &Node, cwd: &Option<String>) -> Source {
    Source { cwd: cwd.clone(), ..Source::new(&Gemini, Some(root), id, file.path.clone()) }
        .with_file(file.stat)
}

impl Identity {
    fn of(path: &Path) -> Self {
        let mut identity = Self(None);
        with_parsed(Files::first_line(path).unwrap_or_default(), |header| {
            identity.record(Span::default(), header)
        });
        // An older session is one document, of many lines. A file that cannot be read is reported when it is opened.
        if identity.0.is_none() {
            drop(Files::new([(path.to_owned(), None)]).scan(&mut Vec::new(), &mut identity));
        }
        identity
    }
}

impl Visitor for Identity {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        self.0 = self.0.take().or_else(|| record.string("sessionId").zip(record.string("projectHash")));
    }
}
