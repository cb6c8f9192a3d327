//! Sessions for a front end that shows them a page at a time, as the web view does.
//!
//! A session is read once, on a thread of its own, and its outline is kept. The first pages of a long one are
//! given while the rest is still being read.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_agents::{Agent, Source};
use baton_history::Catalog;
use baton_history::shared::FullEvent;
use baton_session::text::one_line;
use baton_session::{
    Change, Entry, EventLoader, Lineage, Outline, OutlineBuilder, Session, SessionKey, Tokens,
};
use parking_lot::{Condvar, Mutex};

use super::overview::SessionOverview;
use crate::open::Resolved;
use crate::{App, AppError, ErrorCode, OpenSession};

/// How many sessions' outlines are kept.
const SESSIONS_KEPT: usize = 6;
/// How many events are enough for the first pages, with the results of their calls.
const FIRST_EVENTS: u32 = 200;
/// How long the first pages wait for the whole session, so that a short one comes in one piece.
const GRACE: Duration = Duration::from_millis(40);
/// A larger transcript cannot be read in that time, so its first pages do not wait.
const SHORT_SESSION_BYTES: u64 = 2 << 20;
/// A running session is read again only after so many times as long as its last reading took.
const REST_FACTOR: u32 = 4;
const PROMPT_CHARS: usize = 100;

pub struct Viewer {
    app: App,
    /// The most recently used last.
    kept: Mutex<VecDeque<(SessionKey, Arc<Slot>)>>,
}

/// One state of a session.
pub struct ViewedSession {
    pub session: Session,
    /// Changes when the session does, and when its reading is complete.
    pub version: u64,
    /// `None` while only the start of the session has been read.
    pub whole: Option<WholeSession>,
    source: Source,
    outline: Outline,
    lineage: Option<Lineage>,
}

pub struct WholeSession {
    pub overview: SessionOverview,
    /// The position and the start of each request.
    pub prompts: Vec<(usize, String)>,
    pub subagents: Vec<Session>,
    pub tokens: Option<Tokens>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
struct Slot {
    state: Mutex<SlotState>,
    changed: Condvar,
}

#[derive(Default)]
struct SlotState {
    viewed: Option<Arc<ViewedSession>>,
    failure: Option<(ErrorCode, String)>,
    is_being_read: bool,
    rests_until: Option<Instant>,
}

impl App {
    /// A viewer hides and redacts nothing, so only the user gets one.
    pub fn viewer(&self) -> Result<Viewer, AppError> {
        if self.is_inside_agent() {
            let message = "the web view shows every session with its secrets, so it does not start from an agent's shell";
            return Err(
                AppError::new(ErrorCode::Failed, message).hint("run `baton web` in a terminal of your own")
            );
        }
        Ok(Viewer { app: self.clone(), kept: Mutex::default() })
    }
}

impl Viewer {
    /// The session as it is now. With `start_is_enough`, it may be only its first events.
    pub fn open(&self, key: &SessionKey, start_is_enough: bool) -> Result<Arc<ViewedSession>, AppError> {
        let (source, slot) = (self.find(key)?, self.slot(key));
        let (mut state, is_short) = (slot.state.lock(), source.size <= SHORT_SESSION_BYTES);
        let is_current =
            state.viewed.as_ref().is_some_and(|it| it.whole.is_some() && it.version == source.stamp());
        if !is_current && !state.is_being_read && state.rests_until < Some(Instant::now()) {
            (state.is_being_read, state.failure) = (true, None);
            let (app, slot) = (self.app.clone(), slot.clone());
            std::thread::spawn(move || slot.fill(&app, source));
        }
        slot.changed.wait_while_for(&mut state, |state| state.is_being_read && is_short, GRACE);
        let has_start = |state: &SlotState| state.viewed.as_ref().is_some_and(|it| it.whole.is_none());
        slot.changed
            .wait_while(&mut state, |state| state.is_being_read && !(start_is_enough && has_start(state)));
        match (&state.failure, &state.viewed) {
            (None, Some(viewed)) => Ok(viewed.clone()),
            (failure, _) => {
                let (code, message) =
                    failure.clone().unwrap_or((ErrorCode::Internal, "it cannot be read".into()));
                Err(AppError::new(code, message))
            }
        }
    }

    /// That of the session which the user has named.
    pub fn key_of(&self, reference: &str) -> Result<SessionKey, AppError> {
        match self.app.resolve_any(Some(reference))? {
            Resolved::Session(source) if source.is_in_store() || source.is_archived() => {
                let session = source.read_summary()?.session;
                Ok(SessionKey::new(session.agent, session.id))
            }
            _ => Err(AppError::usage("the web view shows only the sessions in the agents' own folders")
                .hint("`baton show SESSION --html > page.html` makes a page of a bundle or a file")),
        }
    }

