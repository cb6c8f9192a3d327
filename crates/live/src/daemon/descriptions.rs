//! What transcripts say of their sessions, remembered so that a summary is read only when it has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_agents::{Agent, Source, Summary};
use baton_session::{Session, SessionKey};
use baton_state::Env;
use parking_lot::Mutex;

const MAX_DESCRIBED: usize = 1_024;

#[derive(Default)]
pub(super) struct Descriptions(Mutex<HashMap<SessionKey, (Instant, Description)>>);

/// With its source's stamp. `None` if there is no transcript.
type Description = Option<(u64, Arc<Summary>)>;

impl Descriptions {
    /// An answer that is younger than `good_for` is given again.
    pub fn describe(&self, env: &Env, key: &SessionKey, good_for: Duration) -> Option<Session> {
        self.summary(env, key, good_for).map(|summary| summary.session.clone())
    }

    pub fn summary(&self, env: &Env, key: &SessionKey, good_for: Duration) -> Option<Arc<Summary>> {
        if let Some((_, known)) = self.0.lock().get(key).filter(|(at, _)| at.elapsed() < good_for) {
            return known.as_ref().map(|(_, summary)| summary.clone());
        }
        let sources = Agent::named(&key.agent)?.discover(env).sources;
        let found = sources
            .iter()
            .filter(|source| may_be(source, &key.id))
            .filter_map(|source| self.read_summary(source))
            .find(|summary| summary.session.id == key.id);
        if found.is_none() {
            self.remember(key.clone(), None);
        }
        found
    }

    /// `None` for a subagent, which is not a session that can be reached.
    pub fn read_summary(&self, source: &Source) -> Option<Arc<Summary>> {
        let stamp = source.stamp();
        let is_it = |(known, summary): &&(u64, Arc<Summary>)| {
            *known == stamp && summary.session.agent == source.format_name()
        };
        let known = self.0.lock().values().find_map(|(_, known)| known.as_ref().filter(is_it).cloned());
        let summary = known.map(|(_, summary)| summary).or_else(|| {
            let mut summary = source.read_summary().ok()?;
            source.redact_description(&mut summary.session);
            Some(Arc::new(summary))
        })?;
        self.remember(
            SessionKey::new(&summary.session.agent, &summary.session.id),
            Some((stamp, summary.clone())),
        );
        Some(summary).filter(|summary| !summary.session.is_subagent)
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
