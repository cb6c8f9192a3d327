//! Which files make up a thread. A fork or a backtrack does not copy history: it starts a new file
//! that points at a prefix of an older one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_session::Span;
use baton_session::text::hash;
use baton_state::Env;

use super::Codex;
use crate::read::json::{Json, with_parsed};
use crate::read::{Files, Node, Records, Visitor, side_file, sqlite};
use crate::{Discovery, Source};

pub(super) const NAMES_FILE: &str = "session_index.jsonl";
const ARCHIVE: &str = "archived_sessions";
pub(super) const UUID_LEN: usize = 36;

pub(super) fn root(env: &Env) -> PathBuf {
    env.path_var("CODEX_HOME").unwrap_or_else(|| env.home().join(".codex"))
}

pub(super) fn config(root: &Path) -> toml::Table {
    side_file::text(&root.join("config.toml")).parse().unwrap_or_default()
}

pub(super) fn discover(env: &Env, found: &mut Discovery) {
    let root: &Arc<Path> = &root(env).into();
    let (mut names, store_files) = (names(root), Some(Arc::default()));
    for (folder, is_resumable) in [("sessions", true), (ARCHIVE, false)] {
        found.walk(&root.join(folder), 3, &mut |found, mut file| {
            let path = std::mem::take(&mut file.path);
            let source = ids(&file)
                .map(|(thread, _)| Source::new(&Codex, Some(root), thread, path).with_file(file.stat));
            found.sources.extend(source.map(|source| Source {
                is_resumable,
                store_files: store_files.clone(),
                ..source
            }));
        });
    }
    let rollouts = &*found.own_sources();
    let threads: foldhash::HashSet<&str> = rollouts.iter().map(|source| source.key.as_str()).collect();
    if threads.len() < rollouts.len() {
        // As Codex does: the file that its database names, or else the newest.
        let live = live_files(env, found);
        found.keep_best(|source| {
            let name = source.path().file_name().unwrap_or_default().to_string_lossy();
            let stem = name.split('.').next().unwrap_or_default();
            let rollout = stem.split_once('_').map(|(_, rollout)| rollout.to_owned());
            (source.size > 0, live.contains(stem), rollout, !name.ends_with(".zst"), source.modified)
        });
    }
    found.own_sources().iter_mut().for_each(|source| source.title = names.remove(&source.key));
}

/// The thread's files, oldest first, each with how much of it is inherited.
/// A base that is gone ends the chain, and the fold warns of it.
pub(super) fn chain(source: &Source) -> Result<Vec<(PathBuf, Option<u64>)>, crate::Error> {
    let mut chain = vec![(source.path().to_owned(), None)];
    while let Some((rollout, offset)) = base_of(&Files::first_line(&chain[0].0)?) {
        let is_base = |file: &PathBuf| {
            ids_of(file).is_some_and(|(_, id)| id == rollout) && chain.iter().all(|(path, _)| path != file)
        };
        let Some(base) = files_with_id(source, &rollout).into_iter().find(is_base) else { break };
        chain.insert(0, (base, Some(offset)));
    }
    Ok(chain)
}

/// The ids of the turns of the thread `id`, if that is stored near `source`.
pub(super) fn turns_of(source: &Source, id: &str) -> Option<HashSet<u64>> {
    let files = files_with_id(source, id)
        .into_iter()
        .filter(|file| ids_of(file).is_some_and(|(thread, _)| thread == id));
    let mut turns = TurnIds::default();
    for file in files {
        Files::new([(file, None)]).scan(&mut Vec::new(), &mut turns).ok()?;
    }
    Some(turns.0).filter(|turns| !turns.is_empty())
}

#[derive(Default)]
struct TurnIds(HashSet<u64>);

impl Visitor for TurnIds {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        self.0.extend(record.get("payload").get("turn_id").as_str().map(hash));
    }
}

fn base_of(header: &[u8]) -> Option<(String, u64)> {
    memchr::memmem::find(header, b"\"history_base\"")?;
    with_parsed(header, |header| {
        let base = header.get("payload").get("history_base");
        base.string("thread_id").zip(base.count("end_byte_offset"))
    })?
}

