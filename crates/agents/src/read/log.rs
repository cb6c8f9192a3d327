//! Where a fold puts events. It numbers them, pairs results with calls, and keeps the header.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use baton_session::text::{count, one_line};
use baton_session::{Body, Change, Event, EventId, NoticeKind, Outcome, Session, Span};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Item, Piece, Summary};
use crate::Source;

const PREVIEW_CHARS: usize = 120;
/// Enough that one is still live after the first turns were rewound.
const PREVIEWS_KEPT: usize = 8;
const WARNINGS_KEPT: usize = 10;

/// What the records say of the session as a whole.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    pub id: Option<String>,
    /// Set where these are not those of the source itself.
    pub agent: Option<String>,
    pub path: Option<String>,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub branch: Option<String>,
    pub parent: Option<String>,
    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub subagents: BTreeSet<String>,
    /// Today's agent no longer opens this layout.
    pub is_obsolete: bool,
}

impl Header {
    pub fn saw_time(&mut self, time: Option<Timestamp>) {
        self.started_at = self.started_at.or(time);
        self.updated_at = self.updated_at.max(time);
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct LogState {
    header: Header,
    next_id: EventId,
    /// Calls that may still get a result, and whether they are running in the background.
    open_calls: BTreeMap<u64, (EventId, bool)>,
    retracted: BTreeSet<EventId>,
    /// The first requests, and whether each is a typed prompt.
    previews: Vec<(EventId, bool, String)>,
    has_request_or_call: bool,
    has_reply: bool,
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
}

pub(crate) struct Log<'a> {
    pub source: &'a Source,
    /// The record that is being folded.
    pub span: Span,
    state: &'a mut LogState,
    sink: &'a mut dyn FnMut(Change),
    provisional: Vec<String>,
    /// The latest time before records were skipped.
    skipped_after: Option<Option<Timestamp>>,
}

impl<'a> Log<'a> {
    pub(super) fn new(source: &'a Source, state: &'a mut LogState, sink: &'a mut dyn FnMut(Change)) -> Self {
        Self { source, span: Span::default(), state, sink, provisional: Vec::new(), skipped_after: None }
    }

    pub fn header(&mut self) -> &mut Header {
        &mut self.state.header
    }

    pub fn next_id(&self) -> EventId {
        self.state.next_id
    }

    /// Adds an event, or gives a result to its call. A result that answers nothing is dropped.
    pub fn add(&mut self, piece: Piece) {
        let (Item::Result(result), Some(call)) = (&piece.item, piece.call) else {
            return self.add_event(piece);
        };
        let Some((id, _)) = self.state.open_calls.remove(&call) else { return };
        if result.outcome == Outcome::Running {
            self.state.open_calls.insert(call, (id, true));
        }
        if let Item::Result(result) = piece.item {
            (self.sink)(Change::Finish { id, place: piece.place, result });
        }
    }

    pub fn add_all(&mut self, pieces: impl IntoIterator<Item = Piece>) {
        pieces.into_iter().for_each(|piece| self.add(piece));
    }

    /// Adds the piece as an event of its own, whatever it is.
    pub fn add_event(&mut self, piece: Piece) {
        let (id, place) = (self.state.next_id, piece.place);
        self.state.next_id += 1;
        let event = self.admit(id, piece);
        (self.sink)(Change::Add { id, place, event });
    }

    pub fn replace(&mut self, id: EventId, piece: Piece) {
        let place = piece.place;
        let event = self.admit(id, piece);
        (self.sink)(Change::Replace { id, place, event });
    }

    pub fn set_live(&mut self, ids: Range<EventId>, is_live: bool) {
        for id in ids {
            if is_live && self.state.retracted.remove(&id) {
                (self.sink)(Change::Restore(id));
            } else if !is_live && self.state.retracted.insert(id) {
                (self.sink)(Change::Retract(id));
            }
        }
    }

    pub fn awaits_result(&self, call: Option<u64>) -> bool {
        call.is_some_and(|call| self.state.open_calls.contains_key(&call))
    }

    pub fn is_running(&self, call: Option<u64>) -> bool {
        call.and_then(|call| self.state.open_calls.get(&call)).is_some_and(|(_, is_running)| *is_running)
    }

