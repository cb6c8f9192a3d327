//! What a linked host may see, of sessions and of their events.

use baton_agents::{Loader, Source, Summary, Transcript};
use baton_session::text::fingerprint;
use baton_session::{
    Action, Body, Brief, Change, Content, Entry, EntryKind, Event, EventLoader, NoticeKind, Outline,
    Redactor, Session,
};
use baton_state::hosts::{Grants, Host};
use jiff::Timestamp;

/// One host's grants at one moment. It is made again for each page, so the window moves.
#[derive(Clone, Debug)]
pub struct SharingPolicy {
    pub grants: Grants,
    now: Timestamp,
    /// Ties a cursor to the host, its pairing and its grants.
    pub(super) mark: u64,
}

/// Why an event is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Withheld {
    ByKind,
    OutsideLookback,
    Undated,
}

/// A transcript, with a verdict on each of its entries.
pub(super) struct Screened {
    pub summary: Summary,
    pub outline: Outline,
    pub bodies: Redacted,
    pub times: Vec<Option<Timestamp>>,
    pub withheld: Vec<Option<Withheld>>,
}

/// Loads events without their secrets.
pub(super) struct Redacted {
    pub loader: Loader,
    /// It knows the secrets of the whole session, those in withheld events included.
    pub redactor: Redactor,
}

impl EventLoader for Redacted {
    type Error = baton_agents::Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Self::Error> {
        let mut event = self.loader.load(entry)?;
        self.redactor.event(&mut event.body);
        Ok(event)
    }
}

impl SharingPolicy {
    pub fn of(host: &Host, now: Timestamp) -> Self {
        Self {
            now,
            mark: fingerprint(&(&host.id, &host.pairing, format!("{:?}", host.grants))),
            grants: host.grants.clone(),
        }
    }

    /// What a subagent says is a tool's output in its parent.
    pub(super) fn admits(&self, session: &Session) -> bool {
        self.grants.history.contains(&session.agent)
            && self.grants.covers(session.cwd.as_deref())
            && self.is_in_window(&session.agent, session.updated_at)
            && (self.grants.full_history || !session.is_subagent)
    }

    pub(super) fn shows_title(&self, session: &Session) -> bool {
        self.grants.shows_title(session, self.now)
    }

    pub(super) fn is_in_window(&self, agent: &str, at: Option<Timestamp>) -> bool {
        at >= self.grants.cutoff(agent, self.now)
    }

    /// The earliest time of which any agent's history may be read. `None` if there is no such limit.
    pub(super) fn earliest(&self) -> Option<Timestamp> {
        self.grants.history.iter().map(|agent| self.grants.cutoff(agent, self.now)).min().flatten()
    }

    fn judge(
        &self,
        agent: &str,
        entry: &Entry,
        at: Option<Timestamp>,
        has_hidden_past: bool,
    ) -> Option<Withheld> {
        let retells = matches!(
            entry.detail,
            EntryKind::Compaction | EntryKind::Notice(NoticeKind::Summary | NoticeKind::Handoff)
        );
        let needs_opt_in =
            matches!(entry.detail, EntryKind::Prompt | EntryKind::Compaction | EntryKind::Notice(_));
        if !self.is_in_window(agent, at) {
            Some(if at.is_some() { Withheld::OutsideLookback } else { Withheld::Undated })
        } else if retells && has_hidden_past {
            Some(Withheld::OutsideLookback)
        } else {
            (needs_opt_in && !self.grants.full_history).then_some(Withheld::ByKind)
        }
    }
}

impl Screened {
    /// With no policy, the viewer is a session on this machine.
    pub fn open(
        source: &Source,
        all: &[Source],
        policy: Option<&SharingPolicy>,
    ) -> Result<Self, baton_agents::Error> {
        let (mut redactor, mut recorded) = (Redactor::default(), Vec::new());
        let Transcript { summary, outline, bodies: loader, .. } = source.open_with(&mut |change| {
            if let Change::Add { id, event, .. } | Change::Replace { id, event, .. } = &change {
                recorded.resize(recorded.len().max(*id as usize + 1), None);
                recorded[*id as usize] = event.at;
            }
            redactor.learn_from(change);
        })?;
        source.learn_from_relatives(&summary, all, &mut redactor);
        let time_of = |entry: &Entry| recorded.get(entry.id as usize).copied().flatten();
        let times: Vec<Option<Timestamp>> = outline.entries.iter().map(time_of).collect();
        let mut has_hidden_past = false;
        let verdict = |(entry, at): (&Entry, &Option<Timestamp>)| {
            let by_policy =
                policy.and_then(|policy| policy.judge(&summary.session.agent, entry, *at, has_hidden_past));
            has_hidden_past |= by_policy.is_some_and(Withheld::is_by_time);
            by_policy.or(stays_in_its_session(entry).then_some(Withheld::ByKind))
        };
        let withheld = outline.entries.iter().zip(&times).map(verdict).collect();
        Ok(Self { summary, outline, bodies: Redacted { loader, redactor }, times, withheld })
    }
}

impl Withheld {
    pub fn is_by_time(self) -> bool {
        self != Self::ByKind
    }
}

/// Reasoning never leaves its session, and a message that it received is not passed on.
pub fn stays_in_its_session(entry: &Entry) -> bool {
    matches!(entry.detail, EntryKind::Reasoning | EntryKind::Notice(NoticeKind::Peer))
}

/// Leaves of a call only the tool's name and how it ended.
pub(super) fn strip_call(body: &mut Body) {
    if let Body::Tool(call) = body {
        (call.input, call.action) = (serde_json::Value::Null, Action::Other);
        call.result.iter_mut().for_each(|result| result.content = Content::default());
    }
}

/// What is left of a brief without prompts, arguments and output.
pub(super) fn strip_brief(Brief { last_reply, ended, .. }: Brief) -> Brief {
    Brief {
        last_reply,
        ended,
        objective: None,
        latest_request: None,
        summary: None,
        open_items: Vec::new(),
        more_open_items: 0,
        files_changed: Vec::new(),
        more_files_changed: 0,
        commits: Vec::new(),
        failing_commands: Vec::new(),
        earlier_failing_commands: 0,
        last_check: None,
        error: None,
    }
}