/// The files near `source` that have `id` as their thread's or their own.
fn files_with_id(source: &Source, id: &str) -> Vec<PathBuf> {
    let list = || {
        let mut by_id = HashMap::<String, Vec<PathBuf>>::new();
        for file in neighbours(source) {
            let Some((thread, own)) = ids(&file) else { continue };
            for id in [thread].into_iter().chain(Some(own).filter(|own| *own != thread)) {
                by_id.entry(id.to_owned()).or_default().push(file.path.clone());
            }
        }
        by_id
    };
    let known =
        source.store_files.as_ref().map(|files| files.get_or_init(list).get(id).cloned().unwrap_or_default());
    // Codex may have compressed or archived a file since it was listed.
    let known = known.filter(|files| files.iter().all(|file| file.exists()));
    known.unwrap_or_else(|| list().remove(id).unwrap_or_default())
}

/// Where the base of a thread can be: in its store or, for a file copied out of one, beside it.
fn neighbours(source: &Source) -> Vec<Node> {
    let found = &mut Discovery::default();
    let is_store = |dir: &&Path| dir.ends_with("sessions") || dir.ends_with(ARCHIVE);
    match source.root.as_deref().or_else(|| source.path().ancestors().find(is_store)?.parent()) {
        Some(root) => rollouts(root, found),
        None => found.list(source.path().parent().unwrap_or(Path::new("."))),
    }
}

fn rollouts(root: &Path, found: &mut Discovery) -> Vec<Node> {
    let mut files = found.list_deep(&root.join("sessions"), 3);
    files.append(&mut found.list_deep(&root.join(ARCHIVE), 3));
    files
}

/// The thread's id and the file's own, from `rollout-<time>-<thread>[_<rollout>].jsonl[.zst]`.
fn ids(file: &Node) -> Option<(&str, &str)> {
    ids_in(file.stem(".jsonl").or(file.stem(".jsonl.zst"))?)
}

fn ids_of(path: &Path) -> Option<(&str, &str)> {
    ids_in(path.file_name()?.to_str()?.split('.').next()?)
}

/// The thread that `path` is a rollout of.
pub(super) fn thread_of(path: &Path) -> Option<&str> {
    Some(ids_in(path.file_name()?.to_str()?.strip_suffix(".jsonl")?)?.0)
}

fn ids_in(stem: &str) -> Option<(&str, &str)> {
    let stem = stem.strip_prefix("rollout-")?;
    let (rest, rollout) = stem.split_once('_').map_or((stem, None), |(rest, rollout)| (rest, Some(rollout)));
    let thread = rest.get(rest.len().saturating_sub(UUID_LEN)..)?;
    Some((thread, rollout.unwrap_or(thread)))
}

/// The last line for an id wins. Names are a convenience, so a line that cannot be read is passed over.
fn names(root: &Path) -> HashMap<String, String> {
    let index = side_file::text(&root.join(NAMES_FILE));
    let name = |line: &str| with_parsed(line, |entry| entry.string("id").zip(entry.string("thread_name")))?;
    index.lines().filter_map(name).collect()
}

/// Codex starts a file with a higher number when its tables change.
pub(super) fn database(env: &Env, found: &mut Discovery) -> Option<PathBuf> {
    let root = root(env);
    let resolve = |folder: &str| env.clone().with_cwd(&root).resolve(folder.as_ref());
    let in_config = config(&root).get("sqlite_home").and_then(toml::Value::as_str).map(resolve);
    let folder = in_config.or_else(|| env.path_var("CODEX_SQLITE_HOME")).unwrap_or(root);
    let version = |file: &Node| file.stem(".sqlite")?.strip_prefix("state_")?.parse::<u32>().ok();
    let files = found.list(&folder).into_iter().filter_map(|file| Some((version(&file)?, file.path)));
    files.max().map(|(_, path)| path)
}

/// The names, without endings, of the files that Codex's database points at.
fn live_files(env: &Env, found: &mut Discovery) -> HashSet<String> {
    let Some(database) = database(env, found) else { return HashSet::new() };
    let paths = sqlite::read(&database, |connection| {
        let mut query = connection.prepare("SELECT rollout_path FROM threads")?;
        query.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()
    });
    let stem =
        |path: &String| Some(baton_session::path::names(path).next_back()?.split('.').next()?.to_owned());
    paths.inspect_err(|error| found.warn(error)).unwrap_or_default().iter().filter_map(stem).collect()
}
