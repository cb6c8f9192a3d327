//! What one start of an agent is doing: its observer's word, together with the transcripts of its sessions.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use baton_agents::run::{Activity, Observer, SessionState};
use baton_agents::{Agent, Discovery, Source, Summary};
use baton_handoff::whereabouts;
use baton_os::process::Process;
use baton_session::{Body, Change, EventId, Limit, Outcome};
use baton_state::Env;
use jiff::{SignedDuration, Timestamp};

/// An agent names a session at most this long after it has begun to work in it.
const REPORT_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// A command that runs in the background for this long after a limit is taken to be a server, which never ends.
const BACKGROUND_GRACE: Duration = Duration::from_mins(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Something is running, or nothing is known.
    Busy,
    BetweenTurns,
    /// The session has met a limit, and nothing else is running.
    Limited(Limit),
}

pub(super) struct Window<'a> {
    env: &'a Env,
    agent: Agent,
    observer: Box<dyn Observer>,
    started_at: Timestamp,
    looked_at: Timestamp,
    states: Vec<SessionState>,
    sessions: HashMap<String, FollowedSession>,
    found: Discovery,
    limited_since: Option<Instant>,
}

/// A session that the window has had open.
#[derive(Default)]
pub(super) struct FollowedSession {
    /// What is older than this did not happen in this window.
    since: Timestamp,
    pub stored: Option<(Source, Summary)>,
    cursor: Option<Vec<u8>>,
    /// Its model has replied or made a call.
    pub has_worked: bool,
    /// The calls that have no result yet.
    unanswered: BTreeSet<EventId>,
    /// The calls whose result says that they go on in the background.
    in_background: BTreeSet<EventId>,
}

impl<'a> Window<'a> {
    /// It must be made before the agent is started.
    pub fn new(env: &'a Env, agent: Agent, observer: Box<dyn Observer>) -> Self {
        let now = Timestamp::now();
        Self {
            env,
            agent,
            observer,
            started_at: now,
            looked_at: now,
            states: Vec::new(),
            sessions: HashMap::new(),
            found: Discovery::default(),
            limited_since: None,
        }
    }

    /// `processes` is empty once the agent has ended. `started` is the process that baton started.
    pub fn look(&mut self, started: Option<Process>, processes: &[Process]) {
        let earlier = std::mem::replace(&mut self.looked_at, Timestamp::now());
        let since = earlier.checked_sub(REPORT_DELAY).unwrap_or(earlier).max(self.started_at);
        self.states = self.observer.sessions(processes);
        if self.states.is_empty() {
            return;
        }
        self.found = Discovery::new(std::mem::take(&mut self.found.dir_cache));
        self.agent.discover_into(self.env, &mut self.found);
        for SessionState { id, .. } in &self.states {
            let session =
                self.sessions.entry(id.clone()).or_insert(FollowedSession { since, ..Default::default() });
            let was_stored = session.stored.is_some();
            if let Some(source) = self.found.sources.iter().find(|source| source.may_have_id(id)) {
                session.read(source);
            }
            if let Some(process) = started.filter(|_| !was_stored && session.stored.is_some()) {
                whereabouts::record_window(self.env, self.agent, id, process);
            }
        }
    }

    /// The session that the window was last at work in.
    pub fn current(&self) -> Option<(&SessionState, &FollowedSession)> {
        let own =
            self.open().filter(|(_, session)| !session.summary().is_some_and(|it| it.session.is_subagent));
        // Of equals the last is taken, so the observer's order decides wherever it has one.
        own.max_by_key(|(state, session)| {
            (state.activity == Activity::AsRecorded).then(|| session.summary()?.worked_at).flatten()
        })
    }

    /// The limit that the current session's last request met.
    pub fn limit(&self) -> Option<Limit> {
        let (state, session) = self.current()?;
        if let Activity::Limited(limit) = &state.activity {
            return Some(limit.clone());
        }
        let quota = &session.summary()?.quota;
        quota.limit.clone().filter(|limit| quota.is_stopped && limit.seen_at >= session.since)
    }

    pub fn status(&mut self) -> Status {
        let limit = self.limit();
        self.limited_since = limit.as_ref().map(|_| self.limited_since.unwrap_or_else(Instant::now));
        let has_waited = self.limited_since.is_some_and(|since| since.elapsed() >= BACKGROUND_GRACE);
        let is_busy = |(state, session): (&SessionState, &FollowedSession)| match state.activity {
            Activity::Working => true,
            Activity::AsRecorded if session.summary().is_some_and(|summary| summary.is_in_turn) => true,
            _ if has_waited => false,
            Activity::InBackground => true,
            Activity::Idle | Activity::AsRecorded | Activity::Limited(_) => !session.in_background.is_empty(),
        };
        match self.current().is_none() || self.open().any(is_busy) {
            true => Status::Busy,
            false => limit.map_or(Status::BetweenTurns, Status::Limited),
        }
    }

    /// The processes that run its turns, which may outlast the one that baton started.
    pub fn servers(&self) -> Vec<Process> {
        self.states.iter().filter_map(|state| state.process).collect()
    }

    fn open(&self) -> impl Iterator<Item = (&SessionState, &FollowedSession)> {
        self.states.iter().filter_map(|state| Some((state, self.sessions.get(&state.id)?)))
    }
}

impl FollowedSession {
    fn summary(&self) -> Option<&Summary> {
        self.stored.as_ref().map(|(_, summary)| summary)
    }

    /// A read that fails is tried again at the next look.
    fn read(&mut self, source: &Source) {
        let known = self.stored.as_ref().map(|(known, _)| known);
        if known.is_some_and(|known| known.stamp() == source.stamp()) {
            return;
        }
        let is_same_file = known.is_some_and(|known| known.path() == source.path());
        let cursor = self.cursor.take().filter(|_| is_same_file);
        if cursor.is_none() {
            self.apply(Change::Truncate(0));
        }
        if let Ok(reading) = source.read(cursor.as_deref(), &mut |change| self.apply(change)) {
            (self.cursor, self.stored) = (Some(reading.cursor()), Some((source.clone(), reading.summary)));
        }
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::Add { id, event, .. } | Change::Replace { id, event, .. }
                if event.at >= Some(self.since) =>
            {
                self.has_worked |= matches!(event.body, Body::Reply { .. } | Body::Tool(_));
                if let Body::Tool(call) = event.body {
                    self.note_call(id, call.result.map(|result| result.outcome));
                }
            }
            Change::Finish { id, result, .. }
                if self.unanswered.contains(&id) || self.in_background.contains(&id) =>
            {
                self.note_call(id, Some(result.outcome));
            }
            Change::Truncate(first) => {
                self.unanswered.split_off(&first);
                self.in_background.split_off(&first);
            }
            _ => {}
        }
    }

    fn note_call(&mut self, id: EventId, outcome: Option<Outcome>) {
        self.unanswered.remove(&id);
        self.in_background.remove(&id);
        self.unanswered.extend(outcome.is_none().then_some(id));
        self.in_background.extend((outcome == Some(Outcome::Running)).then_some(id));
    }
}
