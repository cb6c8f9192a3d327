//! From documents that may match to ranked hits, reading as few as it can.
//!
//! Sessions wait in a heap under the best score that they could have. The top one is read and put
//! back under its real score, and becomes a hit when it is on top again.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use baton_agents::{Loader, Source};
use baton_session::Session;
use jiff::Timestamp;

use super::document::{Field, Location, Traits};
use super::ledger::Liveness;
use super::query::{Found, Needles};
use super::score::{self, Evidence};
use super::{Hit, MATCHES_SHOWN, Match, Query, Request, Results, Snippet};

/// How many documents are read for further matches, once a session is known to be a hit.
const FURTHER_READS: usize = 12;
/// So many documents are tried best first. The rest go in their order in the file, since a
/// compressed one cannot be read backwards.
const BEST_FIRST: usize = 8;

/// A session that may match.
pub(crate) struct Prospect<'a> {
    pub source: &'a Source,
    pub session: &'a Session,
    pub liveness: &'a Liveness,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// No worse than the truth.
    pub evidence: Evidence,
    /// What `locate` takes. It ascends with the place in the session.
    pub document: (u32, u32),
}

/// What reading a session showed.
#[derive(Default)]
struct Examined {
    /// Best first, each with its score and digest.
    matches: Vec<(f32, u32, Match)>,
    /// The hit that has all of these matches too.
    repeats: Option<usize>,
}

pub(crate) struct Ranking<'a, E> {
    query: &'a Query,
    request: &'a Request,
    locate: &'a mut dyn FnMut((u32, u32)) -> Result<Location, E>,
    /// The digests of what may match in each hit so far, with that hit.
    seen: HashMap<u32, usize>,
    results: Results,
}

impl<'a, E> Ranking<'a, E> {
    pub fn new(
        query: &'a Query,
        request: &'a Request,
        locate: &'a mut dyn FnMut((u32, u32)) -> Result<Location, E>,
    ) -> Self {
        Self { query, request, locate, seen: HashMap::new(), results: Results::default() }
    }

    pub fn run(mut self, mut prospects: Vec<Prospect<'_>>, now: Timestamp) -> Result<Results, E> {
        let all = self.query.all();
        let (mut heap, mut states) = (BinaryHeap::new(), Vec::new());
        for (index, prospect) in prospects.iter().enumerate() {
            let title = self
                .request
                .find_in_title(prospect.session)
                .map(|(text, found)| evidence(Field::Title, text, &found));
            let evidence = prospect.candidates.iter().map(|each| each.evidence).chain(title);
            let (needles, best) = evidence
                .fold((0, 0.0), |(needles, best), each| (needles | each.needles, each.score(all).max(best)));
            let is_in_title = title.is_some_and(|title| title.needles == all);
            let weight = score::weight(prospect.session, prospect.candidates.len(), is_in_title, now);
            if needles == all {
                // Positive floats order as their bits do.
                let session = prospect.session;
                heap.push(((best * weight).to_bits(), (session.updated_at, &session.id), index));
            }
            states.push((weight, title.map_or(0.0, |title| title.score(all)), None::<Examined>));
        }
        while let Some((_, among_equals, index)) = heap.pop() {
            let (prospect, (weight, title_score, examined)) = (&mut prospects[index], &mut states[index]);
            let is_current = |examined: &Examined| {
                examined.repeats.is_some()
                    || examined.matches.iter().all(|(_, digest, _)| !self.seen.contains_key(digest))
            };
            if let Some(examined) = examined.take().filter(is_current) {
                if self.results.hits.len() == self.request.limit {
                    self.results.has_more = true;
                    break;
                }
                self.emit(prospect, examined)?;
            } else if let Some(fresh) = self.examine(prospect)? {
                let best = fresh.matches[0].0.max(*title_score);
                let score = if fresh.repeats.is_some() { 0.0 } else { best * *weight };
                heap.push((score.to_bits(), among_equals, index));
                *examined = Some(fresh);
            }
        }
        Ok(self.results)
    }

    fn emit(&mut self, prospect: &Prospect<'_>, examined: Examined) -> Result<(), E> {
        let hits = &mut self.results.hits;
        for candidate in &prospect.candidates {
            self.seen.entry((self.locate)(candidate.document)?.digest).or_insert(hits.len());
        }
        hits.push(Hit {
            source: prospect.source.clone(),
            session: prospect.session.clone(),
            matches: examined.matches.into_iter().map(|(.., found)| found).collect(),
            repeats: examined.repeats.map(|hit| hits[hit].session.reference()),
        });
        Ok(())
    }

