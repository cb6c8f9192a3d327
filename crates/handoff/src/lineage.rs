//! Which session came from which, and whether a copy is still as it was written.

use baton_agents::{Agent, Source};
use baton_session::text::fingerprint;
use baton_session::{Kind, Session};
use baton_state::{Database, Env};
use serde::Serialize;

use crate::Error;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Lineage {
    /// The session that this one was handed over from.
    pub origin: Option<Relative>,
    /// The sessions that it was handed over to, newest first.
    pub copies: Vec<Relative>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Relative {
    pub agent: String,
    pub id: String,
}

impl Lineage {
    /// Writes nothing, so that it works in a read-only home.
    pub fn of(env: &Env, session: &Session) -> Result<Self, Error> {
        let Some(database) = Database::open_existing(env)? else { return Ok(Self::default()) };
        let origin = database.handoff_to(&session.agent, &session.id)?;
        let copies = database.handoffs_from(&session.agent, &session.id)?.into_iter();
        Ok(Self {
            origin: origin.map(|handoff| Relative { agent: handoff.source_agent, id: handoff.source_id }),
            copies: copies
                .map(|handoff| Relative { agent: handoff.target_agent, id: handoff.target_id })
                .collect(),
        })
    }
}

/// The checkpoint that a session was last packed as or resumed from, or else that of its origin.
pub(crate) fn last_checkpoint(env: &Env, session: &Session) -> Result<Option<String>, baton_state::Error> {
    const MOST_HOPS: usize = 100;
    let Some(database) = Database::open_existing(env)? else { return Ok(None) };
    let (mut agent, mut id) = (session.agent.clone(), session.id.clone());
    for _ in 0..MOST_HOPS {
        match (database.checkpoint(&agent, &id)?, database.handoff_to(&agent, &id)?) {
            (None, Some(origin)) => (agent, id) = (origin.source_agent, origin.source_id),
            (checkpoint, _) => return Ok(checkpoint),
        }
    }
    Ok(None)
}

/// An earlier copy of `session` in `target` that was made from the same conversation, and that
/// nobody has continued.
pub(crate) fn unchanged_copy(
    database: &Database,
    env: &Env,
    session: &Session,
    target: Agent,
    sent: u64,
) -> Result<Option<String>, Error> {
    let handoffs = database.handoffs_from(&session.agent, &session.id)?.into_iter();
    let mut same = handoffs.filter(|handoff| handoff.target_agent == target.name() && handoff.sent == sent);
    // A copy that cannot be read is no use, and a new one replaces it.
    let unchanged = same.find(|handoff| {
        state_of(env, target, &handoff.target_id).is_ok_and(|state| state == handoff.written)
    });
    Ok(unchanged.map(|handoff| handoff.target_id))
}

/// A fingerprint of a session's conversation. Merely opening it in its agent does not change it.
pub(crate) fn state_of(env: &Env, agent: Agent, id: &str) -> Result<u64, Error> {
    let vanished = || Error::Vanished { agent: agent.label(), id: id.to_owned() };
    let is_it = |source: &Source| {
        source.id.as_deref().map_or_else(|| id.starts_with(&source.key), |known| known == id)
    };
    let transcript = agent.discover(env).sources.into_iter().find(is_it).ok_or_else(vanished)?.open()?;
    if !transcript.summary.is_resumable {
        return Err(vanished());
    }
    let said = transcript.outline.entries.iter().filter(|entry| entry.kind() != Kind::Notice);
    Ok(fingerprint(&said.map(|entry| (entry.kind(), entry.size, entry.result_size)).collect::<Vec<_>>()))
}
