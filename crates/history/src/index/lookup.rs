//! Answers a search from the segments.

use std::collections::hash_map::Entry as Slot;
use std::ops::RangeInclusive;

use baton_agents::{Source, Summary};
use baton_session::Session;
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;

use super::manifest::Manifest;
use super::overview::Overview;
use super::segment::{self, LOCATIONS_IN_BLOCK, Segment};
use super::snapshot::Record;
use super::store::{Fault, Store, Table};
use crate::search::changed;
use crate::search::document::{Location, Traits};
use crate::search::ledger::Liveness;
use crate::search::query::Needles;
use crate::search::rank::{Candidate, Prospect, Ranking};
use crate::search::score::Evidence;
use crate::search::words::Term;
use crate::{Catalog, Field, Match, Query, Request, Results};

/// The documents of one segment that may hold one needle.
struct Holders {
    any: FixedBitSet,
    as_whole_words: FixedBitSet,
}

/// What the segments say of one source, before its record is read.
#[derive(Default)]
struct Proposed {
    /// Those of its titles too.
    needles: Needles,
    candidates: Vec<Candidate>,
    /// The source's own number for each candidate.
    numbers: Vec<u32>,
}

/// A source that passes the filters.
struct Admitted<'a> {
    source: &'a Source,
    session: Session,
    liveness: Liveness,
    changes: Vec<Match>,
}

pub(super) fn search(
    store: &Store,
    catalog: &Catalog,
    overview: Overview,
    request: &Request,
    now: Timestamp,
) -> Result<Results, Fault> {
    let mut embedded = Vec::new();
    let sources = overview.sources(catalog, &mut embedded);
    let admit = |id, source| {
        // While the index is behind, documents may be there before their record.
        let record = match overview.unindexed {
            0 => Some(store.get(Table::Records, id)?),
            _ => store.get_if_there(Table::Records, id)?,
        };
        record.map_or(Ok(None), |record| admit(store, id, source, record, request))
    };
    let mut results = if let Some(query) = &request.query {
        let segments = Manifest::load(store)?.segments;
        let (mut admitted, mut candidates) = (Vec::new(), Vec::new());
        for (id, mut proposed) in propose(store, &segments, query, request)? {
            let source = sources.get(&id).filter(|_| proposed.needles == query.all());
            if let Some(each) = source.map(|source| admit(id, source)).transpose()?.flatten() {
                let mut numbers = proposed.numbers.into_iter();
                proposed
                    .candidates
                    .retain(|_| numbers.next().is_some_and(|number| each.liveness.holds(number)));
                candidates.push(proposed.candidates);
                admitted.push(each);
            }
        }
        let prospects = admitted.iter().zip(candidates).map(|(each, candidates)| Prospect {
            source: each.source,
            session: &each.session,
            liveness: &each.liveness,
            candidates,
        });
        let mut blocks = HashMap::new();
        let mut locate = |document| locate(store, &segments, &mut blocks, document);
        Ranking::new(query, request, &mut locate).run(prospects.collect(), now)?
    } else {
        let admitted = sources.iter().filter_map(|(id, source)| admit(*id, source).transpose());
        let admitted: Vec<_> = admitted.collect::<Result<_, _>>()?;
        let changers = admitted.iter().map(|each| (each.source, &each.session, each.changes.clone()));
        changed::results(changers.collect(), request.limit)
    };
    results.unindexed = overview.unindexed;
    results.warnings.extend(overview.failures);
    Ok(results)
}

fn admit<'a>(
    store: &Store,
    id: i64,
    source: &'a Source,
    Record { liveness, outcome, .. }: Record,
    request: &Request,
) -> Result<Option<Admitted<'a>>, Fault> {
    let Some(Summary { session, .. }) = outcome.ok().filter(|summary| request.admits(summary)) else {
        return Ok(None);
    };
    let mut changes = Vec::new();
    if let Some(file) = &request.file {
        changes = file.changes(&session, &store.get(Table::Ledgers, id)?, &liveness);
    }
    Ok((request.file.is_none() || !changes.is_empty()).then_some(Admitted {
        source,
        session,
        liveness,
        changes,
    }))
}

