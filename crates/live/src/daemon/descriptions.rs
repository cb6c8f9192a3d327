//! What transcripts say of their sessions, remembered so that a summary is read only when it has changed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use baton_agents::{Agent, Source};
use baton_session::{Session, SessionKey};
use baton_state::Env;
use parking_lot::Mutex;

const MAX_DESCRIBED: usize = 1_024;

#[derive(Default)]
pub(super) struct Descriptions(Mutex<HashMap<SessionKey, (Instant, Description)>>);

/// With its source's stamp. `None` if there is no transcript.
type Description = Option<(u64, Session)>;

impl Descriptions {
    /// An answer that is younger than `good_for` is given again.
    pub fn describe(&self, env: &Env, key: &SessionKey, good_for: Duration) -> Option<Session> {
        if let Some((_, known)) = self.0.lock().get(key).filter(|(at, _)| at.elapsed() < good_for) {
            return known.as_ref().map(|(_, session)| session.clone());
        }
        let sources = Agent::named(&key.agent)?.discover(env).sources;
        let found = sources
            .iter()
            .filter(|source| may_be(source, &key.id))
            .filter_map(|source| self.read_summary(source))
            .find(|session| session.id == key.id);
        if found.is_none() {
            self.remember(key.clone(), None);
        }
        found
    }

    /// `None` for a subagent, which is not a session that can be reached.
    pub fn read_summary(&self, source: &Source) -> Option<Session> {
        let stamp = source.stamp();
        let is_it =
            |(known, session): &&(u64, Session)| *known == stamp && session.agent == source.format_name();
        let known = self.0.lock().values().find_map(|(_, known)| known.as_ref().filter(is_it).cloned());
        let session = known.map(|(_, session)| session).or_else(|| {
            let mut session = source.read_summary().ok()?.session;
            source.redact_description(&mut session);
            Some(session)
        })?;
        self.remember(
            SessionKey { agent: session.agent.clone(), id: session.id.clone() },
            Some((stamp, session.clone())),
        );
        Some(session).filter(|session| !session.is_subagent)
    }

    fn remember(&self, key: SessionKey, description: Description) {
        let mut known = self.0.lock();
        if known.len() >= MAX_DESCRIBED {
            known.clear();
        }
        known.insert(key, (Instant::now(), description));
    }
}

/// Some agents' files are named by only the start of the id.
pub(super) fn may_be(source: &Source, id: &str) -> bool {
    source.id.as_deref().map_or_else(|| id.starts_with(&source.key), |known| known == id)
}
