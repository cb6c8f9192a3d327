//! Which sessions are private. Whatever was made from a private session holds its text, and is private too.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use baton_session::SessionKey;
use baton_state::{Env, Error, Labels};
use jiff::Timestamp;

use crate::{Agent, Source, Summary};

pub struct Privacy {
    env: Env,
    pub labels: Labels,
    sources: Arc<[Source]>,
    /// Those of the sessions that have chosen to be private.
    openings: OnceLock<Vec<Opening>>,
}

/// How a session begins. Most agents record no more of a fork than that it begins as its original does.
struct Opening {
    key: SessionKey,
    hash: Option<u64>,
    created_at: Option<Timestamp>,
    task: String,
    /// Its place among the copies of its task.
    number: u32,
}

impl Privacy {
    /// `sources` are all the sessions that there are.
    pub fn new(env: &Env, sources: Arc<[Source]>) -> Result<Self, Error> {
        Ok(Self { env: env.clone(), labels: Labels::load(env)?, sources, openings: OnceLock::new() })
    }

    /// Of the sessions in the agents' folders.
    pub fn load(env: &Env) -> Result<Self, Error> {
        let mut privacy = Self::new(env, Arc::default())?;
        if privacy.labels.private().next().is_some() {
            privacy.sources = Agent::ALL.iter().flat_map(|agent| agent.discover(env).sources).collect();
        }
        Ok(privacy)
    }

    /// Whether a session is private, leaving out of account the sessions in `open`. What only the
    /// transcripts show of that is recorded, so that [`Labels::is_private`] knows it too.
    pub fn hides(
        &self,
        session: &SessionKey,
        source: Option<&Source>,
        open: &HashSet<SessionKey>,
    ) -> Result<bool, Error> {
        if self.labels.private().next().is_none() {
            return Ok(false);
        }
        let made_from = self.with_origins(session, source, open)?;
        let Some(private) = self.labels.private().find(|key| made_from.contains(key)) else {
            return Ok(false);
        };
        if !self.labels.is_private(&session.agent, &session.id) {
            // In a home that cannot be written, it is worked out again each time.
            drop(Labels::record_origin(&self.env, session, private));
        }
        Ok(true)
    }

    /// These sessions and all that they were made from, as far as that bears on privacy.
    pub fn ancestry(&self, sessions: &[SessionKey]) -> Result<HashSet<SessionKey>, Error> {
        let mut all = HashSet::new();
        for session in sessions.iter().filter(|_| self.labels.private().next().is_some()) {
            all.extend(self.with_origins(session, None, &HashSet::new())?);
        }
        Ok(all)
    }

    pub fn has_transcript(&self, session: &SessionKey) -> bool {
        self.describe(session).is_some_and(|(_, summary)| summary.has_conversation)
    }

    fn with_origins(
        &self,
        session: &SessionKey,
        source: Option<&Source>,
        except: &HashSet<SessionKey>,
    ) -> Result<HashSet<SessionKey>, Error> {
        let (mut waiting, mut found) = (vec![session.clone()], HashSet::new());
        while let Some(key) = waiting.pop() {
            if except.contains(&key) || !found.insert(key.clone()) {
                continue;
            }
            waiting.extend(self.labels.origins(&key.agent, &key.id)?);
            let described = match source.filter(|_| key == *session) {
                Some(source) => source.read_summary().ok().map(|summary| (source.clone(), summary)),
                None => self.describe(&key),
            };
            waiting.extend(described.iter().flat_map(|(source, summary)| self.origins_in(source, summary)));
        }
        Ok(found)
    }

    /// What a transcript says of where its text came from.
    fn origins_in(&self, source: &Source, summary: &Summary) -> Vec<SessionKey> {
        let agent = &summary.session.agent;
        let own = [&summary.session.parent, &summary.forked_from].into_iter().flatten();
        let named = |reference: &str| reference.split_once(':').map(|(agent, id)| SessionKey::new(agent, id));
        let (from, first) =
            summary.lineage.as_ref().map_or((None, None), |it| (named(&it.from), named(&it.task)));
        // A copy that came back from another machine may descend from any earlier session of its task.
        let may_descend_from = |private: &Opening| {
            summary.lineage.as_ref().is_some_and(|it| it.task == private.task && it.number > private.number)
                && from.as_ref().is_none_or(|from| self.describe(from).is_none())
        };
        let is_original = |private: &&Opening| {
            let is_younger =
                || source.created_at(summary).zip(private.created_at).is_some_and(|(own, its)| own < its);
            let opens_alike =
                private.key.agent == *agent && private.hash.is_some() && private.hash == summary.opening;
            (opens_alike && !is_younger()) || may_descend_from(private)
        };
        own.map(|id| SessionKey::new(agent, id))
            .chain(from.iter().chain(&first).cloned())
            .chain(self.openings().iter().filter(is_original).map(|private| private.key.clone()))
            .collect()
    }

    fn openings(&self) -> &[Opening] {
        let opening = |key: &SessionKey| {
            let (source, summary) = self.describe(key)?;
            Some(Opening {
                key: key.clone(),
                hash: summary.opening,
                task: summary.session.task.clone(),
                number: summary.lineage.as_ref().map_or(0, |lineage| lineage.number),
                created_at: source.created_at(&summary),
            })
        };
        self.openings.get_or_init(|| self.labels.private().filter_map(opening).collect())
    }

    fn describe(&self, SessionKey { agent, id }: &SessionKey) -> Option<(Source, Summary)> {
        let own = Source::split_embedded(id).map_or(id.as_str(), |(parent, _)| parent);
        let sources = self.sources.iter().filter(|it| it.format_name() == agent && it.may_have_id(own));
        sources
            .filter_map(|source| if own == id { Some(source.clone()) } else { source.embedded(id) })
            .filter_map(|source| source.read_summary().ok().map(|summary| (source, summary)))
            .find(|(_, summary)| summary.session.id == *id)
    }
}
