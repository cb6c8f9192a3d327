//! From what a user typed to one session.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::path::Path;

use baton_agents::{Agent, Source, Summary, Transcript};
use baton_session::{Session, SubagentChange};
use baton_state::Env;

use crate::{Catalog, Error, Filter, Listed, Project};

/// Finds the session that `reference` names: a file, an id, a unique start or end of one, or any of
/// the last two after `AGENT:`.
pub fn resolve(env: &Env, reference: &str) -> Result<Source, Error> {
    let path = env.resolve(Path::new(reference));
    if !reference.is_empty() && path.exists() && !path.is_dir() {
        return file(env, &path);
    }
    if reference.contains('/') {
        return Err(Error::NoSuchFile { path });
    }
    if let Some((parent, part)) = Source::split_embedded(reference) {
        let parent = resolve(env, parent)?;
        let id = Source::embedded_id(parent.id.as_deref().unwrap_or(&parent.key), part);
        return parent.embedded(&id).ok_or_else(|| not_found(reference, Vec::new()));
    }
    let scoped = reference.split_once(':').and_then(|(agent, id)| Some((Agent::named(agent)?, id)));
    let (agent, id) = scoped.map_or((None, reference), |(agent, id)| (Some(agent), id));
    let mut catalog = Catalog::discover(env, agent.as_slice());
    let is_part = |known: &str| !id.is_empty() && (known.starts_with(id) || known.ends_with(id));

    let exact: Vec<&Source> =
        catalog.sources.iter().filter(|source| source.id.as_deref() == Some(id)).collect();
    if let [only] = exact[..] {
        return Ok(only.clone());
    }
    let possible: Vec<Source> =
        catalog.sources.iter().filter(|source| source.id.as_deref().is_none_or(is_part)).cloned().collect();
    let mut candidates = catalog.describe(&possible);
    candidates.retain(|each| is_part(&each.summary.session.id));
    if candidates.iter().any(|each| each.summary.session.id == id) {
        candidates.retain(|each| each.summary.session.id == id);
    }
    if candidates.len() > 1 {
        candidates.sort_by_key(|each| Reverse(each.summary.session.updated_at));
        let candidates = candidates.into_iter().map(|each| each.summary.session).collect();
        return Err(Error::Ambiguous { reference: reference.to_owned(), candidates });
    }
    candidates.pop().map(|only| only.source).ok_or_else(|| not_found(reference, catalog.warnings))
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
            && stored.path().canonicalize().ok() == path.canonicalize().ok()
    };
    let stored = source.agent().and_then(|agent| agent.discover(env).sources.into_iter().find(is_same));
    Ok(stored.unwrap_or(source))
}

/// The newest session that was started in the current directory, by any agent but `except`.
pub fn newest_here(env: &Env, except: Option<Agent>) -> Result<Source, Error> {
    let agents: Vec<Agent> = Agent::ALL.iter().copied().filter(|agent| Some(*agent) != except).collect();
    let filter = Filter { project: Some(Project::at(env.cwd())), ..Filter::default() };
    let newest = Catalog::discover(env, &agents).list(&filter, Some(1)).pop();
    newest.map(|listed| listed.source).ok_or_else(|| Error::NoneHere { dir: env.cwd().to_owned(), except })
}

/// The subagents that a session started, oldest first.
pub fn subagents(env: &Env, source: &Source, summary: &Summary) -> Vec<Session> {
    let Some(agent) = source.agent() else { return Vec::new() };
    let children = children(&mut Catalog::discover(env, &[agent]), source, summary);
    children.into_iter().map(|child| child.summary.session).collect()
}

/// The files that a session's subagents changed, and theirs in turn. One that cannot be read adds a
/// warning to `summary`.
pub fn subagent_changes(env: &Env, source: &Source, summary: &mut Summary) -> Vec<SubagentChange> {
    let Some(agent) = source.agent() else { return Vec::new() };
    let mut catalog = Catalog::discover(env, &[agent]);
    // What went wrong with other sessions does not concern this one.
    catalog.warnings.clear();
    let mut seen: HashSet<String> =
        summary.session.parent.iter().chain([&summary.session.id]).cloned().collect();
    let mut waiting = VecDeque::from(children(&mut catalog, source, summary));
    let mut changes = Vec::new();
    while let Some(Listed { source, summary: skimmed }) = waiting.pop_front() {
        if !seen.insert(skimmed.session.id) {
            continue;
        }
        let read = source.open().and_then(|Transcript { summary: child, outline, mut bodies }| {
            waiting.extend(children(&mut catalog, &source, &child));
            let cwd = child.session.cwd.as_deref().or(summary.session.cwd.as_deref());
            SubagentChange::all(&outline, cwd, &mut bodies)
        });
        match read {
            Ok(mut more) => changes.append(&mut more),
            Err(error) => catalog.warnings.push(error.describe()),
        }
    }
    summary.warnings.append(&mut catalog.warnings);
    changes
}

fn children(catalog: &mut Catalog, source: &Source, summary: &Summary) -> Vec<Listed> {
    let is_child = |child: &&Source| {
        child.parent.as_ref() == Some(&summary.session.id) || summary.subagents.contains(&child.key)
    };
    let mut sources: Vec<Source> = catalog.sources.iter().filter(is_child).cloned().collect();
    sources.extend(summary.subagents.iter().filter_map(|id| source.embedded(id)));
    let mut children = catalog.describe(&sources);
    // A subagent's transcript also names the agents that it wrote to, such as its parent.
    children.retain(|child| {
        child.summary.session.parent.is_some() && child.summary.session.id != summary.session.id
    });
    children.sort_by_cached_key(|child| (child.summary.session.started_at, child.summary.session.id.clone()));
    children
}
