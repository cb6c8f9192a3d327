//! Turns a reader's changes into documents, and remembers which of them still count.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use baton_session::{Action, Body, Change, EventId, EventLocation, Outcome, ToolCall, ToolResult};
use serde::{Deserialize, Serialize};

use super::document::{self, Document, Field, Location};
use super::{Match, Snippet};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct DocumentTracker {
    /// The numbers given out since the source was last read from its start.
    documents: Range<u32>,
    /// By event: the documents of its own text, of its output, and of its output while it was running.
    events: Vec<[Option<u32>; 3]>,
    title: String,
    /// The events that are off the live branch, and whether each is detached and so still searched.
    retracted: BTreeMap<EventId, bool>,
    edits: BTreeMap<EventId, Edit>,
    /// Calls whose output repeats other sessions, and would make this one match whatever those do.
    echoes: BTreeSet<EventId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Edit {
    /// As recorded.
    pub paths: Vec<String>,
    pub digest: u32,
    is_script: bool,
    has_succeeded: bool,
}

/// The part of a tracker that every search needs. It is a few bytes for most sessions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Liveness {
    pub documents: Range<u32>,
    /// All three ascend.
    dead: Vec<u32>,
    retracted: Vec<EventId>,
    detached: Vec<EventId>,
}

type Sink<'a> = &'a mut dyn FnMut(Document<'_>);

impl DocumentTracker {
    /// An empty tracker that does not use the numbers before `first` again.
    pub fn starting_at(first: u32) -> Self {
        Self { documents: first..first, ..Self::default() }
    }

    pub fn next_document(&self) -> u32 {
        self.documents.end
    }

    pub fn apply(&mut self, change: Change, sink: Sink<'_>) {
        match change {
            Change::Add { id, place, event } | Change::Replace { id, place, event } => {
                self.event(id, place, &event.body, sink);
            }
            Change::Finish { id, place, result } => self.result(id, place, &result, sink),
            Change::Retract(id) => drop(self.retracted.insert(id, false)),
            Change::Detach(id) => drop(self.retracted.insert(id, true)),
            Change::Restore(id) => drop(self.retracted.remove(&id)),
            Change::Truncate(0) => *self = Self::starting_at(self.documents.end),
            Change::Truncate(id) => {
                self.events.truncate(id as usize);
                self.retracted.split_off(&id);
                self.edits.split_off(&id);
                self.echoes.split_off(&id);
            }
        }
    }

    /// Gives a new title a document. That never counts: it only leads a search to the session, whose
    /// present title is then matched.
    pub fn title(&mut self, title: &str, sink: Sink<'_>) {
        if title != self.title {
            title.clone_into(&mut self.title);
            self.add(0, EventLocation::default(), Field::Title, title.into(), None, sink);
        }
    }

    fn event(&mut self, id: EventId, place: EventLocation, body: &Body, sink: Sink<'_>) {
        let call: Option<&ToolCall> = if let Body::Tool(call) = body { Some(call) } else { None };
        let own = Field::of(body).and_then(|field| self.add(id, place, field, field.text(body), call, sink));
        self.events.resize(self.events.len().max(id as usize + 1), [None; 3]);
        self.events[id as usize] = [own, None, None];
        self.edits.remove(&id);
        self.echoes.remove(&id);
        let Some(call) = call else { return };
        if call.is_batons_own() && !call.name.ends_with("read_messages") {
            self.echoes.insert(id);
        }
        let paths = call.action.edited_files();
        if !paths.is_empty() {
            let (digest, is_script) =
                (document::digest(Some(call), ""), matches!(call.action, Action::Shell { .. }));
            self.edits.insert(id, Edit { paths, digest, is_script, has_succeeded: false });
        }
        if let Some(result) = &call.result {
            self.result(id, place, result, sink);
        }
    }

    fn result(&mut self, id: EventId, place: EventLocation, result: &ToolResult, sink: Sink<'_>) {
        if self.echoes.contains(&id) {
            return;
        }
        let text = document::without_escapes(&result.content.text);
        let number = self.add(id, place, Field::Output, text, None, sink);
        if let Some([_, output, running]) = self.events.get_mut(id as usize) {
            *if result.outcome == Outcome::Running { running } else { output } = number;
        }
        if let Some(edit) = self.edits.get_mut(&id) {
            edit.has_succeeded |= result.confirms_edit(edit.is_script);
        }
    }

    fn add(
        &mut self,
        event: EventId,
        place: EventLocation,
        field: Field,
        text: Cow<'_, str>,
        call: Option<&ToolCall>,
        sink: Sink<'_>,
    ) -> Option<u32> {
        let number = (!text.is_empty()).then_some(self.documents.end)?;
        self.documents.end += 1;
        let location = Location { event, place, digest: document::digest(call, &text) };
        sink(Document { number, field, text, location });
        Some(number)
    }

    pub fn liveness(&self) -> Liveness {
        let mut is_live = vec![false; self.documents.len()];
        let events = (0..).zip(&self.events).filter(|(id, _)| self.retracted.get(id) != Some(&false));
        for number in events.flat_map(|(_, numbers)| numbers).flatten() {
            is_live[(number - self.documents.start) as usize] = true;
        }
        let dead = self.documents.clone().zip(is_live).filter(|(_, is_live)| !is_live);
        Liveness {
            documents: self.documents.clone(),
            dead: dead.map(|(number, _)| number).collect(),
            retracted: self.retracted.keys().copied().collect(),
            detached: self
                .retracted
                .iter()
                .filter(|(_, is_detached)| **is_detached)
                .map(|(id, _)| *id)
                .collect(),
        }
    }

    /// Those on the live branch that succeeded.
    pub fn edits(&self) -> impl Iterator<Item = (&EventId, &Edit)> {
        self.edits.iter().filter(|(id, edit)| edit.has_succeeded && !self.retracted.contains_key(id))
    }
}

impl Liveness {
    pub fn holds(&self, document: u32) -> bool {
        self.documents.contains(&document) && self.dead.binary_search(&document).is_err()
    }

    /// A match in an event, with the number by which `baton show` knows that event.
    pub fn place(&self, event: EventId, field: Field, snippet: Snippet) -> Match {
        let detached = self.detached.binary_search(&event).ok();
        let index =
            detached.unwrap_or_else(|| event as usize - self.retracted.partition_point(|id| *id < event));
        Match { position: index + 1, field, snippet, off_branch: detached.is_some() }
    }
}
