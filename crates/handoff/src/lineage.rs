//! Which session came from which.

use baton_session::{Session, SessionKey};
use baton_state::{Database, Env};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Error;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Relatives {
    /// The session that this one was copied from.
    pub origin: Option<SessionKey>,
    /// The sessions that it was copied to, newest first.
    pub copies: Vec<SessionKey>,
}

impl Relatives {
    /// Writes nothing, so that it works in a read-only home.
    pub fn of(env: &Env, session: &Session) -> Result<Self, Error> {
        let Some(database) = Database::open_existing(env)? else { return Ok(Self::default()) };
        let origin = database.handoff_to(&session.agent, &session.id)?;
        let copies = database.handoffs_from(&session.agent, &session.id)?.into_iter();
        Ok(Self {
            origin: origin.map(|handoff| SessionKey { agent: handoff.source_agent, id: handoff.source_id }),
            copies: copies
                .map(|handoff| SessionKey { agent: handoff.target_agent, id: handoff.target_id })
                .collect(),
        })
    }
}

/// The checkpoint that a session was last packed as or resumed from, or else that of its origin.
pub fn last_checkpoint(env: &Env, session: &Session) -> Result<Option<String>, baton_state::Error> {
    const MAX_HOPS: usize = 100;
    let Some(database) = Database::open_existing(env)? else { return Ok(None) };
    let (mut agent, mut id) = (session.agent.clone(), session.id.clone());
    for _ in 0..MAX_HOPS {
        match (database.checkpoint(&agent, &id)?, database.handoff_to(&agent, &id)?) {
            (None, Some(origin)) => (agent, id) = (origin.source_agent, origin.source_id),
            (checkpoint, _) => return Ok(checkpoint),
        }
    }
    Ok(None)
}
