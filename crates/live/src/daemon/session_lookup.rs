//! Sessions by id and by name: finding, describing and listing them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use baton_agents::live::Running;
use baton_agents::{Agent, Privacy, Source, Summary};
use baton_session::name::{NameSource, Naming, clean};
use baton_session::{Session, SessionKey};
use baton_state::SessionLabel;
use baton_state::hosts::Host;

use super::checks::{check, split};
use super::descriptions::may_be;
use super::presence::RECENT;
use super::{Daemon, log_failure};
use crate::protocol::{DaemonCode, DaemonRefusal, LiveSession, MAX_NAME, Presence};

/// How long a title is used for a sender's name before it is read again.
const TITLE_MAX_AGE: Duration = Duration::from_secs(30);

impl Daemon {
    /// The one session with this id that `caller` may know of, open or not.
    pub fn resolve(&self, target: &str, caller: Option<&SessionKey>) -> Result<SessionKey, DaemonRefusal> {
        let (agent, id) = split(target)?;
        let agents = agent.map_or(Agent::messageable().collect(), |agent| vec![agent]);
        let visible = |mut found: Vec<SessionKey>| {
            found.retain(|key| agents.iter().any(|agent| agent.name() == key.agent));
            self.load_privacy(&found);
            let state = self.lock();
            found.retain(|key| caller.is_none_or(|caller| caller == key || !state.is_private(key)));
            Some(found).filter(|found| !found.is_empty())
        };
        let announced = self.lock().mailbox.announced(Some(id))?.into_iter().map(|each| each.key).collect();
        let found = match visible(announced) {
            Some(found) => found,
            None => {
                let named = |agent: &Agent| SessionKey { agent: agent.name().to_owned(), id: id.to_owned() };
                let open = self.open_sessions(&agents)?;
                let exists = |key: &SessionKey| {
                    open.contains_key(key)
                        || self.descriptions.describe(&self.env, key, Duration::ZERO).is_some()
                };
                visible(agents.iter().map(named).filter(exists).collect()).unwrap_or_default()
            }
        };
        match &found[..] {
            [only] => Ok(only.clone()),
            [] => Err(DaemonCode::SessionNotFound.refuse(format!("no session has the id {id}"))),
            _ => {
                let both: Vec<String> = found.iter().map(SessionKey::reference).collect();
                Err(DaemonCode::SessionAmbiguous
                    .refuse(format!("several sessions have this id; write {}", both.join(" or "))))
            }
        }
    }

    /// Those of this host, and those that others show it.
    pub fn sessions(
        self: &Arc<Self>,
        caller: Option<&SessionKey>,
    ) -> Result<Vec<LiveSession>, DaemonRefusal> {
        let mut sessions = [self.local_sessions(caller)?, self.remote_sessions()?].concat();
        let mut counts = HashMap::<String, usize>::new();
        sessions.iter().for_each(|each| *counts.entry(each.key.id.clone()).or_default() += 1);
        for each in sessions.iter_mut().filter(|each| counts.get(&each.key.id) > Some(&1)) {
            each.presence = Presence::Ambiguous;
        }
        Ok(sessions)
    }

    pub fn local_sessions(&self, caller: Option<&SessionKey>) -> Result<Vec<LiveSession>, DaemonRefusal> {
        let agents: Vec<Agent> = Agent::messageable().collect();
        let mut open = self.open_sessions(&agents)?;
        if let Some(caller) = caller {
            open.entry(caller.clone())
                .or_insert_with(|| Running { id: caller.id.clone(), ..Running::default() });
        }
        let mut known: BTreeMap<SessionKey, Option<Arc<Summary>>> =
            open.keys().map(|key| (key.clone(), None)).collect();
        let (now, announced) = (self.env.now(), self.lock().mailbox.announced(None)?);
        for agent in &agents {
            let is_wanted = |source: &&Source| {
                now.duration_since(source.modified).abs() < RECENT
                    || open.keys().any(|key| key.agent == agent.name() && may_be(source, &key.id))
            };
            for summary in agent
                .discover(&self.env)
                .sources
                .iter()
                .filter(is_wanted)
                .filter_map(|source| self.descriptions.read_summary(source))
            {
                let key = SessionKey::new(&summary.session.agent, &summary.session.id);
                // A session that hooks have told of is known to be open or closed.
                if check(&key).is_ok()
                    && (open.contains_key(&key) || announced.iter().all(|each| each.key != key))
                {
                    known.insert(key, Some(summary));
                }
            }
        }
        self.load_privacy(known.keys());
        let mut sessions = Vec::new();
        for (key, summary) in &known {
            let mut session = self.live_session(key, open.get(key), summary.as_deref())?;
            // They may name a private session, so only a person gets them.
            if caller.is_none() && open.contains_key(key) {
                session.conflicts = self.lock().edits.conflicts_of(key, now);
                session.conflicts.retain(|conflict| open.contains_key(&conflict.with));
            }
            sessions.push(session);
        }
        sessions.retain(|each| !each.is_private || caller.is_none_or(|caller| *caller == each.key));
        sessions
            .sort_by_key(|each| (each.presence == Presence::Observed, std::cmp::Reverse(each.updated_at)));
        Ok(sessions)
    }

