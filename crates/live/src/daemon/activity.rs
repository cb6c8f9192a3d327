//! What an open session is doing. Its agent's own word counts most, and then the later of a hook and the transcript.

use std::collections::HashMap;

use baton_agents::Summary;
use baton_agents::live::{Running, TurnState};
use baton_session::SessionKey;
use jiff::{SignedDuration, Timestamp};

use crate::protocol::Activity;

/// A turn that has left no trace for this long was killed, and its session has since been opened again.
const ABANDONED: SignedDuration = SignedDuration::from_hours(1);
const MAX_SESSIONS: usize = 1_024;

/// What a hook last said of each session, and when.
#[derive(Default)]
pub(super) struct HookTurns(HashMap<SessionKey, (TurnState, Timestamp)>);

impl HookTurns {
    pub fn note(&mut self, key: &SessionKey, turn: TurnState, now: Timestamp) {
        if self.0.len() >= MAX_SESSIONS {
            self.0.clear();
        }
        self.0.insert(key.clone(), (turn, now));
    }

    /// Also gives the end of a limit, if that is known.
    pub fn activity(
        &self,
        key: &SessionKey,
        running: &Running,
        summary: Option<&Summary>,
        now: Timestamp,
    ) -> (Activity, Option<Timestamp>) {
        let quota = summary.map(|summary| &summary.quota).filter(|quota| quota.is_stopped);
        if let Some(limit) = quota.and_then(|quota| quota.limit.as_ref()).filter(|limit| limit.holds_at(now))
        {
            return (Activity::Limited, limit.stated_reset());
        }
        let activity = match running.turn.unwrap_or_else(|| self.inferred(key, summary, now)) {
            TurnState::Working => Activity::Working,
            TurnState::Waiting => Activity::Waiting,
            TurnState::Idle => Activity::Idle,
        };
        (activity, None)
    }

    fn inferred(&self, key: &SessionKey, summary: Option<&Summary>, now: Timestamp) -> TurnState {
        let (worked_at, updated_at) =
            summary.map_or((None, None), |it| (it.worked_at, it.session.updated_at));
        let seems_to_work = summary.is_some_and(Summary::seems_to_work);
        let is_fresh = |at: Timestamp| now.duration_since(at) < ABANDONED;
        match self.0.get(key).copied() {
            // A refusal ends the turn, and calls no hook.
            Some((TurnState::Waiting, at)) if Some(at) >= worked_at && seems_to_work => TurnState::Waiting,
            Some((TurnState::Idle, at)) if Some(at) >= worked_at => TurnState::Idle,
            // Some agents write a turn only once the model has answered.
            Some((TurnState::Working, at)) if Some(at) > updated_at && is_fresh(at) => TurnState::Working,
            _ if seems_to_work && updated_at.is_some_and(is_fresh) => TurnState::Working,
            _ => TurnState::Idle,
        }
    }
}
