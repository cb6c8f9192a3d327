//! A session's conversation. Its events are loaded one at a time, so that any size fits in memory.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use baton_agents::{Loader, Transcript};
use baton_bundle::Bundle;
use baton_handoff::Relatives;
use baton_history::Query;
use baton_history::shared::{FullEvent, stays_in_its_session};
use baton_session::text::count;
use baton_session::{Entry, EventLoader, Kind, Lineage, Provenance, Redactor, Session, Tokens};
use schemars::JsonSchema;
use serde::Serialize;

use super::locate::{LocatedSession, Location};
use super::overview::SessionOverview;
use super::remote::{HostOrigin, Remote};
use super::remote_events::RemoteEvents;
use crate::{App, AppError, BundleDetails, Describe, OpenSession, Prompter};

#[derive(Debug)]
pub struct ShowRequest {
    pub events: EventSelection,
    pub kinds: ShownKinds,
    /// Only the events that match these words.
    pub find: Option<String>,
    /// Take the events that left the conversation for no known reason, instead of the conversation.
    pub off_branch: bool,
    /// Secrets are replaced for an agent in any case.
    pub redact: bool,
    /// A linked host is asked for the changed files only if they are wanted.
    pub needs_files_changed: bool,
    pub needs_overview: bool,
}

#[derive(Debug)]
pub enum EventSelection {
    All,
    /// Positions count from 1.
    Range(RangeInclusive<usize>),
    Last(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShownKinds {
    All,
    Prompts,
    AllButTools,
}

pub struct ShownSession {
    pub session: Session,
    /// What to call whoever typed the prompts.
    pub user: String,
    pub opened_bundle: Option<Bundle>,
    /// Set if the request needs it.
    pub overview: Option<SessionOverview>,
    /// Complete only after [`Self::finish`].
    pub details: SessionDetails,
    events: Events,
    kinds: ShownKinds,
    query: Option<Query>,
}

/// The fields that follow `session` and `events` in the JSON of `show`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SessionDetails {
    /// How many events the session has, shown or not.
    pub total_events: usize,
    /// What the session's own model calls used, without its subagents'. Null if none is recorded.
    pub tokens: Option<Tokens>,
    pub files_changed: Vec<String>,
    pub subagents: Vec<Session>,
    /// The session that this one was copied from, and the copies that were made of it.
    pub lineage: Relatives,
    /// Null unless the session was read from a bundle.
    pub bundle: Option<BundleDetails>,
    /// How many distinct secrets were replaced. Null if nothing was being redacted.
    pub secrets_redacted: Option<usize>,
    pub warnings: Vec<String>,
    /// The linked host that answered. Absent for this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<HostOrigin>,
}

enum Events {
    Local(Box<LocalEvents>),
    Remote(Box<RemoteEvents>),
}

struct LocalEvents {
    /// Each with its position and the agent that it was made in.
    entries: Box<dyn Iterator<Item = ((usize, Entry), Rc<str>)>>,
    bodies: Loader,
    redactor: Option<Redactor>,
}

impl ShownSession {
    pub fn next_event(&mut self) -> Result<Option<FullEvent>, AppError> {
        // The words are looked for after redaction, so that a match tells nothing of a secret.
        let is_wanted = |FullEvent { event, .. }: &FullEvent| {
            self.kinds.holds(event.body.kind())
                && self.query.as_ref().is_none_or(|it| it.is_met_by(&event.body))
        };
        loop {
            let next = match &mut self.events {
                Events::Local(events) => events.next_event()?,
                Events::Remote(events) => events.next_event()?,
            };
            if next.as_ref().is_none_or(is_wanted) {
                return Ok(next);
            }
        }
    }

    /// Completes the details, once the events have been read. Returns the warnings that it has added.
    pub fn finish(&mut self) -> Vec<String> {
        let (secrets, gaps) = match &self.events {
            Events::Local(events) => (events.redactor.as_ref().map(Redactor::secrets), Vec::new()),
            Events::Remote(events) => (Some(events.secrets), events.gaps()),
        };
        self.details.secrets_redacted = secrets;
        self.details.warnings.extend_from_slice(&gaps);
        gaps
    }
}

impl App {
    pub fn show(
        &self,
        session: LocatedSession,
        request: &ShowRequest,
        prompter: &dyn Prompter,
    ) -> Result<ShownSession, AppError> {
        match session.0 {
            Location::Remote(remote, session) => remote.show(*session, request),
            Location::Bundle(path) => self.show_here(self.open_bundle(&path, prompter)?, request),
            Location::Local(source) => self.show_here(OpenSession::plain(*source), request),
        }
    }

