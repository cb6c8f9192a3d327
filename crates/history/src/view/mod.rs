//! The history as one session or host may see it: redacted, without reasoning, and without private sessions.

mod cursor;
mod event;
mod find;
mod matches;
mod page;
mod policy;
mod profile;
mod quote;
mod redacted;

use std::collections::HashSet;
use std::sync::Arc;

use baton_agents::{Agent, Source};
use baton_session::text::count;
use baton_session::{Event, Session};
use baton_state::{Env, Labels, Settings};

pub use event::{Shown, Whole};
pub use find::{Criteria, Findings, Row, Searches};
pub use page::{Page, Start};
pub use policy::Policy;
pub use profile::Profile;
pub use quote::{Briefing, shorten_brief};

use crate::resolve::split;
use crate::{Catalog, Listed};
use policy::Screened;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Also for a private session, which must look like one that does not exist.
    #[error("no session has the id {id:?}")]
    NotFound { id: String },
    #[error("several sessions have that id: {}", candidates.join(", "))]
    Ambiguous { candidates: Vec<String> },
    #[error("there is no event {position}: the session has {total}")]
    NoSuchEvent { position: i64, total: usize },
    #[error("the cursor was altered, or belongs to another query")]
    InvalidCursor,
    #[error("the search that the cursor belongs to is no longer kept; search again without it")]
    CursorExpired,
    #[error("the session was rewritten or rewound since the last page; read it again without a cursor")]
    SourceChanged,
    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
}

/// An agent's name and a session's id.
pub type Key = (String, String);

pub struct View {
    env: Env,
    catalog: Catalog,
    labels: Labels,
    /// With none, no private session is visible.
    viewer: Option<Key>,
    /// Set if the viewer is another host.
    policy: Option<Arc<Policy>>,
}

/// A session that may be shown.
#[derive(Clone, Debug)]
pub struct Visible {
    pub source: Source,
    pub profile: Profile,
    policy: Option<Arc<Policy>>,
}

impl View {
    /// It fails if it cannot tell which sessions are private.
    pub fn new(env: &Env, settings: &Settings, viewer: Option<Key>) -> Result<Self, Error> {
        let mut catalog = Catalog::discover(env, &[]);
        crate::archive::refresh(env, settings, &mut catalog);
        Ok(Self { env: env.clone(), catalog, labels: Labels::load(env)?, viewer, policy: None })
    }

    pub fn for_host(env: &Env, settings: &Settings, policy: Policy) -> Result<Self, Error> {
        Ok(Self { policy: Some(Arc::new(policy)), ..Self::new(env, settings, None)? })
    }

    /// By its exact id, or `AGENT:ID`. Never by a path: the id comes from a model.
    pub fn session(&mut self, id: &str, agent: Option<Agent>) -> Result<Visible, Error> {
        let mut found = Vec::new();
        for Listed { source, summary } in self.with_id(id, agent)? {
            if self.may_see(&summary.session)? {
                found.push(self.present(source, summary.session));
            }
        }
        if found.len() > 1 {
            let candidates = found.iter().map(|each| each.profile.session.reference()).collect();
            return Err(Error::Ambiguous { candidates });
        }
        found.pop().ok_or_else(|| Error::NotFound { id: id.to_owned() })
    }

    /// How many files or folders could not be read. They are not named, since one may be private.
    pub fn unreadable(&self) -> usize {
        self.catalog.warnings.iter().collect::<HashSet<_>>().len()
    }

    fn with_id(&mut self, reference: &str, agent: Option<Agent>) -> Result<Vec<Listed>, Error> {
        let (scope, id) = split(reference);
        let own = Source::split_embedded(id).map_or(id, |(parent, _)| parent);
        let may_be = |source: &&Source| {
            [scope, agent].iter().flatten().all(|agent| agent.name() == source.format_name())
                && source.may_have_id(own)
        };
        let sources: Vec<Source> = self.catalog.sources.iter().filter(may_be).cloned().collect();
        let mut found = Vec::new();
        for source in sources {
            let Some(source) = (if own == id { Some(source) } else { source.embedded(id) }) else { continue };
            match source.skim() {
                Ok(summary) if summary.has_conversation && summary.session.id == id => {
                    found.push(Listed { source, summary });
                }
                Ok(_) => {}
                // It may be one that the host must not know of.
                Err(_) if self.policy.is_some() => {}
                Err(_) if self.labels.is_private(source.format_name(), own) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(found)
    }

    /// What a private session started, or was handed over to, holds its text and is private too.
    fn may_see(&mut self, session: &Session) -> Result<bool, Error> {
        if self.policy.as_ref().is_some_and(|policy| !policy.admits(session)) {
            return Ok(false);
        }
        let first = (session.agent.clone(), session.id.clone());
        let (mut waiting, mut seen) = (vec![first.clone()], HashSet::new());
        while let Some(key) = waiting.pop() {
            if self.viewer.as_ref() == Some(&key) || !seen.insert(key.clone()) {
                continue;
            }
            let (agent, id) = &key;
            if self.labels.of(agent, id).is_private {
                return Ok(false);
            }
            let parent = if key == first {
                session.parent.clone()
            } else {
                // An ancestor that cannot be read names no parent.
                let ancestor = self.with_id(id, Agent::named(agent)).unwrap_or_default().pop();
                ancestor.and_then(|ancestor| ancestor.summary.session.parent)
            };
            waiting.extend(parent.map(|parent| (agent.clone(), parent)));
            waiting.extend(self.labels.origin(agent, id)?);
        }
        Ok(true)
    }

    fn present(&self, source: Source, mut session: Session) -> Visible {
        if let Some(policy) = &self.policy {
            session.title = session.title.take().filter(|_| policy.shows_title(&session));
            session.path.clear();
        }
        let chosen = self.labels.of(&session.agent, &session.id).name;
        Visible { source, profile: Profile::of(session, chosen), policy: self.policy.clone() }
    }
}

impl Visible {
    fn open(&self) -> Result<Screened, baton_agents::Error> {
        Screened::open(&self.source, self.policy.as_deref())
    }

    /// Whether prompts, and the arguments and output of calls, may be seen.
    fn is_full(&self) -> bool {
        self.policy.as_ref().is_none_or(|policy| policy.grants.full_history)
    }

    /// As much as may be seen of an event that is not withheld.
    fn shown(&self, mut event: Event) -> Event {
        if !self.is_full() {
            policy::strip_call(&mut event.body);
        }
        event
    }

    /// A reader's warnings name files and may quote them, so another host gets only their number.
    fn reported(&self, warnings: Vec<String>) -> Vec<String> {
        if self.policy.is_none() || warnings.is_empty() {
            return warnings;
        }
        vec![format!("reading the session gave {}", count(warnings.len(), "warning"))]
    }
}
