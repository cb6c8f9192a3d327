//! From documents that may match to ranked hits, reading as few as it can.
//!
//! Sessions wait in a heap under the best score that they could have. The top one is read and put
//! back under its real score, and becomes a hit when it is on top again.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use baton_session::text::hash;
use jiff::Timestamp;

use super::candidate::CandidateSession;
use super::document::{Field, Location};
use super::score::{self, MatchStrength};
use super::verify::Verifier;
use super::{Hit, MATCHES_SHOWN, Match, Query, Results, SearchRequest, Snippet};

/// How many documents are read for further matches, once a session is known to be a hit.
const FURTHER_READS: usize = 12;
/// So many documents are tried best first. The rest go in their order in the file, since a
/// compressed one cannot be read backwards.
const BEST_FIRST: usize = 8;

struct Waiting<'a> {
    candidate_session: CandidateSession<'a>,
    weight: f32,
    title_score: f32,
    /// It has been put last unread, since earlier hits have all that may match in it.
    is_put_last: bool,
    examined: Option<Examined>,
}

/// What reading a session showed.
struct Examined {
    /// Best first, each with its score and digest.
    matches: Vec<(f32, u32, Match)>,
    /// The hit that has all of these matches too.
    repeats: Option<usize>,
    /// All its matches are in text that another session has too.
    is_secondary: bool,
}

pub(crate) struct Ranking<'a, E> {
    query: &'a Query,
    request: &'a SearchRequest,
    locate: &'a mut dyn FnMut((u32, u32)) -> Result<Location, E>,
    /// The digests of what may match in each hit so far, with that hit.
    seen: HashMap<u32, usize>,
    results: Results,
}

impl<'a, E> Ranking<'a, E> {
    pub fn new(
        query: &'a Query,
        request: &'a SearchRequest,
        locate: &'a mut dyn FnMut((u32, u32)) -> Result<Location, E>,
    ) -> Self {
        Self { query, request, locate, seen: HashMap::new(), results: Results::default() }
    }