    fn admit(&mut self, id: EventId, piece: Piece) -> Event {
        let call = piece.call;
        let mut event = piece.into_event();
        let is_subagent = self.is_subagent();
        if is_subagent {
            event.body = as_task(event.body);
        }
        let state = &mut *self.state;
        match &event.body {
            Body::Prompt(content)
            | Body::Notice { notice: NoticeKind::Task | NoticeKind::Quoted, content } => {
                state.has_request_or_call = true;
                state.previews.retain(|(known, ..)| *known != id);
                if state.previews.len() < PREVIEWS_KEPT {
                    let is_typed = is_subagent || matches!(event.body, Body::Prompt(_));
                    state.previews.push((id, is_typed, one_line(&content.text, PREVIEW_CHARS)));
                    state.previews.sort_by_key(|(id, ..)| *id);
                }
            }
            Body::Tool(tool) => {
                state.has_request_or_call = true;
                match (call, &tool.result) {
                    (Some(call), None) => state.open_calls.insert(call, (id, false)),
                    (Some(call), Some(_)) => state.open_calls.remove(&call),
                    (None, _) => None,
                };
            }
            Body::Reply { .. } => state.has_reply = true,
            Body::Reasoning { .. } | Body::Compaction { .. } | Body::Notice { .. } => {}
        }
        event
    }

    fn is_subagent(&self) -> bool {
        self.source.parent.is_some() || self.state.header.parent.is_some()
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
        self.state.previews.iter().any(|(_, is_typed, _)| *is_typed)
    }

    pub(super) fn skipped(&mut self) {
        self.skipped_after = Some(self.state.header.updated_at);
    }

    /// `None` if there was something to read and none of it is in this format.
    pub(super) fn summary(&self) -> Option<Summary> {
        let (state, header, source) = (&*self.state, &self.state.header, self.source);
        if !state.is_recognised && (state.has_records || !state.warnings.is_empty()) {
            return None;
        }
        let live = || state.previews.iter().filter(|(id, ..)| !state.retracted.contains(id));
        let preview = live().find(|(_, is_typed, _)| *is_typed).or(live().next());
        let end_is_known = self.skipped_after != Some(header.updated_at);
        let updated_at = header.updated_at.filter(|_| end_is_known).unwrap_or(source.modified);
        let session = Session {
            id: source.id.clone().or(header.id.clone()).unwrap_or_else(|| source.key.clone()),
            agent: header.agent.clone().unwrap_or_else(|| source.format.name().to_owned()),
            cwd: source.cwd.clone().or(header.cwd.clone()),
            title: source.title.clone().or(header.title.clone()),
            preview: preview.map(|(.., text)| text.clone()).filter(|text| !text.is_empty()),
            started_at: Some(header.started_at.unwrap_or(updated_at)),
            updated_at: Some(updated_at),
            branch: header.branch.clone(),
            parent: source.parent.clone().or(header.parent.clone()),
            path: header.path.clone().unwrap_or_else(|| source.path().to_string_lossy().into_owned()),
            archived: source.is_archived(),
        };
        let more = (state.more_warnings > 0)
            .then(|| format!("{} skipped", count(state.more_warnings, "more damaged record")));
        // An id goes on the agent's command line, where it must not be taken for a flag.
        let is_plain_id = session.id.starts_with(|c: char| c.is_ascii_alphanumeric());
        Some(Summary {
            // A subagent that was only warmed up has a greeting and nothing else.
            has_conversation: state.has_request_or_call || (state.has_reply && !self.is_subagent()),
            is_resumable: source.is_resumable && is_plain_id && !header.is_obsolete && !self.is_subagent(),
            subagents: header.subagents.iter().cloned().collect(),
            warnings: state
                .warnings
                .iter()
                .cloned()
                .chain(more)
                .chain(self.provisional.iter().cloned())
                .collect(),
            session,
        })
    }
}

/// What opens a subagent's turn was written by another model, not typed by a person.
pub(super) fn as_task(body: Body) -> Body {
    match body {
        Body::Prompt(content) => Body::Notice { notice: NoticeKind::Task, content },
        other => other,
    }
}
