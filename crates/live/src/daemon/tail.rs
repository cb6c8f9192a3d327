//! What one transcript's changes mean: events for its feed, and messages that it has seen.

use std::collections::{HashMap, VecDeque};

use baton_session::text::{hash, one_line, printable};
use baton_session::{Body, Change, EventId, Outcome, Redactor, frame};
use jiff::Timestamp;

use super::text::clean_text;
use crate::mailbox::{FeedEvent, MAX_WAITING, Position};
use crate::protocol::MessageKind;

/// How many shared events are remembered, to know one when a store rewrites it in place.
const REMEMBERED: usize = 512;
const MAX_OPEN_CALLS: usize = 1_024;
/// Far more is kept than is shown, so that a secret at the cut is still whole when it is redacted.
const SUBJECT_KEPT: usize = 4 << 10;
const SUBJECT_SHOWN: usize = 200;

#[derive(Default)]
pub(super) struct Tail {
    /// The first event that has not been read.
    next: EventId,
    /// Tool results since the last event, and how many of those before `share_from` are history.
    results: u32,
    old_results: u32,
    /// Earlier events are history, and are not shared.
    share_from: EventId,
    pub prompted_at: Option<Timestamp>,
    calls: HashMap<EventId, OpenCall>,
    shared: VecDeque<u64>,
    /// It knows the secrets that the transcript has shown. A reply or a message may repeat one bare.
    pub redactor: Redactor,
    new_events: NewEvents,
}

#[derive(Clone)]
struct OpenCall {
    name: String,
    neutral_name: &'static str,
    /// Not yet redacted.
    subject: String,
}

#[derive(Default)]
pub(super) struct NewEvents {
    /// The latest, if there were too many.
    pub events: VecDeque<FeedEvent>,
    pub gap: Option<&'static str>,
    pub seen: Vec<String>,
}

impl Tail {
    /// It shares what comes after this position.
    pub fn after(Position { event, results }: Position) -> Self {
        Self { share_from: event, old_results: results, ..Self::default() }
    }

    pub fn position(&self) -> Position {
        Position { event: self.next, results: self.results }
    }

    pub fn apply(&mut self, change: Change) {
        self.redactor.learn_from(change.clone());
        match change {
            Change::Add { id, event, .. } => {
                (self.next, self.results) = (id + 1, 0);
                if matches!(&event.body, Body::Prompt(content) if frame::message_ids(&content.text).next().is_none())
                {
                    self.prompted_at = self.prompted_at.max(event.at);
                }
                self.note(id, &event.body, false);
            }
            Change::Replace { id, event, .. } => self.note(id, &event.body, true),
            Change::Finish { id, result, .. } => self.finish(id, result.outcome),
            Change::Retract(id) | Change::Detach(id) | Change::Restore(id)
                if id < self.next && self.share_from <= self.next =>
            {
                self.new_events.gap =
                    Some("The session was rewound, so some earlier events no longer stand.");
            }
            Change::Retract(_) | Change::Detach(_) | Change::Restore(_) => {}
            Change::Truncate(id) => {
                // It is read again from there, and what was read before is not shared again.
                if self.next >= self.share_from {
                    (self.share_from, self.old_results) = (self.next, self.results);
                }
                (self.next, self.results) = (id, 0);
                self.calls.retain(|call, _| *call < id);
            }
        }
    }

    /// Ends a reading.
    pub fn take_new_events(&mut self) -> NewEvents {
        if self.share_from > self.next && self.share_from != Position::END.event {
            self.new_events.gap = Some("The session's record was rewritten, so events may be missing.");
        }
        if self.share_from >= self.next {
            (self.share_from, self.old_results) = (self.next, self.results);
        }
        // One reading may have a reply before the event that gives its secret away.
        for FeedEvent { text, subject, .. } in &mut self.new_events.events {
            self.redactor.repeats(text);
            if let Some(subject) = subject {
                self.redactor.repeats(subject);
                *subject = one_line(&printable(subject), SUBJECT_SHOWN);
            }
        }
        std::mem::take(&mut self.new_events)
    }

    fn note(&mut self, id: EventId, body: &Body, is_rewrite: bool) {
        match body {
            Body::Prompt(content) | Body::Notice { content, .. } => {
                self.new_events.seen.extend(frame::message_ids(&content.text).map(str::to_owned));
            }
            Body::Reply { text } if id >= self.share_from => {
                let (shown, _) = clean_text(text.clone(), &mut self.redactor);
                self.share(FeedEvent::new(MessageKind::Activity, shown), hash(text), is_rewrite);
            }
            // baton's own tool calls are not shared, because sharing them would cause more of them.
            Body::Tool(call) if !call.is_batons_own() => {
                let mut subject = call.subject();
                subject.truncate(subject.floor_char_boundary(SUBJECT_KEPT));
                let tool = OpenCall {
                    name: one_line(&printable(&call.name), 64),
                    neutral_name: call.action.name(),
                    subject,
                };
                let outcome = call.result.as_ref().map(|result| result.outcome);
                if outcome.is_none_or(|outcome| outcome == Outcome::Running)
                    && self.calls.len() < MAX_OPEN_CALLS
                {
                    self.calls.insert(id, tool.clone());
                } else if self.calls.remove(&id).is_some() && self.share_from <= self.next {
                    return self.tool(id, tool, outcome, is_rewrite);
                }
                if id >= self.share_from {
                    self.tool(id, tool, outcome, is_rewrite);
                }
            }
            Body::Reply { .. } | Body::Tool(_) | Body::Reasoning { .. } | Body::Compaction { .. } => {}
        }
    }

    fn finish(&mut self, id: EventId, outcome: Outcome) {
        let tool = if outcome == Outcome::Running { None } else { self.calls.remove(&id) };
        self.results += 1;
        let is_new = self.position() > Position { event: self.share_from, results: self.old_results };
        if let Some(tool) = tool.filter(|_| is_new) {
            self.tool(id, tool, Some(outcome), false);
        }
    }

    fn tool(
        &mut self,
        id: EventId,
        OpenCall { name, neutral_name, mut subject }: OpenCall,
        outcome: Option<Outcome>,
        is_rewrite: bool,
    ) {
        let state = match outcome {
            None | Some(Outcome::Running) => "started",
            Some(Outcome::Ok | Outcome::Unrecorded) => "completed",
            Some(Outcome::Failed | Outcome::Interrupted) => "failed",
        };
        let text = format!("Tool {state}: {name}");
        self.redactor.text(&mut subject);
        let subject = Some(subject).filter(|it| !it.is_empty());
        let fingerprint = hash(&text) ^ u64::from(id);
        self.share(
            FeedEvent { kind: MessageKind::Tool, text, tool: Some((name, neutral_name.to_owned())), subject },
            fingerprint,
            is_rewrite,
        );
    }

    fn share(&mut self, event: FeedEvent, fingerprint: u64, is_rewrite: bool) {
        if is_rewrite && self.shared.contains(&fingerprint) {
            return;
        }
        self.shared.truncate(REMEMBERED - 1);
        self.shared.push_front(fingerprint);
        self.new_events.events.push_back(event);
        if self.new_events.events.len() > MAX_WAITING {
            self.new_events.events.pop_front();
            self.new_events.gap = Some("Too many events came at once, so the earlier ones were dropped.");
        }
    }
}
