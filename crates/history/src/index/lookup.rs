//! Answers a search from the segments.

use std::collections::hash_map::Entry as Slot;
use std::ops::RangeInclusive;

use baton_agents::Summary;
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;

use super::manifest::Manifest;
use super::segment::{self, LOCATIONS_IN_BLOCK, Segment};
use super::snapshot::{Entry, Snapshot};
use super::store::{Fault, Store, Table};
use crate::search::changed;
use crate::search::document::{Location, Traits};
use crate::search::ledger::Liveness;
use crate::search::query::Needles;
use crate::search::rank::{Candidate, Prospect, Ranking};
use crate::search::score::Evidence;
use crate::search::words::Term;
use crate::{Match, Query, Request, Results};

/// The documents of one segment that may hold one needle.
struct Holders {
    any: FixedBitSet,
    as_whole_words: FixedBitSet,
}

/// A source that passes the filters.
struct Admitted<'a> {
    entry: &'a Entry<'a>,
    summary: &'a Summary,
    liveness: &'a Liveness,
    changes: Vec<Match>,
}

pub(super) fn search(
    store: &Store,
    snapshot: &Snapshot<'_>,
    request: &Request,
    now: Timestamp,
) -> Result<Results, Fault> {
    let admitted: Vec<_> =
        snapshot.entries.iter().map(|entry| admit(store, entry, request)).collect::<Result<_, _>>()?;
    let mut results = match &request.query {
        Some(query) => {
            let segments = Manifest::load(store)?.segments;
            let prospects = prospects(store, snapshot, &segments, &admitted, query, request)?;
            let mut blocks = HashMap::new();
            let mut locate = |document| locate(store, &segments, &mut blocks, document);
            Ranking::new(query, request, &mut locate).run(prospects, now)?
        }
        None => {
            let changers = admitted.into_iter().flatten();
            let changers = changers.map(|each| (&*each.entry.source, &each.summary.session, each.changes));
            changed::results(changers.collect(), request.limit)
        }
    };
    results.unindexed = snapshot.entries.iter().filter(|entry| entry.is_behind()).count();
    results.warnings.extend(snapshot.entries.iter().filter_map(Entry::failure).cloned());
    Ok(results)
}

fn admit<'a>(store: &Store, entry: &'a Entry<'_>, request: &Request) -> Result<Option<Admitted<'a>>, Fault> {
    let summary = entry.summary().filter(|summary| request.admits(summary));
    let (Some(summary), Some(record)) = (summary, &entry.record) else { return Ok(None) };
    let mut admitted = Admitted { entry, summary, liveness: &record.liveness, changes: Vec::new() };
    if let Some(file) = &request.file {
        admitted.changes =
            file.changes(&summary.session, &store.get(Table::Ledgers, entry.id)?, admitted.liveness);
    }
    Ok(Some(admitted).filter(|admitted| request.file.is_none() || !admitted.changes.is_empty()))
}

fn prospects<'a>(
    store: &Store,
    snapshot: &Snapshot<'_>,
    segments: &[Segment],
    admitted: &[Option<Admitted<'a>>],
    query: &Query,
    request: &Request,
) -> Result<Vec<Prospect<'a>>, Fault> {
    let lookups = query.lookups().unwrap_or_default();
    let mut candidates = vec![Vec::new(); admitted.len()];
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
        let mut documents = any.ones().map(|document| document as u32).peekable();
        for (run, placed) in segment.placed_runs() {
            let index = run.source.and_then(|id| snapshot.index_of(id));
            let source = index.and_then(|index| Some((index, admitted[index].as_ref()?)));
            while let Some(document) = documents.next_if(|document| *document < placed.end) {
                let traits = Traits(traits[document as usize]);
                if let Some((index, source)) = source
                    && source.liveness.holds(run.documents.start + document - placed.start)
                    && request.looks_in(traits.field())
                {
                    let evidence = evidence(&holders, document as usize, traits);
                    candidates[index].push(Candidate { evidence, document: (segment_number, document) });
                }
            }
        }
    }
    let prospects = admitted.iter().zip(candidates).filter_map(|(admitted, candidates)| {
        let Admitted { entry, summary, liveness, .. } = admitted.as_ref()?;
        Some(Prospect { source: &entry.source, session: &summary.session, liveness, candidates })
    });
    Ok(prospects.filter(|prospect| request.may_hold_all(prospect)).collect())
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