    /// `bounds` descend. None is less than the score of the session that `admit` gives for its index,
    /// so a session's record is read only when it could be the next hit.
    pub fn run<'p>(
        mut self,
        bounds: &[f32],
        admit: &mut dyn FnMut(usize) -> Result<Option<CandidateSession<'p>>, E>,
        now: Timestamp,
    ) -> Result<Results, E> {
        let (mut heap, mut waiting) = (BinaryHeap::new(), Vec::new());
        let mut bounds = bounds.iter().enumerate().peekable();
        while !self.request.cancellation.is_cancelled() {
            // Positive floats order as their bits do.
            let top = heap.peek().map_or(0, |(score, _, _)| *score);
            let (score, index) = if let Some((index, _)) = bounds.next_if(|(_, bound)| bound.to_bits() >= top)
            {
                let Some((score, entry)) =
                    admit(index)?.and_then(|candidate_session| self.weigh(candidate_session, now))
                else {
                    continue;
                };
                waiting.push(entry);
                (score, waiting.len() - 1)
            } else if let Some((_, _, index)) = heap.pop() {
                let entry: &mut Waiting<'p> = &mut waiting[index];
                if let Some(examined) = entry.examined.take().filter(|examined| self.is_current(examined)) {
                    self.results.has_more = self.results.hits.len() == self.request.limit;
                    if self.results.has_more {
                        break;
                    }
                    self.emit(&entry.candidate_session, examined)?;
                    continue;
                }
                if !entry.is_put_last
                    && entry.title_score == 0.0
                    && self.only_repeats(&entry.candidate_session)?
                {
                    entry.is_put_last = true;
                    (0.0, index)
                } else {
                    entry.examined = self.examine(&mut entry.candidate_session)?;
                    let Some(examined) = &entry.examined else { continue };
                    let best = examined.matches[0].0.max(entry.title_score);
                    (if examined.is_secondary { 0.0 } else { best * entry.weight }, index)
                }
            } else {
                break;
            };
            let session = &waiting[index].candidate_session.session;
            heap.push((score.to_bits(), (session.updated_at, hash(&session.id)), index));
        }
        Ok(self.results)
    }

    /// With the best score that it could have. `None` if a needle cannot be in it.
    fn weigh<'p>(
        &self,
        candidate_session: CandidateSession<'p>,
        now: Timestamp,
    ) -> Option<(f32, Waiting<'p>)> {
        let all = self.query.all();
        let title = self
            .request
            .find_in_title(&candidate_session.session)
            .map(|(text, found)| MatchStrength::of(Field::Title, text, &found));
        let (needles, best) =
            score::best(candidate_session.candidates.iter().map(|each| each.strength).chain(title), all);
        let is_in_title = title.is_some_and(|title| title.needles == all);
        let weight = score::weight(
            candidate_session.session.updated_at,
            candidate_session.candidates.len(),
            is_in_title,
            now,
        );
        let title_score = title.map_or(0.0, |title| title.score(all));
        let waiting = Waiting { candidate_session, weight, title_score, is_put_last: false, examined: None };
        self.query.is_met(needles).then_some((best * weight, waiting))
    }

    fn is_repeat(&self, candidate_session: &CandidateSession<'_>, location: &Location) -> bool {
        location.event < candidate_session.first_own_event || self.seen.contains_key(&location.digest)
    }

    fn only_repeats(&mut self, candidate_session: &CandidateSession<'_>) -> Result<bool, E> {
        for candidate in &candidate_session.candidates {
            let location = (self.locate)(candidate.document)?;
            if !self.is_repeat(candidate_session, &location) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A session that cannot be read is left out too.
    fn is_excluded(&mut self, candidate_session: &CandidateSession<'_>) -> Result<bool, E> {
        let Some(excluded) = self.query.excluded() else { return Ok(false) };
        let title =
            candidate_session.session.title.as_deref().filter(|_| self.request.looks_in(Field::Title));
        if title.is_some_and(|title| excluded.find(title).needles != 0) {
            return Ok(true);
        }
        let located =
            candidate_session.excluding.iter().map(|it| Ok((it.strength, (self.locate)(it.document)?)));
        let located: Vec<_> = located.collect::<Result<_, E>>()?;
        let mut reader = Verifier::new(excluded, candidate_session, &self.request.cancellation);
        let read = reader.read(&located, 0).map_err(|error| self.results.warnings.push(error.describe()));
        Ok(read.is_err() || reader.covered != 0)
    }

    /// Whether no hit since has turned one of its own matches into a repeat.
    fn is_current(&self, examined: &Examined) -> bool {
        // A title has no digest, and is never a repeat.
        let mut events = examined.matches.iter().filter(|(.., found)| found.field != Field::Title);
        examined.repeats.is_some() || events.all(|(_, digest, _)| !self.seen.contains_key(digest))
    }

    fn emit(&mut self, candidate_session: &CandidateSession<'_>, examined: Examined) -> Result<(), E> {
        let hits = &mut self.results.hits;
        for candidate in &candidate_session.candidates {
            let location = (self.locate)(candidate.document)?;
            if location.event >= candidate_session.first_own_event {
                self.seen.entry(location.digest).or_insert(hits.len());
            }
        }
        hits.push(Hit {
            source: candidate_session.source.clone(),
            session: candidate_session.session.clone(),
            matches: examined.matches.into_iter().map(|(.., found)| found).collect(),
            repeats: examined.repeats.map(|hit| hits[hit].session.reference()),
        });
        Ok(())
    }

    /// `None` if the session does not match after all, or cannot be read.
    fn examine(&mut self, candidate_session: &mut CandidateSession<'_>) -> Result<Option<Examined>, E> {
        if self.is_excluded(candidate_session)? {
            return Ok(None);
        }
        let all = self.query.all();
        let candidates = &mut candidate_session.candidates;
        candidates.sort_by_cached_key(|each| Reverse((each.strength.score(all).to_bits(), each.document)));
        if let Some(rest) = candidates.get_mut(BEST_FIRST..) {
            rest.sort_by_key(|each| {
                (each.strength.needles != all, each.strength.stats.field(), each.document)
            });
        }
        let (mut own, mut repeated) = (Vec::new(), Vec::new());
        for candidate in &candidate_session.candidates {
            let location = (self.locate)(candidate.document)?;
            let group = if self.is_repeat(candidate_session, &location) { &mut repeated } else { &mut own };
            group.push((candidate.strength, location));
        }
        let mut reader = Verifier::new(self.query, candidate_session, &self.request.cancellation);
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
        let Verifier { mut matches, mut covered, .. } = reader;
        let repeats =
            matches.first().filter(|_| !has_own).and_then(|(_, digest, _)| self.seen.get(digest).copied());
        let is_secondary = !has_own && !matches.is_empty();
        if has_own {
            matches.retain(|(_, digest, _)| !self.seen.contains_key(digest));
        }
        if let Some((title, found)) =
            self.request.find_in_title(&candidate_session.session).filter(|_| covered != all)
        {
            covered |= found.needles;
            let shown = Match {
                position: 1,
                field: Field::Title,
                snippet: Snippet::around(title, &found),
                off_branch: false,
            };
            matches.push((MatchStrength::of(Field::Title, title, &found).score(all), 0, shown));
        }
        matches.sort_by_key(|(score, ..)| Reverse(score.to_bits()));
        matches.truncate(MATCHES_SHOWN);
        Ok(self.query.is_met(covered).then_some(Examined { matches, repeats, is_secondary }))
    }
}