    /// By its exact id, and never by a path.
    fn find(&self, key: &SessionKey) -> Result<Source, AppError> {
        let missing =
            || AppError::new(ErrorCode::NotFound, format!("there is no session {}", key.reference()));
        let mut catalog = Catalog::discover(&self.app.env, &[Agent::named(&key.agent).ok_or_else(missing)?]);
        catalog.source_with_id(&key.id).ok_or_else(missing)
    }

    fn slot(&self, key: &SessionKey) -> Arc<Slot> {
        let mut kept = self.kept.lock();
        let known = kept.iter().position(|(each, _)| each == key).and_then(|place| kept.remove(place));
        let (key, slot) = known.unwrap_or_else(|| (key.clone(), Arc::default()));
        kept.push_back((key, slot.clone()));
        if kept.len() > SESSIONS_KEPT {
            kept.pop_front();
        }
        slot
    }
}

impl Slot {
    fn fill(&self, app: &App, source: Source) {
        let began = Instant::now();
        let mut start = self.state.lock().viewed.is_none().then(OutlineBuilder::default);
        let mut observe = |change: Change| {
            start.iter_mut().for_each(|start| start.apply(&change));
            if let Some(start) = start.take_if(|_| matches!(change, Change::Add { id: FIRST_EVENTS.., .. })) {
                self.state.lock().viewed =
                    Some(Arc::new(ViewedSession::start_of(app, &source, start.finish())));
                self.changed.notify_all();
            }
        };
        // Those who wait must not wait for ever.
        let read = std::panic::AssertUnwindSafe(|| ViewedSession::read(app, &source, &mut observe));
        let read = std::panic::catch_unwind(read);
        let mut state = self.state.lock();
        (state.viewed, state.failure) = match read {
            Ok(Ok(viewed)) => (Some(Arc::new(viewed)), None),
            Ok(Err(error)) => (None, Some((error.code, error.to_text(app.language())))),
            Err(_) => (None, None),
        };
        let took = began.elapsed();
        (state.is_being_read, state.rests_until) =
            (false, (took > GRACE).then(|| began + took * REST_FACTOR));
        self.changed.notify_all();
    }
}

impl ViewedSession {
    fn start_of(app: &App, source: &Source, outline: Outline) -> Self {
        let (agent, id) = (source.format_name().to_owned(), source.id.clone().unwrap_or_default());
        let summary = Catalog::known_summary(&app.env, source);
        let (session, lineage) = summary
            .map(|it| (it.session, it.lineage))
            .unwrap_or((Session { agent, id, ..Session::default() }, None));
        Self { session, version: !source.stamp(), whole: None, source: source.clone(), outline, lineage }
    }

    fn read(app: &App, source: &Source, observe: &mut dyn FnMut(Change)) -> Result<Self, AppError> {
        let (opened, mut transcript) = (OpenSession::plain(source.clone()), source.open_with(observe)?);
        baton_history::place_in_task(&app.env, source, &mut transcript.summary);
        let overview = app.overview_of(&opened, &mut transcript)?;
        let details = app.details_of(&opened, &transcript);
        let mut prompts = Vec::new();
        for (position, entry) in
            (1..).zip(&transcript.outline.entries).filter(|(_, entry)| entry.is_request())
        {
            prompts.push((position, one_line(transcript.bodies.load(entry)?.body.text(), PROMPT_CHARS)));
        }
        let (subagents, tokens, warnings) = (details.subagents, details.tokens, details.warnings);
        Ok(Self {
            session: transcript.summary.session,
            version: source.stamp(),
            whole: Some(WholeSession { overview, prompts, subagents, tokens, warnings }),
            source: opened.source,
            outline: transcript.outline,
            lineage: transcript.summary.lineage,
        })
    }

    /// How many events are known: those of the conversation, or those off its branch.
    pub fn count(&self, off_branch: bool) -> usize {
        self.entries(off_branch).len()
    }

    /// Those of `positions` that there are.
    pub fn events(&self, positions: Range<usize>, off_branch: bool) -> Result<Vec<FullEvent>, AppError> {
        let (entries, mut bodies) = (self.entries(off_branch), self.source.loader()?);
        let authors = Lineage::credit(self.lineage.as_ref(), entries, &self.session.agent);
        let wanted =
            positions.filter_map(|position| Some((position, entries.get(position.checked_sub(1)?)?)));
        let load = |(position, entry)| {
            let agent = Some(str::to_owned(authors[position - 1]));
            Ok(FullEvent { position, event: bodies.load(entry)?, agent, is_clipped: false })
        };
        wanted.map(load).collect()
    }

    fn entries(&self, off_branch: bool) -> &[Entry] {
        if off_branch { &self.outline.detached } else { &self.outline.entries }
    }
}
