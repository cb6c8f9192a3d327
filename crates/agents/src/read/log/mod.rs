//! Where a fold puts events. It numbers them, pairs results with calls, and keeps the header.

mod summarize;
mod usage;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use baton_session::text::{fingerprint, one_line};
use baton_session::{Action, Body, Change, Event, EventId, Lineage, NoticeKind, Outcome, Span};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::header::Header;
use super::{DecodedItem, ItemValue, ModelCalls, Source};
pub use usage::Quota;

pub(super) const PREVIEW_CHARS: usize = 120;
/// Enough that one is still live after the first turns were rewound.
const PREVIEWS_KEPT: usize = 8;
/// Enough that one is still live after the last turns were rewound.
const WORK_KEPT: usize = 64;
const WARNINGS_KEPT: usize = 10;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct LogState {
    header: Header,
    next_id: EventId,
    /// Calls that may still get a result, and whether they are running in the background.
    open_calls: BTreeMap<u64, (EventId, bool)>,
    /// The events that are off the live branch, and whether each is detached.
    retracted: BTreeMap<EventId, bool>,
    /// As in the [`Summary`](super::Summary).
    opening: Option<u64>,
    /// The first requests.
    previews: Vec<(EventId, String)>,
    /// That of a copy, with its closing note.
    lineage: Option<(EventId, Lineage)>,
    /// The latest requests, replies and calls that were made in this session itself.
    work: VecDeque<(EventId, Option<Timestamp>)>,
    /// When it hit a usage limit, if there has been no work since.
    limited_at: Option<Timestamp>,
    quota: Quota,
    /// Its last act was to start a handoff of itself. What its model says to that is no work.
    is_handing_off: bool,
    has_request_or_call: bool,
    has_reply: bool,
    is_unanswered: bool,
    has_records: bool,
    is_recognised: bool,
    warnings: Vec<String>,
    more_warnings: usize,
}

impl LogState {
    pub fn has_damage(&self) -> bool {
        !self.warnings.is_empty()
    }

    pub fn next_id(&self) -> EventId {
        self.next_id
    }

    fn saw_work(&mut self, id: EventId, at: Option<Timestamp>) {
        if !self.is_handing_off && self.work.back().is_none_or(|(last, _)| *last < id) {
            self.work.drain(..self.work.len().saturating_sub(WORK_KEPT - 1));
            self.work.push_back((id, at));
            (self.limited_at, self.quota.is_stopped) = (None, false);
        }
    }
}

pub(crate) struct Log<'a> {
    pub source: &'a Source,
    /// The record that is being folded.
    pub span: Span,
    /// Those of this reading alone.
    pub(super) calls: ModelCalls,
    state: &'a mut LogState,
    sink: &'a mut dyn FnMut(Change),
    provisional: Vec<String>,
    /// The next event, when records were last skipped.
    skipped_before: Option<EventId>,
    needs_every_record: bool,
}

impl<'a> Log<'a> {
    pub(super) fn new(source: &'a Source, state: &'a mut LogState, sink: &'a mut dyn FnMut(Change)) -> Self {
        let (span, calls, provisional) = (Span::default(), ModelCalls::default(), Vec::new());
        Self {
            source,
            span,
            calls,
            state,
            sink,
            provisional,
            skipped_before: None,
            needs_every_record: false,
        }
    }

    pub fn header(&mut self) -> &mut Header {
        &mut self.state.header
    }

    pub fn next_id(&self) -> EventId {
        self.state.next_id
    }

    /// Notes the directory that the session is in from here on.
    pub fn move_to(&mut self, directory: &str) {
        let LogState { header, next_id, .. } = self.state;
        if directory.is_empty() || header.cwd.as_deref() == Some(directory) {
            return;
        }
        let left = header.cwd.replace(directory.to_owned());
        header.earlier_dirs.extend(left.map(|left| (*next_id, left)));
    }

    /// Adds an event, or gives a result to its call. A result that answers nothing is dropped.
    pub fn add(&mut self, item: DecodedItem) {
        let (ItemValue::Result(result), Some(call)) = (&item.value, item.call) else {
            return self.add_event(item);
        };
        let Some((id, _)) = self.state.open_calls.remove(&call) else { return };
        if result.outcome == Outcome::Running {
            self.state.open_calls.insert(call, (id, true));
        }
        if let ItemValue::Result(result) = item.value {
            (self.sink)(Change::Finish { id, place: item.place, result });
        }
    }

    /// Gives a call a result in the place of the one that it has.
    pub fn replace_result(&mut self, id: EventId, item: DecodedItem) {
        if let ItemValue::Result(result) = item.value {
            (self.sink)(Change::Finish { id, place: item.place, result });
        }
    }

    /// The event of a call that awaits its result.
    pub fn event_of(&self, call: Option<u64>) -> Option<EventId> {
        self.state.open_calls.get(&call?).map(|(id, _)| *id)
    }

    pub fn add_all(&mut self, items: impl IntoIterator<Item = DecodedItem>) {
        items.into_iter().for_each(|item| self.add(item));
    }

    /// Adds the item as an event of its own, whatever it is.
    pub fn add_event(&mut self, item: DecodedItem) {
        let (id, place) = (self.state.next_id, item.place);
        self.state.next_id += 1;
        let event = self.admit(id, item);
        (self.sink)(Change::Add { id, place, event });
    }

    pub fn replace(&mut self, id: EventId, item: DecodedItem) {
        let place = item.place;
        let event = self.admit(id, item);
        (self.sink)(Change::Replace { id, place, event });
    }

    pub fn set_live(&mut self, ids: Range<EventId>, is_live: bool) {
        for id in ids {
            if is_live && self.state.retracted.remove(&id).is_some() {
                (self.sink)(Change::Restore(id));
            } else if !is_live && self.state.retracted.insert(id, false) != Some(false) {
                (self.sink)(Change::Retract(id));
            }
        }
    }

