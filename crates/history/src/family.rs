//! A session's subagents, and the session that a subagent worked for.

use std::collections::{HashSet, VecDeque};

use baton_agents::{Source, Summary, Transcript};
use baton_session::{Redactor, Session, SubagentChange};
use baton_state::Env;

use crate::{Catalog, Listed, resolve};

/// Damaged sessions could name each other as parents.
pub(crate) const GENERATIONS: usize = 16;

/// The session that a subagent worked for. One whose parent is gone stands for itself.
pub fn top_level(env: &Env, source: Source, session: Session) -> (Source, Session) {
    let parent = |(_, child): &(Source, Session)| {
        let source = resolve(env, &format!("{}:{}", child.agent, child.parent.as_ref()?)).ok()?;
        let session = source.read_summary().ok()?.session;
        Some((source, session))
    };
    let own = (source, session);
    std::iter::successors(parent(&own), parent).take(GENERATIONS).last().unwrap_or(own)
}

/// Reads a session, and gives a redactor that knows every secret in it and in its subagents.
pub fn open_with_secrets(env: &Env, source: &Source) -> Result<(Transcript, Redactor), baton_agents::Error> {
    let mut redactor = Redactor::default();
    let transcript = source.open_with(&mut |change| redactor.learn_from(change))?;
    let sources = source.agent().map(|agent| Catalog::discover(env, &[agent]).sources).unwrap_or_default();
    source.learn_from_relatives(&transcript.summary, &sources, &mut redactor);
    Ok((transcript, redactor))
}

/// The same if it `redacts`. Otherwise no time goes on the search for secrets.
pub fn open(
    env: &Env,
    source: &Source,
    redacts: bool,
) -> Result<(Transcript, Option<Redactor>), baton_agents::Error> {
    match redacts {
        true => open_with_secrets(env, source).map(|(transcript, it)| (transcript, Some(it))),
        false => Ok((source.open()?, None)),
    }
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
    while let Some(Listed { source, summary: listed }) = waiting.pop_front() {
        if !seen.insert(listed.session.id) {
            continue;
        }
        let read = source.open().and_then(|Transcript { summary: child, outline, mut bodies, .. }| {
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
    children
        .retain(|child| child.summary.session.is_subagent && child.summary.session.id != summary.session.id);
    children.sort_by_cached_key(|child| (child.summary.session.started_at, child.summary.session.id.clone()));
    children
}