    pub(super) fn show_here(
        &self,
        opened: OpenSession,
        request: &ShowRequest,
    ) -> Result<ShownSession, AppError> {
        let (mut transcript, mut redactor) = self.read(&opened.source, request.redact)?;
        let mut details = self.details_of(&opened, &transcript);
        let mut overview =
            request.needs_overview.then(|| self.overview_of(&opened, &mut transcript)).transpose()?;
        if let Some(redactor) = &mut redactor {
            redactor.session(&mut transcript.summary.session);
            transcript.summary.session.preview = transcript.redacted_preview(redactor)?;
            overview
                .iter_mut()
                .for_each(|overview| overview.brief.edit_text(&mut |text| redactor.text(text)));
            details.subagents.iter_mut().for_each(|subagent| redactor.session(subagent));
            details.files_changed.iter_mut().for_each(|path| redactor.text(path));
        }
        let Transcript { summary, outline, bodies, .. } = transcript;
        let all = if request.off_branch { outline.detached } else { outline.entries };
        details.total_events = all.len();
        let (wanted, is_for_agent) = (request.events.indices(&all, request.kinds)?, self.is_inside_agent());
        let authors = owned(&Lineage::credit(summary.lineage.as_ref(), &all, &summary.session.agent));
        let entries = (1..).zip(all).zip(authors).take(wanted.end).skip(wanted.start);
        let kinds = request.kinds;
        let entries = entries.filter(move |((_, entry), _)| {
            kinds.holds(entry.kind()) && !(is_for_agent && stays_in_its_session(entry))
        });
        let provenance = opened.bundle.as_ref().and_then(|bundle| bundle.verdict.provenance());
        Ok(ShownSession {
            session: summary.session,
            user: provenance.as_ref().map_or("you", Provenance::sender).to_owned(),
            opened_bundle: opened.bundle,
            overview,
            details,
            events: Events::Local(Box::new(LocalEvents { entries: Box::new(entries), bodies, redactor })),
            kinds,
            query: request.find.as_deref().and_then(Query::words),
        })
    }

    pub(super) fn details_of(&self, opened: &OpenSession, transcript: &Transcript) -> SessionDetails {
        let Transcript { summary, outline, .. } = transcript;
        let mut warnings = summary.warnings.clone();
        warnings.extend(opened.warning().map(|warning| warning.render(self.language())));
        let lineage = Relatives::of(&self.env, &summary.session).unwrap_or_else(|error| {
            warnings.push(error.describe().render(self.language()));
            Relatives::default()
        });
        SessionDetails {
            tokens: baton_history::usage::own_tokens(&self.env, &opened.source, transcript),
            files_changed: outline.files_changed(summary.session.cwd.as_deref()),
            subagents: baton_history::subagents(&self.env, &opened.source, summary),
            lineage,
            bundle: opened.details(),
            warnings,
            ..SessionDetails::default()
        }
    }
}

impl Remote {
    fn show(self: Box<Self>, session: Session, request: &ShowRequest) -> Result<ShownSession, AppError> {
        if request.off_branch {
            return Err(AppError::usage("a linked host does not share off-branch events"));
        }
        if matches!(request.events, EventSelection::Last(_)) && request.kinds != ShownKinds::All {
            return Err(AppError::usage("a linked host counts --last among all events")
                .hint("leave out --last, or give a range with --events"));
        }
        let brief = match request.needs_files_changed || request.needs_overview {
            true => Some(self.connection().brief((&session).into())?.content.1.brief),
            false => None,
        };
        let files_changed = brief.as_ref().map(|brief| brief.files_changed.clone()).unwrap_or_default();
        let user =
            if self.host.grants.mine { "you".to_owned() } else { format!("user of {}", self.host.name) };
        let origin = Some(self.origin());
        let (first, last) = request.events.first_and_last();
        let events = RemoteEvents::new(*self, &session, first, last)?;
        let details =
            SessionDetails { total_events: events.total, files_changed, origin, ..SessionDetails::default() };
        Ok(ShownSession {
            session,
            user,
            opened_bundle: None,
            overview: brief
                .filter(|_| request.needs_overview)
                .map(|brief| SessionOverview { brief, path: Vec::new() }),
            details,
            events: Events::Remote(Box::new(events)),
            kinds: request.kinds,
            query: request.find.as_deref().and_then(Query::words),
        })
    }
}

impl LocalEvents {
    fn next_event(&mut self) -> Result<Option<FullEvent>, AppError> {
        let Some(((position, entry), author)) = self.entries.next() else { return Ok(None) };
        let mut event = self.bodies.load(&entry)?;
        self.redactor.iter_mut().for_each(|redactor| redactor.event(&mut event.body));
        Ok(Some(FullEvent { position, event, agent: Some(author.to_string()), is_clipped: false }))
    }
}

impl ShownKinds {
    fn holds(self, kind: Kind) -> bool {
        match self {
            Self::All => true,
            Self::Prompts => kind == Kind::Prompt,
            Self::AllButTools => kind != Kind::Tool,
        }
    }
}

impl EventSelection {
    fn indices(&self, entries: &[Entry], kinds: ShownKinds) -> Result<Range<usize>, AppError> {
        let total = entries.len();
        match self {
            Self::All => Ok(0..total),
            Self::Last(last) => {
                let shown = (0..total).rev().filter(|index| kinds.holds(entries[*index].kind()));
                Ok(shown.take(*last).last().unwrap_or(total)..total)
            }
            Self::Range(range) if *range.start() > total => Err(AppError::usage(format!(
                "there is no event {}: the session has {}",
                range.start(),
                count(total, "event")
            ))),
            Self::Range(range) => Ok(range.start().saturating_sub(1)..total.min(*range.end())),
        }
    }

    /// As a host takes them: a negative first position counts from the end.
    fn first_and_last(&self) -> (i64, usize) {
        let signed = |number: usize| i64::try_from(number).unwrap_or(i64::MAX);
        match self {
            Self::All => (1, usize::MAX),
            Self::Range(range) => (signed(*range.start()), *range.end()),
            Self::Last(0) => (1, 0),
            Self::Last(last) => (-signed(*last), usize::MAX),
        }
    }
}

/// Allocates once for each run of the same name.
fn owned(names: &[&str]) -> Vec<Rc<str>> {
    names.chunk_by(|a, b| a == b).flat_map(|run| std::iter::repeat_n(run[0].into(), run.len())).collect()
}
