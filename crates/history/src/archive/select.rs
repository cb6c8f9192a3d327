//! Which live sessions a request to archive means.

use std::collections::HashSet;

use baton_agents::{Agent, Source, Summary};
use baton_state::Env;
use rayon::prelude::*;

use super::{ArchiveReport, Error};
use crate::Filter;

/// Either way, a session brings its subagents.
#[derive(Debug)]
pub enum Selection {
    Matching(Filter),
    /// These are compared byte for byte, and come back if they were forgotten.
    Named(Vec<Source>),
}

/// What cannot be looked at is counted as failed, unless other sessions were named.
pub(super) fn select(
    env: &Env,
    selection: &Selection,
    report: &mut ArchiveReport,
) -> Result<Vec<Source>, Error> {
    if let Selection::Named(named) = selection {
        if let Some(stray) = named.iter().find(|source| !source.is_in_store()) {
            return Err(Error::NotInStore { path: stray.path().to_owned() });
        }
        report.unchanged += named.iter().filter(|source| source.is_archived()).count();
    }
    let mut selected = Vec::new();
    for agent in Agent::ALL {
        match selection {
            Selection::Matching(filter) if filter.agents.is_empty() || filter.agents.contains(agent) => {
                selected.append(&mut matching(env, *agent, filter, report));
            }
            Selection::Matching(_) => {}
            Selection::Named(named) => {
                let own = named.iter().filter(|source| source.agent() == Some(*agent));
                let keys: Vec<&str> = own.map(host_key).collect();
                if !keys.is_empty() {
                    let is_named = |source: &Source, _: Option<&Summary>| keys.contains(&source.key.as_str());
                    selected.append(&mut families(agent.discover(env).sources, is_named));
                }
            }
        }
    }
    Ok(selected)
}

/// An embedded subagent is archived as a part of the session whose file it is in.
fn host_key(source: &Source) -> &str {
    let host = source.parent.as_ref().and_then(|_| Source::split_embedded(&source.key));
    host.map_or(&source.key, |(host, _)| host)
}

fn matching(env: &Env, agent: Agent, filter: &Filter, report: &mut ArchiveReport) -> Vec<Source> {
    let mut found = agent.discover(env);
    report.failed += found.warnings.len();
    report.warnings.append(&mut found.warnings);
    if filter.project.is_none() && filter.since.is_none() && filter.until.is_none() {
        return found.sources;
    }
    // One that cannot be read might match. Trying it reports why.
    families(found.sources, |_, summary| summary.is_none_or(|summary| filter.matches(&summary.session)))
}

/// The sources that are picked, and their subagents at any depth. Many name their parent only inside.
fn families(sources: Vec<Source>, is_picked: impl Fn(&Source, Option<&Summary>) -> bool) -> Vec<Source> {
    let summaries: Vec<Option<Summary>> =
        sources.par_iter().map(|source| source.read_summary().ok()).collect();
    let (mut picked, mut rest): (Vec<_>, Vec<_>) =
        sources.into_iter().zip(summaries).partition(|(source, summary)| is_picked(source, summary.as_ref()));
    let mut done = 0;
    while done < picked.len() {
        let id = |(source, summary): &(Source, Option<Summary>)| {
            summary.as_ref().map_or(&source.key, |summary| &summary.session.id).clone()
        };
        let ids: HashSet<String> = picked[done..].iter().map(id).collect();
        done = picked.len();
        picked.extend(rest.extract_if(.., |(source, summary)| {
            let parent = summary.as_ref().map_or(&source.parent, |summary| &summary.session.parent);
            parent.as_ref().is_some_and(|parent| ids.contains(parent))
        }));
    }
    picked.into_iter().map(|(source, _)| source).collect()
}
