//! Checks candidates against the session itself.

use baton_agents::Loader;

use super::candidate::CandidateSession;
use super::document::Location;
use super::query::Needles;
use super::score::MatchStrength;
use super::{Cancellation, MATCHES_SHOWN, Match, Query, Snippet};

pub(super) struct Verifier<'a> {
    query: &'a Query,
    candidate_session: &'a CandidateSession<'a>,
    cancellation: &'a Cancellation,
    loader: Option<Loader>,
    /// The needles that have been found.
    pub covered: Needles,
    /// Each with its score and digest.
    pub matches: Vec<(f32, u32, Match)>,
}

impl<'a> Verifier<'a> {
    pub fn new(
        query: &'a Query,
        candidate_session: &'a CandidateSession<'a>,
        cancellation: &'a Cancellation,
    ) -> Self {
        Self { query, candidate_session, cancellation, loader: None, covered: 0, matches: Vec::new() }
    }

    /// Reads until every needle is found, and then up to `further` times for events with them all.
    pub fn read(
        &mut self,
        candidates: &[(MatchStrength, Location)],
        mut further: usize,
    ) -> Result<(), baton_agents::Error> {
        let all = self.query.all();
        let mut complete = 0;
        for (expected, location) in candidates.iter().take_while(|_| !self.cancellation.is_cancelled()) {
            let is_of_use = |needles: Needles, covered: Needles| needles == all || needles & !covered != 0;
            if self.covered == all && (further == 0 || complete == MATCHES_SHOWN) {
                break;
            }
            let is_shown = self.matches.iter().any(|(_, digest, _)| *digest == location.digest);
            if is_shown || !is_of_use(expected.needles, self.covered) {
                continue;
            }
            further -= usize::from(self.covered == all);
            let loader = self.loader.take().map_or_else(|| self.candidate_session.source.loader(), Ok)?;
            let body = self.loader.insert(loader).at(location.place)?.body;
            let field = expected.stats.field();
            let text = field.text(&body);
            let found = self.query.find(&text);
            if is_of_use(found.needles, self.covered) {
                self.covered |= found.needles;
                complete += usize::from(found.needles == all);
                let shown = self.candidate_session.liveness.place(
                    location.event,
                    field,
                    Snippet::around(&text, &found),
                );
                self.matches.push((
                    MatchStrength::of(field, &text, &found).score(all),
                    location.digest,
                    shown,
                ));
            }
        }
        Ok(())
    }
}
