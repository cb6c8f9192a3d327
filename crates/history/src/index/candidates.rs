//! The documents that the segments propose for a query, by source.

use std::cmp::Reverse;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use jiff::Timestamp;

use super::db::{IndexDb, IndexFault};
use super::segment::{self, Segment};
use crate::search::candidate::Candidate;
use crate::search::document::DocStats;
use crate::search::query::{Lookup, Needles};
use crate::search::score::{self, MatchStrength};
use crate::search::tracker::Liveness;
use crate::search::words::{self, Probe, Term};
use crate::{Field, Query, SearchRequest};

pub(super) struct CandidateDocs<'a> {
    query: &'a Query,
    segments: Vec<Matching>,
    by_source: HashMap<i64, Vec<Stretch>>,
}

/// The documents of one segment that may hold any needle.
struct Matching {
    number: u32,
    any: FixedBitSet,
    /// By needle.
    holders: Vec<Holders>,
    stats: Vec<u8>,
}

/// The documents of one segment that may hold one needle.
struct Holders {
    any: FixedBitSet,
    as_whole_words: FixedBitSet,
}

/// A run that has proposed documents.
struct Stretch {
    segment: usize,
    placed: Range<u32>,
    /// The source's own number for the first document.
    first: u32,
}

impl<'a> CandidateDocs<'a> {
    pub fn gather(
        db: &IndexDb,
        segments: &[Segment],
        query: &'a Query,
        request: &SearchRequest,
    ) -> Result<Self, IndexFault> {
        let lookups = query.lookups();
        let mut candidate_docs = Self { query, segments: Vec::new(), by_source: HashMap::default() };
        for (number, segment) in (0..).zip(segments) {
            let first_terms = segment.first_terms(db)?;
            let holders = lookups.iter().map(|lookup| holders_of_any(db, segment, &first_terms, lookup));
            let holders: Vec<Holders> = holders.collect::<Result<_, _>>()?;
            let mut any = FixedBitSet::with_capacity(segment.documents());
            holders.iter().for_each(|holders| any.union_with(&holders.any));
            if any.is_clear() {
                continue;
            }
            let stats = segment.stats(db)?;
            if !request.fields.is_empty() {
                let unwanted =
                    stats.iter().enumerate().filter(|(_, each)| !request.looks_in(DocStats(**each).field()));
                unwanted.for_each(|(document, _)| any.remove(document));
            }
            for (run, placed) in segment.placed_runs() {
                if let Some(id) = run
                    .source
                    .filter(|_| any.contains_any_in_range(placed.start as usize..placed.end as usize))
                {
                    let stretch = Stretch {
                        segment: candidate_docs.segments.len(),
                        placed,
                        first: run.documents.start,
                    };
                    candidate_docs.by_source.entry(id).or_default().push(stretch);
                }
            }
            candidate_docs.segments.push(Matching { number, any, holders, stats });
        }
        Ok(candidate_docs)
    }

    /// The sources that may hold every needle, each after the best score that it could have, in
    /// descending order. `modified` is `None` for a source that is gone.
    pub fn bounds(&self, modified: impl Fn(i64) -> Option<Timestamp>, now: Timestamp) -> Vec<(f32, i64)> {
        let bound = |id: i64| {
            let (mut count, mut is_in_title) = (0, false);
            let strength = self.documents(id).map(|(_, candidate)| candidate.strength).inspect(|strength| {
                count += 1;
                is_in_title |= strength.stats.field() == Field::Title;
            });
            let (needles, best) = score::best(strength, self.query.all());
            let weight = score::weight(Some(modified(id)?), count, is_in_title, now);
            self.query.is_met(needles).then_some((best * weight, id))
        };
        let mut bounds: Vec<_> = self.by_source.keys().copied().filter_map(bound).collect();
        bounds.sort_unstable_by_key(|(bound, _)| Reverse(bound.to_bits()));
        bounds
    }

    pub fn candidates(&self, id: i64, liveness: &Liveness) -> Vec<Candidate> {
        self.documents(id)
            .filter(|(number, _)| liveness.holds(*number))
            .map(|(_, candidate)| candidate)
            .collect()
    }

    /// Each after the source's own number for it.
    fn documents(&self, id: i64) -> impl Iterator<Item = (u32, Candidate)> {
        self.by_source.get(&id).into_iter().flatten().flat_map(|Stretch { segment, placed, first }| {
            let Matching { number, any, holders, stats } = &self.segments[*segment];
            placed.clone().filter(|document| any.contains(*document as usize)).map(move |document| {
                let strength = strength(holders, document as usize, DocStats(stats[document as usize]));
                (first + (document - placed.start), Candidate { strength, document: (*number, document) })
            })
        })
    }
}

fn holders_of_any(
    db: &IndexDb,
    segment: &Segment,
    first_terms: &[Term],
    lookup: &Lookup,
) -> Result<Holders, IndexFault> {
    let none = FixedBitSet::with_capacity(segment.documents());
    let mut all = Holders { any: none.clone(), as_whole_words: none };
    for probes in lookup {
        let holders = holders(db, segment, first_terms, probes)?;
        all.any.union_with(&holders.any);
        all.as_whole_words.union_with(&holders.as_whole_words);
    }
    Ok(all)
}

/// The documents that pass every probe. With no probe, that is all of them.
fn holders(
    db: &IndexDb,
    segment: &Segment,
    first_terms: &[Term],
    probes: &[Probe],
) -> Result<Holders, IndexFault> {
    let none = FixedBitSet::with_capacity(segment.documents());
    let mut all = none.clone();
    all.insert_range(..);
    let mut holders = Holders { any: all.clone(), as_whole_words: all };
    for probe in probes {
        let (mut any, mut exact) = (none.clone(), none.clone());
        let range = if let Probe::Range(range) = probe { range } else { &(0..=Term::MAX) };
        for block in segment.blocks(db, first_terms, range) {
            let block = block?;
            let terms = segment::terms(&block).skip_while(|(term, _)| term < range.start());
            for (term, postings) in terms.take_while(|(term, _)| term <= range.end()) {
                let set = match probe {
                    Probe::Range(_) if term != *range.start() => &mut any,
                    Probe::Fragment(fragment) if !words::may_hold(term, fragment.as_bytes()) => continue,
                    _ => &mut exact,
                };
                postings.each(set.len(), |document| set.insert(document))?;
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

fn strength(holders: &[Holders], document: usize, stats: DocStats) -> MatchStrength {
    let mut strength = MatchStrength { stats, needles: 0, is_whole_words: true, is_in_order: true };
    for (needle, holders) in holders.iter().enumerate() {
        let is_held = holders.any.contains(document);
        strength.needles |= Needles::from(is_held) << needle;
        strength.is_whole_words &= !is_held || holders.as_whole_words.contains(document);
        strength.is_in_order &= is_held;
    }
    strength
}
