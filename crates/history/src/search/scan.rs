//! Search with no index: every session is read, on all cores. It gives the answers that the index does.

use std::convert::Infallible;

use baton_agents::{Source, Summary};
use jiff::Timestamp;
use rayon::prelude::*;

use super::candidate::{Candidate, CandidateSession};
use super::document::Location;
use super::rank::Ranking;
use super::score::MatchStrength;
use super::tracker::{DocumentTracker, Liveness};
use super::{Results, SearchRequest, changed};
use crate::Catalog;

struct Scanned {
    source: Source,
    summary: Summary,
    liveness: Liveness,
    /// Each with whether it is a match of what the query excludes.
    matches: Vec<(MatchStrength, Location, bool)>,
    changes: changed::Changes,
}

pub(crate) fn search(catalog: &Catalog, request: &SearchRequest, now: Timestamp) -> Results {
    let filter = &request.filter;
    let may_match = |source: &&Source| {
        (filter.agents.is_empty() || source.agent().is_some_and(|agent| filter.agents.contains(&agent)))
            && filter.since.is_none_or(|since| source.modified >= since)
    };
    let mut warnings = Vec::new();
    let mut scanned = scan_all(
        catalog,
        catalog.sources.iter().filter(may_match).cloned().collect(),
        request,
        &mut warnings,
    );
    let embedded = scanned
        .iter()
        .flat_map(|each| each.summary.subagents.iter().filter_map(|id| each.source.embedded(id)));
    scanned.append(&mut scan_all(catalog, embedded.collect(), request, &mut warnings));
    scanned
        .retain(|each| request.admits(&each.summary) && (request.file.is_none() || !each.changes.is_empty()));

    let mut results = if let Some(query) = &request.query {
        let mut admit = |index: usize| Ok(Some(candidate_session(catalog, index as u32, &scanned[index])));
        let mut locate = |(source, document): (u32, u32)| {
            Ok::<_, Infallible>(scanned[source as usize].matches[document as usize].1)
        };
        let Ok(results) =
            Ranking::new(query, request, &mut locate).run(&vec![f32::MAX; scanned.len()], &mut admit, now);
        results
    } else {
        let changers = scanned.iter().map(|each| (&each.source, &each.summary.session, each.changes.clone()));
        changed::results(changers.collect(), request.limit)
    };
    results.warnings.append(&mut warnings);
    results
}

fn candidate_session<'a>(catalog: &Catalog, index: u32, scanned: &'a Scanned) -> CandidateSession<'a> {
    let candidates = |excluding: bool| {
        let matches = (0..).zip(&scanned.matches).filter(|(_, (.., excludes))| *excludes == excluding);
        matches.map(|(at, (strength, ..))| Candidate { strength: *strength, document: (index, at) }).collect()
    };
    CandidateSession {
        source: &scanned.source,
        session: scanned.summary.session.clone(),
        liveness: scanned.liveness.clone(),
        first_own_event: catalog.first_unrepeated_event(&scanned.summary),
        candidates: candidates(false),
        excluding: candidates(true),
    }
}

fn scan_all(
    catalog: &Catalog,
    sources: Vec<Source>,
    request: &SearchRequest,
    warnings: &mut Vec<String>,
) -> Vec<Scanned> {
    let wanted = sources.into_par_iter().with_max_len(1).filter(|_| !request.cancellation.is_cancelled());
    let outcomes: Vec<_> = wanted.map(|source| scan(catalog, source, request)).collect();
    outcomes
        .into_iter()
        .filter_map(|each| each.map_err(|error| warnings.push(error.describe())).ok())
        .collect()
}

fn scan(catalog: &Catalog, source: Source, request: &SearchRequest) -> Result<Scanned, baton_agents::Error> {
    let (mut tracker, mut matches) = (DocumentTracker::default(), Vec::new());
    let reading = source.read(None, &mut |change| {
        tracker.apply(change, &mut |document| {
            let Some(query) = request.query.as_ref().filter(|_| request.looks_in(document.field)) else {
                return;
            };
            for (query, excludes) in [(query, false)].into_iter().chain(query.excluded().map(|it| (it, true)))
            {
                let found = query.find(&document.text);
                if found.needles != 0 {
                    let strength = MatchStrength::of(document.field, &document.text, &found);
                    matches.push((document.number, (strength, document.location, excludes)));
                }
            }
        });
    })?;
    let (summary, liveness) = (reading.summary, tracker.liveness());
    let live = matches.into_iter().filter(|(number, ..)| liveness.holds(*number));
    let matches = live.map(|(_, found)| found).collect();
    let changes = request.file.as_ref().map(|file| file.changes(catalog, &summary, &tracker, &liveness));
    Ok(Scanned { source, summary, liveness, matches, changes: changes.unwrap_or_default() })
}