    /// `None` if the session does not match after all, or cannot be read.
    fn examine(&mut self, prospect: &mut Prospect<'_>) -> Result<Option<Examined>, E> {
        let all = self.query.all();
        let candidates = &mut prospect.candidates;
        candidates.sort_by_cached_key(|each| Reverse((each.evidence.score(all).to_bits(), each.document)));
        if let Some(rest) = candidates.get_mut(BEST_FIRST..) {
            rest.sort_by_key(|each| {
                (each.evidence.needles != all, each.evidence.traits.field(), each.document)
            });
        }
        let (mut own, mut repeated) = (Vec::new(), Vec::new());
        for candidate in candidates.iter() {
            let location = (self.locate)(candidate.document)?;
            let group = if self.seen.contains_key(&location.digest) { &mut repeated } else { &mut own };
            group.push((candidate.evidence, location));
        }
        let mut reader =
            Reader { query: self.query, prospect, loader: None, covered: 0, matches: Vec::new() };
        let read = reader.read(&own, FURTHER_READS).and_then(|()| {
            let has_own = !reader.matches.is_empty();
            reader.read(&repeated, 0).map(|()| has_own)
        });
        let has_own = match read {
            Ok(has_own) => has_own,
            Err(error) => {
                self.results.warnings.push(error.describe());
                return Ok(None);
            }
        };
        let Reader { mut matches, mut covered, .. } = reader;
        let repeats =
            matches.first().filter(|_| !has_own).and_then(|(_, digest, _)| self.seen.get(digest).copied());
        if has_own {
            matches.retain(|(_, digest, _)| !self.seen.contains_key(digest));
        }
        if let Some((title, found)) = self.request.find_in_title(prospect.session).filter(|_| covered != all)
        {
            covered |= found.needles;
            let shown = Match { position: 1, field: Field::Title, snippet: Snippet::around(title, &found) };
            matches.push((evidence(Field::Title, title, &found).score(all), 0, shown));
        }
        matches.sort_by_key(|(score, ..)| Reverse(score.to_bits()));
        matches.truncate(MATCHES_SHOWN);
        Ok((covered == all).then_some(Examined { matches, repeats }))
    }
}

/// Checks candidates against the session itself.
struct Reader<'a> {
    query: &'a Query,
    prospect: &'a Prospect<'a>,
    loader: Option<Loader>,
    /// The needles that have been found.
    covered: Needles,
    matches: Vec<(f32, u32, Match)>,
}

impl Reader<'_> {
    /// Reads until every needle is found, and then up to `further` times for events with them all.
    fn read(
        &mut self,
        candidates: &[(Evidence, Location)],
        mut further: usize,
    ) -> Result<(), baton_agents::Error> {
        let all = self.query.all();
        let mut complete = 0;
        for (expected, location) in candidates {
            let is_of_use = |needles: Needles, covered: Needles| needles == all || needles & !covered != 0;
            if self.covered == all && (further == 0 || complete == MATCHES_SHOWN) {
                break;
            }
            let is_shown = self.matches.iter().any(|(_, digest, _)| *digest == location.digest);
            if is_shown || !is_of_use(expected.needles, self.covered) {
                continue;
            }
            further -= usize::from(self.covered == all);
            let loader = self.loader.take().map_or_else(|| self.prospect.source.loader(), Ok)?;
            let body = self.loader.insert(loader).at(location.place)?.body;
            let field = expected.traits.field();
            let text = field.text(&body);
            let found = self.query.find(&text);
            if is_of_use(found.needles, self.covered) {
                self.covered |= found.needles;
                complete += usize::from(found.needles == all);
                let position = self.prospect.liveness.position(location.event);
                let shown = Match { position, field, snippet: Snippet::around(&text, &found) };
                self.matches.push((evidence(field, &text, &found).score(all), location.digest, shown));
            }
        }
        Ok(())
    }
}

pub(crate) fn evidence(field: Field, text: &str, found: &Found) -> Evidence {
    Evidence {
        traits: Traits::new(field, text.len()),
        needles: found.needles,
        is_whole_words: found.whole == found.needles,
        is_in_order: found.in_order.is_some(),
    }
}