fn propose(
    store: &Store,
    segments: &[Segment],
    query: &Query,
    request: &Request,
) -> Result<HashMap<i64, Proposed>, Fault> {
    let lookups = query.lookups().unwrap_or_default();
    let mut proposals: HashMap<i64, Proposed> = HashMap::new();
    for (segment_number, segment) in (0..).zip(segments) {
        let first_terms = segment.first_terms(store)?;
        let holders = lookups.iter().map(|ranges| holders(store, segment, &first_terms, ranges));
        let holders: Vec<Holders> = holders.collect::<Result<_, _>>()?;
        let mut any = FixedBitSet::with_capacity(segment.documents());
        holders.iter().for_each(|holders| any.union_with(&holders.any));
        if any.is_clear() {
            continue;
        }
        let traits = segment.traits(store)?;
        let mut documents = any.ones().map(|document| document as u32);
        for (run, placed) in segment.placed_runs() {
            let count = any.count_ones(placed.start as usize..placed.end as usize);
            let documents = documents.by_ref().take(count);
            let Some(id) = run.source.filter(|_| count > 0) else {
                documents.for_each(drop);
                continue;
            };
            let proposed = proposals.entry(id).or_default();
            proposed.candidates.reserve(count);
            proposed.numbers.reserve(count);
            for document in
                documents.filter(|document| request.looks_in(Traits(traits[*document as usize]).field()))
            {
                let evidence = evidence(&holders, document as usize, Traits(traits[document as usize]));
                proposed.needles |= evidence.needles;
                if evidence.traits.field() != Field::Title {
                    proposed.candidates.push(Candidate { evidence, document: (segment_number, document) });
                    proposed.numbers.push(run.documents.start + document - placed.start);
                }
            }
        }
    }
    Ok(proposals)
}

/// The documents with a term in each of the ranges. With no range, that is all of them.
fn holders(
    store: &Store,
    segment: &Segment,
    first_terms: &[Term],
    ranges: &[RangeInclusive<Term>],
) -> Result<Holders, Fault> {
    let none = FixedBitSet::with_capacity(segment.documents());
    let mut all = none.clone();
    all.insert_range(..);
    let mut holders = Holders { any: all.clone(), as_whole_words: all };
    for range in ranges {
        let (mut any, mut exact) = (none.clone(), none.clone());
        for block in segment.blocks(store, first_terms, range)? {
            let terms = segment::terms(&block).skip_while(|(term, _)| term < range.start());
            for (term, postings) in terms.take_while(|(term, _)| term <= range.end()) {
                let set = if term == *range.start() { &mut exact } else { &mut any };
                postings.documents().for_each(|document| set.insert(document as usize));
            }
        }
        any.union_with(&exact);
        holders.any.intersect_with(&any);
        holders.as_whole_words.intersect_with(&exact);
        if holders.any.is_clear() {
            break;
        }
    }
    Ok(holders)
}

fn evidence(holders: &[Holders], document: usize, traits: Traits) -> Evidence {
    let mut evidence = Evidence { traits, needles: 0, is_whole_words: true, is_in_order: true };
    for (needle, holders) in holders.iter().enumerate() {
        let is_held = holders.any.contains(document);
        evidence.needles |= Needles::from(is_held) << needle;
        evidence.is_whole_words &= !is_held || holders.as_whole_words.contains(document);
        evidence.is_in_order &= is_held;
    }
    evidence
}

fn locate(
    store: &Store,
    segments: &[Segment],
    blocks: &mut HashMap<(u32, u32), Vec<Location>>,
    (segment, document): (u32, u32),
) -> Result<Location, Fault> {
    let block = document / LOCATIONS_IN_BLOCK;
    let locations = match blocks.entry((segment, block)) {
        Slot::Occupied(known) => known.into_mut(),
        Slot::Vacant(slot) => slot.insert(segments[segment as usize].locations(store, block)?),
    };
    Ok(locations[(document % LOCATIONS_IN_BLOCK) as usize])
}
