//! The history as one session or host may see it: redacted, without reasoning, and without private sessions.

mod commands;
mod cursor;
mod event;
mod find;
mod matches;
mod own_project;
mod page;
mod policy;
mod profile;
mod quote;
mod searches;

use std::collections::HashSet;
use std::sync::Arc;

use baton_agents::{Agent, Privacy, Source, Summary};
use baton_session::text::count;
use baton_session::{Event, Session, SessionKey};
use baton_state::{Env, Settings};

pub use event::{ClippedEvent, FullEvent};
pub use find::{Criteria, Findings, FoundSession};
pub use own_project::{OWN_PROJECT_ONLY, OwnProject};
pub use page::{Page, Start};
pub use policy::{SharingPolicy, stays_in_its_session};
pub use profile::SessionProfile;
pub use quote::{Briefing, shorten_brief};
pub use searches::Searches;

use crate::resolve::split;
use crate::{Catalog, Filter, Listed};
use policy::Screened;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Also for a private session, which must look like one that does not exist.
    #[error("no session has the id {id:?}")]
    NotFound { id: String },
    #[error("{id} belongs to another project: {OWN_PROJECT_ONLY}")]
    OtherProject { id: String },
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
    History(#[from] crate::Error),
    #[error(transparent)]
    Agents(#[from] baton_agents::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

pub struct View {
    env: Env,
    catalog: Catalog,
    sources: Arc<[Source]>,
    privacy: Privacy,
    /// The viewer's own sessions and what they were made from. It sees these even if they are private.
    own: HashSet<SessionKey>,
    /// Set if the viewer is an agent that reads only this project.
    project: Option<OwnProject>,
    /// Set if the viewer is another host.
    policy: Option<Arc<SharingPolicy>>,
}

/// A session that may be shown.
#[derive(Clone, Debug)]
pub struct SharedSession {
    pub source: Source,
    pub profile: SessionProfile,
    policy: Option<Arc<SharingPolicy>>,
    /// All sessions, among which are its subagents.
    sources: Arc<[Source]>,
}

impl View {
    /// For the agent that works in `sessions`, as far as those are known.
    pub fn for_agent(env: &Env, settings: &Settings, sessions: &[SessionKey]) -> Result<Self, Error> {
        let view = Self::new(env, settings)?;
        Ok(Self {
            own: view.privacy.ancestry(sessions)?,
            project: OwnProject::of(env, settings, sessions),
            ..view
        })
    }

    pub fn for_host(env: &Env, settings: &Settings, policy: SharingPolicy) -> Result<Self, Error> {
        Ok(Self { policy: Some(Arc::new(policy)), ..Self::new(env, settings)? })
    }

    /// It fails if it cannot tell which sessions are private.
    fn new(env: &Env, settings: &Settings) -> Result<Self, Error> {
        let mut catalog = Catalog::discover(env, &[]);
        crate::archive::refresh(env, settings, &mut catalog);
        let sources: Arc<[Source]> = catalog.sources.as_slice().into();
        let privacy = Privacy::new(env, sources.clone())?;
        Ok(Self {
            env: env.clone(),
            catalog,
            sources,
            privacy,
            own: HashSet::new(),
            project: None,
            policy: None,
        })
    }

    pub fn own_project(&self) -> Option<&OwnProject> {
        self.project.as_ref()
    }

    /// By its exact id, or `AGENT:ID`. Never by a path: the id comes from a model.
    pub fn session(&mut self, id: &str, agent: Option<Agent>) -> Result<SharedSession, Error> {
        let (mut found, mut refusal) = (Vec::new(), Error::NotFound { id: id.to_owned() });
        for listed in self.with_id(id, agent)? {
            let session = &listed.summary.session;
            if self.is_granted(session) && !self.is_private(&listed.source, session)? {
                match self.check_project(&listed) {
                    Ok(()) => found.push(self.present(listed.source, listed.summary.session)),
                    Err(error) => refusal = error,
                }
            }
        }
        if found.len() > 1 {
            let candidates = found.iter().map(|each| each.profile.session.reference()).collect();
            return Err(Error::Ambiguous { candidates });
        }
        found.pop().ok_or(refusal)
    }

    /// The heads of the newest tasks that may be seen, each with its summary.
    pub fn heads(&mut self, filter: &Filter, limit: usize) -> Result<Vec<(SharedSession, Summary)>, Error> {
        let mut heads = Vec::new();
        for task in self.catalog.list_tasks(&self.narrowed(filter), None) {
            let Listed { source, summary } = task.head();
            if heads.len() < limit && self.may_see(source, &summary.session)? {
                heads.push((self.present(source.clone(), summary.session.clone()), summary.clone()));
            }
        }
        Ok(heads)
    }

    /// Whether a session is hidden for being private. It need not exist any more.
    pub fn hides(&self, session: &SessionKey) -> Result<bool, Error> {
        Ok(self.privacy.hides(session, None, &self.own)?)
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
            match source.read_summary() {
                Ok(summary) if summary.has_conversation && summary.session.id == id => {
                    found.push(Listed { source, summary });
                }
                Ok(_) => {}
                // It may be one that the host must not know of.
                Err(_) if self.policy.is_some() => {}
                Err(_) if self.privacy.labels.is_private(source.format_name(), own) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(found)
    }

    /// Whether a session may be found by a search.
    pub fn may_see(&self, source: &Source, session: &Session) -> Result<bool, Error> {
        let is_in_project = self.project.as_ref().is_none_or(|project| project.holds(session));
        Ok(is_in_project && self.is_granted(session) && !self.is_private(source, session)?)
    }

    fn is_granted(&self, session: &Session) -> bool {
        self.policy.as_ref().is_none_or(|policy| policy.admits(session))
    }

    fn is_private(&self, source: &Source, session: &Session) -> Result<bool, Error> {
        Ok(self.privacy.hides(&SessionKey::new(&session.agent, &session.id), Some(source), &self.own)?)
    }

    /// For a session that is asked for by name. The closing note of a copy names the sessions that it was
    /// made from, wherever those are. A file that is no agent's own is one that the agent can read anyway.
    fn check_project(&mut self, Listed { source, summary }: &Listed) -> Result<(), Error> {
        let is_stored = source.is_in_store() || source.is_archived();
        let Some(project) = self.project.as_ref().filter(|it| is_stored && !it.holds(&summary.session))
        else {
            return Ok(());
        };
        let (source, top) = crate::top_level(&self.env, source.clone(), summary.session.clone());
        let tasks = self.catalog.tasks_of_sources(&[source]);
        let sessions =
            tasks.of(&top).into_iter().flat_map(|task| &task.sessions).map(|it| &it.summary.session);
        let mut from_there = sessions.skip_while(|each| each.reference() != top.reference());
        match from_there.any(|each| project.holds(each)) {
            true => Ok(()),
            false => Err(Error::OtherProject { id: summary.session.reference() }),
        }
    }

    /// Spares the work of looking at other projects.
    fn narrowed(&self, filter: &Filter) -> Filter {
        let own = || self.project.as_ref().map(|own| own.project.clone());
        Filter { project: filter.project.clone().or_else(own), ..filter.clone() }
    }

    fn present(&self, source: Source, mut session: Session) -> SharedSession {
        if let Some(policy) = &self.policy {
            session.title = session.title.take().filter(|_| policy.shows_title(&session));
            session.path.clear();
        }
        source.redact_description(&mut session);
        let chosen = self.privacy.labels.of(&session.agent, &session.id).name;
        let (policy, sources) = (self.policy.clone(), self.sources.clone());
        SharedSession { source, profile: SessionProfile::of(session, chosen), policy, sources }
    }
}

impl SharedSession {
    fn open(&self) -> Result<Screened, baton_agents::Error> {
        Screened::open(&self.source, &self.sources, self.policy.as_deref())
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