    /// A session that is calling, and so is open.
    pub fn own_session(&self, key: &SessionKey) -> Result<LiveSession, DaemonRefusal> {
        check(key)?;
        self.load_privacy([key]);
        let running = self.open_sessions(Agent::named(&key.agent).as_slice())?.remove(key);
        let session = self.live_session(
            key,
            running.as_ref(),
            self.descriptions.summary(&self.env, key, Duration::ZERO).as_deref(),
        )?;
        Ok(LiveSession { presence: Presence::Live, ..session })
    }

    pub fn set_name(&self, key: &SessionKey, name: &str) -> Result<LiveSession, DaemonRefusal> {
        let name = clean(name);
        if name.len() > MAX_NAME {
            return Err(
                DaemonCode::InvalidArgument.refuse(format!("a name can have at most {MAX_NAME} bytes"))
            );
        }
        self.relabel(key, |label| label.name = Some(name).filter(|name| !name.is_empty()))?;
        self.own_session(key)
    }

    pub fn relabel(
        &self,
        key: &SessionKey,
        change: impl FnOnce(&mut SessionLabel),
    ) -> Result<(), DaemonRefusal> {
        check(key)?;
        let mut state = self.lock();
        let mut label = state.labels.of(&key.agent, &key.id);
        change(&mut label);
        state.labels.set(&self.env, &key.agent, &key.id, label)?;
        state.privacy_loaded.clear();
        drop(state);
        self.list_changed();
        self.remote_hosts.transport.wake_services();
        Ok(())
    }

    /// Looks in their transcripts for whether these sessions were made from a private one, so that
    /// [`super::DaemonState::is_private`] knows. Each is looked at once.
    pub fn load_privacy<'a>(&self, sessions: impl IntoIterator<Item = &'a SessionKey>) {
        let state = self.lock();
        let has_private = state.labels.private().next().is_some();
        let new: Vec<&SessionKey> =
            sessions.into_iter().filter(|key| has_private && !state.privacy_loaded.contains(key)).collect();
        drop(state);
        let load = || log_failure("read which sessions are private", Privacy::load(&self.env));
        let Some(privacy) = (!new.is_empty()).then(load).flatten() else { return };
        for key in new.into_iter().filter(|key| privacy.has_transcript(key)) {
            if log_failure("trace a session", privacy.hides(key, None, &HashSet::new())).is_some() {
                self.lock().privacy_loaded.insert(key.clone());
            }
        }
    }

    /// Where a session of this host was started, if that is known. `None` if there is no such session.
    pub fn directory_of(&self, key: &SessionKey) -> Result<Option<Option<String>>, DaemonRefusal> {
        let announced =
            self.lock().mailbox.announced(Some(&key.id))?.into_iter().find(|each| each.key == *key);
        let mut found = announced.map(|each| each.cwd);
        if !matches!(found, Some(Some(_))) {
            let running = self.open_sessions(Agent::named(&key.agent).as_slice())?.remove(key);
            found = running.map(|running| running.cwd).or(found);
        }
        if !matches!(found, Some(Some(_))) {
            found = self
                .descriptions
                .describe(&self.env, key, Duration::ZERO)
                .map(|session| session.cwd)
                .or(found);
        }
        Ok(found)
    }

    /// The name that it goes by for a host, or with none on this machine.
    pub fn name_of(&self, key: &SessionKey, host: Option<&Host>) -> rusqlite::Result<(String, NameSource)> {
        let mut session = self.descriptions.describe(&self.env, key, TITLE_MAX_AGE);
        if let (Some(session), Some(Host { grants, .. })) = (&mut session, host) {
            session.title = session.title.take().filter(|_| grants.shows_title(session, self.env.now()));
        }
        let state = self.lock();
        let announced = state.mailbox.announced(Some(&key.id))?.into_iter().find(|each| each.key == *key);
        let cwd =
            announced.and_then(|each| each.cwd).or(session.as_ref().and_then(|session| session.cwd.clone()));
        Ok(name(key, state.labels.of(&key.agent, &key.id), session.as_ref(), cwd.as_deref()))
    }

    fn live_session(
        &self,
        key: &SessionKey,
        running: Option<&Running>,
        summary: Option<&Summary>,
    ) -> Result<LiveSession, DaemonRefusal> {
        let (state, session) = (self.lock(), summary.map(|summary| &summary.session));
        let (activity, limited_until) =
            running.map(|it| state.turns.activity(key, it, summary, self.env.now())).unzip();
        let cwd = running
            .and_then(|running| running.cwd.clone())
            .or(session.and_then(|session| session.cwd.clone()));
        let (name, name_source) = name(key, state.labels.of(&key.agent, &key.id), session, cwd.as_deref());
        Ok(LiveSession {
            key: key.clone(),
            name,
            name_source,
            cwd,
            branch: session.and_then(|session| session.branch.as_deref()).map(clean),
            presence: if running.is_some() { Presence::Live } else { Presence::Observed },
            state: activity.unwrap_or_default(),
            limited_until: limited_until.flatten(),
            conflicts: Vec::new(),
            can_wake: state.listener(key).is_some() || running.is_some_and(|running| running.route.is_some()),
            is_private: state.is_private(key),
            updated_at: session.and_then(|session| session.updated_at),
            waiting: state.mailbox.waiting(key)?.0,
            host_id: None,
            host_name: None,
        })
    }
}

fn name(
    key: &SessionKey,
    label: SessionLabel,
    session: Option<&Session>,
    cwd: Option<&str>,
) -> (String, NameSource) {
    let title = session.and_then(|session| session.title.as_deref());
    Naming { explicit: label.name.as_deref(), title, cwd, agent: &key.agent, id: &key.id }.name()
}
