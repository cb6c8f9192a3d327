//! What the index or a scan proposes, before it is checked.

use baton_agents::Source;
use baton_session::{EventId, Session};

use super::score::MatchStrength;
use super::tracker::Liveness;

/// A session that may match.
pub(crate) struct CandidateSession<'a> {
    pub source: &'a Source,
    pub session: Session,
    pub liveness: Liveness,
    /// A copy's events before this one are credited to the session that it was made from.
    pub first_own_event: EventId,
    pub candidates: Vec<Candidate>,
    /// The documents that may hold what the query excludes.
    pub excluding: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// No worse than the truth.
    pub strength: MatchStrength,
    /// What `locate` takes. It ascends with the place in the session.
    pub document: (u32, u32),
}
