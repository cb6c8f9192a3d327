//! From what a user typed to one session.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use baton_agents::{Agent, Source};
use baton_os::fs::RealPath;
use baton_session::id::{has_part, keep_named};
use baton_state::Env;

use crate::{Catalog, Error, Listed};

/// No session's id has one.
const FILE_ENDINGS: [&str; 3] = [".baton", ".json", ".jsonl"];

/// Finds the session that `reference` names: a file, an id, a unique start or end of one, or any of
/// the last two after `AGENT:`.
pub fn resolve(env: &Env, reference: &str) -> Result<Source, Error> {
    if let Some(path) = named_file(env, reference) {
        return file(env, &path);
    }
    if reference.contains(std::path::is_separator)
        || FILE_ENDINGS.iter().any(|ending| reference.ends_with(ending))
    {
        return Err(Error::NoSuchFile { path: env.resolve(Path::new(reference)) });
    }
    let Some((parent, part)) = Source::split_embedded(reference) else { return by_id(env, reference) };
    let parent = named_file(env, parent).map_or_else(|| by_id(env, parent), |path| file(env, &path))?;
    let id = Source::embedded_id(parent.id.as_deref().unwrap_or(&parent.key), part);
    parent.embedded(&id).ok_or_else(|| not_found(reference, Vec::new()))
}

fn named_file(env: &Env, reference: &str) -> Option<PathBuf> {
    Some(env.resolve(Path::new(reference))).filter(|path| path.exists() && !path.is_dir())
}

fn by_id(env: &Env, reference: &str) -> Result<Source, Error> {
    let (agent, id) = split(reference);
    let mut catalog = Catalog::discover(env, agent.as_slice());
    let exact: Vec<&Source> =
        catalog.sources.iter().filter(|source| source.id.as_deref() == Some(id)).collect();
    // Two sessions can have one id, and the name of the other may hold only the start of it.
    let has_namesake = || catalog.sources.iter().any(|source| source.id.is_none() && source.may_have_id(id));
    if let [only] = exact[..]
        && !has_namesake()
    {
        return Ok(only.clone());
    }
    let mut candidates = catalog.with_id(reference);
    if candidates.is_empty() {
        // It may be the end of an id that only the transcript holds.
        let unnamed: Vec<Source> = catalog.sources.iter().filter(|it| it.id.is_none()).cloned().collect();
        candidates = catalog.describe(&unnamed);
        keep_named(&mut candidates, id, |each| &each.summary.session.id);
    }
    if candidates.len() > 1 {
        candidates.sort_by_key(|each| Reverse(each.summary.session.updated_at));
        let candidates = candidates.into_iter().map(|each| each.summary.session).collect();
        return Err(Error::Ambiguous { reference: reference.to_owned(), candidates });
    }
    candidates.pop().map(|only| only.source).ok_or_else(|| not_found(reference, catalog.warnings))
}

impl Catalog {
    /// The session or subagent with exactly this id. Where a file's name gives the id, it is not opened.
    pub fn source_with_id(&mut self, id: &str) -> Option<Source> {
        if let Some(named) = self.sources.iter().find(|source| source.id.as_deref() == Some(id)) {
            return Some(named.clone());
        }
        match Source::split_embedded(id) {
            Some((parent, _)) => self.source_with_id(parent)?.embedded(id),
            None => self.with_id(id).into_iter().find(|it| it.summary.session.id == id).map(|it| it.source),
        }
    }

    /// The sessions that an id, a part of one, or either after `AGENT:` names best. It opens only those whose files'
    /// names fit.
    pub fn with_id(&mut self, reference: &str) -> Vec<Listed> {
        let (agent, id) = split(reference);
        let fits = |source: &&Source| {
            agent.is_none_or(|agent| source.agent() == Some(agent))
                && (has_part(source.id.as_ref().unwrap_or(&source.key), id) || source.may_have_id(id))
        };
        let mut named = self.describe(&self.sources.iter().filter(fits).cloned().collect::<Vec<_>>());
        keep_named(&mut named, id, |each| &each.summary.session.id);
        named
    }

    /// The same for a query, in which a short word is not taken for the start of an id.
    pub fn named_by_query(&mut self, text: &str) -> Vec<Listed> {
        let least = if text.contains(|c: char| c.is_ascii_digit()) { 4 } else { 8 };
        if split(text).1.len() >= least { self.with_id(text) } else { Vec::new() }
    }
}

/// The parts of `AGENT:ID`, or a bare id.
pub(crate) fn split(reference: &str) -> (Option<Agent>, &str) {
    let scoped = reference.split_once(':').and_then(|(agent, id)| Some((Some(Agent::named(agent)?), id)));
    scoped.unwrap_or((None, reference))
}

fn not_found(reference: &str, warnings: Vec<String>) -> Error {
    Error::NotFound { reference: reference.to_owned(), warnings }
}

/// A file in an agent's own store is that agent's session, with its title and its side files.
fn file(env: &Env, path: &Path) -> Result<Source, Error> {
    if let Some(copy) = crate::archive::named_copy(path) {
        return Ok(copy);
    }
    let source = Source::from_file(path)?;
    let is_same = |stored: &Source| {
        stored.path().file_name() == path.file_name()
            && stored.path().real_path().ok() == path.real_path().ok()
    };
    let stored = source.agent().and_then(|agent| agent.discover(env).sources.into_iter().find(is_same));
    Ok(stored.unwrap_or(source))
}