    /// Takes events off the live branch, although nobody is known to have gone back.
    pub fn detach(&mut self, ids: Range<EventId>) {
        for id in ids {
            if self.state.retracted.insert(id, true) != Some(true) {
                (self.sink)(Change::Detach(id));
            }
        }
    }

    pub fn awaits_result(&self, call: Option<u64>) -> bool {
        self.event_of(call).is_some()
    }

    pub fn is_running(&self, call: Option<u64>) -> bool {
        call.and_then(|call| self.state.open_calls.get(&call)).is_some_and(|(_, is_running)| *is_running)
    }

    fn admit(&mut self, id: EventId, item: DecodedItem) -> Event {
        let call = item.call;
        let mut event = item.into_event();
        if self.is_subagent() {
            event.body = as_task(event.body);
        }
        let state = &mut *self.state;
        state.lineage.take_if(|(note, _)| *note == id);
        if !matches!(event.body, Body::Reply { .. } | Body::Reasoning { .. }) {
            let is_aside = matches!(event.body, Body::Notice { notice, .. } if !matches!(notice, NoticeKind::Task | NoticeKind::Quoted));
            state.is_handing_off = starts_handoff(&event.body) || (state.is_handing_off && is_aside);
        }
        state.is_unanswered = match &event.body {
            Body::Prompt(_) | Body::Tool(_) | Body::Reasoning { .. } => true,
            Body::Notice { notice: NoticeKind::Task | NoticeKind::Peer, .. } => true,
            Body::Notice {
                notice: NoticeKind::Interrupted | NoticeKind::Error | NoticeKind::RateLimited,
                ..
            } => false,
            Body::Reply { .. } => false,
            Body::Notice { .. } | Body::Compaction { .. } => state.is_unanswered,
        };
        match &event.body {
            Body::Prompt(content)
            | Body::Notice { notice: NoticeKind::Task | NoticeKind::Quoted, content } => {
                state.has_request_or_call = true;
                state.saw_work(id, event.at);
                state.opening = state.opening.or_else(|| Some(fingerprint(&(event.at?, &content.text))));
                state.previews.retain(|(known, _)| *known != id);
                if state.previews.len() < PREVIEWS_KEPT {
                    state.previews.push((id, one_line(&content.text, PREVIEW_CHARS)));
                    state.previews.sort_by_key(|(id, _)| *id);
                }
            }
            // baton writes one note, so any later one is not its own.
            Body::Notice { notice: NoticeKind::Handoff, content } if state.lineage.is_none() => {
                state.lineage = Lineage::in_note(&content.text).map(|lineage| (id, lineage));
            }
            Body::Notice { notice: NoticeKind::RateLimited, .. } => state.limited_at = event.at,
            Body::Tool(tool) => {
                state.has_request_or_call = true;
                state.saw_work(id, event.at);
                match (call, &tool.result) {
                    (Some(call), None) => state.open_calls.insert(call, (id, false)),
                    (Some(call), Some(result)) if result.outcome == Outcome::Running => {
                        state.open_calls.insert(call, (id, true))
                    }
                    (Some(call), Some(_)) => state.open_calls.remove(&call),
                    (None, _) => None,
                };
            }
            Body::Reply { .. } => {
                state.has_reply = true;
                state.saw_work(id, event.at);
            }
            Body::Reasoning { .. } | Body::Compaction { .. } | Body::Notice { .. } => {}
        }
        event
    }

    fn is_subagent(&self) -> bool {
        let header = &self.state.header;
        self.source.parent.is_some() || header.parent.is_some() || header.is_subagent
    }

    pub(super) fn begin_record(&mut self, span: Span, is_recognised: impl FnOnce() -> bool) {
        self.span = span;
        self.state.has_records = true;
        self.state.is_recognised = self.state.is_recognised || is_recognised();
    }

    pub fn warn(&mut self, message: String, is_provisional: bool) {
        match (is_provisional, self.state.warnings.len()) {
            (true, _) => self.provisional.push(message),
            (false, ..WARNINGS_KEPT) => self.state.warnings.push(message),
            (false, _) => self.state.more_warnings += 1,
        }
    }

    pub(super) fn knows_the_start(&self) -> bool {
        !self.state.previews.is_empty()
    }

    pub(super) fn skipped(&mut self) {
        self.skipped_before = Some(self.state.next_id);
    }

    /// For a fold that cannot describe the session if any record was skipped.
    pub fn need_every_record(&mut self) {
        self.needs_every_record = true;
    }

    /// Whether the records that were skipped may change the summary.
    pub(super) fn has_skipped_too_much(&self) -> bool {
        let last_work = self.state.work.back().map(|(id, _)| *id);
        self.skipped_before.is_some() && (self.needs_every_record || last_work < self.skipped_before)
    }
}

/// Whether it is `baton resume`, run by the user or the model, or baton's tool for the same.
fn starts_handoff(body: &Body) -> bool {
    let resumes = |command: &str| command.trim_start().starts_with("baton resume");
    match body {
        Body::Notice { notice: NoticeKind::Shell, content } => {
            content.text.strip_prefix("$ ").is_some_and(resumes)
        }
        Body::Tool(call) => match &call.action {
            Action::Shell { command, .. } => resumes(command),
            _ => call.name.ends_with("hand_off"),
        },
        _ => false,
    }
}

/// What opens a subagent's turn was written by another model, not typed by a person.
pub(super) fn as_task(body: Body) -> Body {
    match body {
        Body::Prompt(content) => Body::Notice { notice: NoticeKind::Task, content },
        other => other,
    }
}
