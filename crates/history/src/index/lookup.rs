//! Answers a search from the index.

use std::collections::hash_map;

use baton_agents::{Source, Summary};
use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;

use super::candidates::CandidateDocs;
use super::db::{IndexDb, IndexFault, Table};
use super::manifest::Manifest;
use super::overview::Overview;
use super::record::Record;
use super::segment::{self, LOCATIONS_IN_BLOCK, Segment};
use crate::search::candidate::CandidateSession;
use crate::search::changed;
use crate::search::document::Location;
use crate::search::rank::Ranking;
use crate::search::relax::Spellings;
use crate::search::tracker::Liveness;
use crate::search::words::Term;
use crate::{Catalog, Results, SearchRequest};

/// A source that passes the filters.
struct Admitted<'a> {
    source: &'a Source,
    summary: Summary,
    liveness: Liveness,
    changes: changed::Changes,
}

pub(super) fn search(
    db: &IndexDb,
    catalog: &Catalog,
    overview: Overview,
    request: &SearchRequest,
    now: Timestamp,
) -> Result<Results, IndexFault> {
    let mut embedded = Vec::new();
    let sources = overview.sources(catalog, &mut embedded);
    let admit = |id, source| {
        // While the index is behind, documents may be there before their record.
        let record = match overview.unindexed {
            0 => Some(db.get(Table::Records, id)?),
            _ => db.get_if_there(Table::Records, id)?,
        };
        record.map_or(Ok(None), |record| admit(db, catalog, id, source, record, request))
    };
    let mut results = if let Some(query) = &request.query {
        let segments = Manifest::load(db)?.segments;
        let candidate_docs = CandidateDocs::gather(db, &segments, query, request)?;
        let excluding =
            query.excluded().map(|it| CandidateDocs::gather(db, &segments, it, request)).transpose()?;
        let bounds = candidate_docs.bounds(|id| Some(sources.get(&id)?.modified), now);
        let mut admit_next = |index: usize| {
            let id = bounds[index].1;
            Ok(admit(id, sources[&id])?.map(|Admitted { source, summary, liveness, .. }| CandidateSession {
                source,
                first_own_event: catalog.first_unrepeated_event(&summary),
                session: summary.session,
                candidates: candidate_docs.candidates(id, &liveness),
                excluding: excluding.iter().flat_map(|docs| docs.candidates(id, &liveness)).collect(),
                liveness,
            }))
        };
        let mut blocks = HashMap::new();
        let mut locate = |document| locate(db, &segments, &mut blocks, document);
        let bounds: Vec<f32> = bounds.iter().map(|(bound, _)| *bound).collect();
        Ranking::new(query, request, &mut locate).run(&bounds, &mut admit_next, now)?
    } else {
        let admitted = sources.iter().filter_map(|(id, source)| admit(*id, source).transpose());
        let admitted: Vec<_> = admitted.collect::<Result<_, _>>()?;
        let changers = admitted.iter().map(|each| (each.source, &each.summary.session, each.changes.clone()));
        changed::results(changers.collect(), request.limit)
    };
    results.unindexed = overview.unindexed;
    results.warnings.extend(overview.failures);
    Ok(results)
}

/// Gives `spellings` every term that starts with a letter.
pub(super) fn read_terms(db: &IndexDb, spellings: &mut Spellings) -> Result<(), IndexFault> {
    let range = Term::from(b'a') << (Term::BITS - 8)..=Term::MAX;
    for segment in Manifest::load(db)?.segments {
        for block in segment.blocks(db, &segment.first_terms(db)?, &range) {
            for (term, postings) in segment::terms(&block?).filter(|(term, _)| range.contains(term)) {
                if let Ok(text) = str::from_utf8(&term.to_be_bytes()) {
                    spellings.add(text.trim_end_matches('\0'), postings.size());
                }
            }
        }
    }
    Ok(())
}

fn admit<'a>(
    db: &IndexDb,
    catalog: &Catalog,
    id: i64,
    source: &'a Source,
    Record { liveness, outcome, .. }: Record,
    request: &SearchRequest,
) -> Result<Option<Admitted<'a>>, IndexFault> {
    let Some(summary) = outcome.ok().filter(|summary| request.admits(summary)) else {
        return Ok(None);
    };
    let mut changes = Vec::new();
    if let Some(file) = &request.file {
        changes = file.changes(catalog, &summary, &db.get(Table::Trackers, id)?, &liveness);
    }
    Ok((request.file.is_none() || !changes.is_empty()).then_some(Admitted {
        source,
        summary,
        liveness,
        changes,
    }))
}

fn locate(
    db: &IndexDb,
    segments: &[Segment],
    blocks: &mut HashMap<(u32, u32), Vec<Location>>,
    (segment, document): (u32, u32),
) -> Result<Location, IndexFault> {
    let block = document / LOCATIONS_IN_BLOCK;
    let locations = match blocks.entry((segment, block)) {
        hash_map::Entry::Occupied(known) => known.into_mut(),
        hash_map::Entry::Vacant(slot) => slot.insert(segments[segment as usize].locations(db, block)?),
    };
    Ok(locations[(document % LOCATIONS_IN_BLOCK) as usize])
}
