//! A session reduced to what is needed to choose among its events, at about 100 bytes each.

use std::collections::{BTreeSet, HashSet};
use std::convert::Infallible;

use crate::command::Command;
use crate::text::{self, json_len};
use crate::{
    Action, Body, Change, Event, EventId, Kind, NoticeKind, Outcome, Place, Span, ToolResult, frame,
};

/// The events of the live branch, in order. Users see an event's index plus one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: EventId,
    pub place: Place,
    /// Set when the result is in another record than the call.
    pub result_place: Option<Place>,
    pub gist: Gist,
    /// Of a call that has a result.
    pub outcome: Option<Outcome>,
    /// Bytes of text, or of a call's arguments.
    pub size: u32,
    pub result_size: u32,
    pub images: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gist {
    Prompt,
    Reply,
    Reasoning,
    Compaction,
    Notice(NoticeKind),
    Shell(Command),
    FileChange { paths: Box<[Box<str>]>, steps: u32 },
    Plan,
    OtherTool,
}

/// Fetches in full the events that an [`Outline`] describes. Ascending order is the cheapest.
pub trait Bodies {
    type Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Self::Error>;
}

/// Folds a reader's changes into an [`Outline`].
#[derive(Debug, Default)]
pub struct OutlineBuilder {
    entries: Vec<Entry>,
    retracted: BTreeSet<EventId>,
}

impl OutlineBuilder {
    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Add { id, place, event } => self.entries.push(Entry::new(*id, *place, &event.body)),
            Change::Replace { id, place, event } => {
                if let Some(entry) = self.entries.get_mut(*id as usize) {
                    *entry = Entry::new(*id, *place, &event.body);
                }
            }
            Change::Finish { id, place, result } => {
                if let Some(entry) = self.entries.get_mut(*id as usize) {
                    entry.result_place = Some(*place);
                    entry.note_result(result);
                }
            }
            Change::Retract(id) => drop(self.retracted.insert(*id)),
            Change::Restore(id) => drop(self.retracted.remove(id)),
            Change::Truncate(id) => {
                self.entries.truncate(*id as usize);
                self.retracted.split_off(id);
            }
        }
    }

    pub fn finish(mut self) -> Outline {
        self.entries.retain(|entry| !self.retracted.contains(&entry.id));
        Outline { entries: self.entries }
    }
}

impl Outline {
    /// The files that edits and writes changed, each once, in the order of their first change.
    /// What a shell command does to files is not in a transcript.
    pub fn files_changed(&self, cwd: Option<&str>) -> Vec<String> {
        changed_by(&self.entries, cwd)
    }
}

pub(crate) fn changed_by<'a>(entries: impl IntoIterator<Item = &'a Entry>, cwd: Option<&str>) -> Vec<String> {
    let mut seen = HashSet::new();
    let paths = entries.into_iter().flat_map(Entry::changed_paths).map(|path| text::absolute_path(cwd, path));
    paths.filter(|path| seen.insert(path.clone())).collect()
}

impl Entry {
    fn new(id: EventId, place: Place, body: &Body) -> Self {
        let mut entry = Self {
            id,
            place,
            result_place: None,
            gist: Gist::of(body),
            outcome: None,
            size: narrow(body.text().len()),
            result_size: 0,
            images: narrow(body.images().len()),
        };
        if let Body::Tool(call) = body {
            entry.size = narrow(json_len(&call.input));
            if let Some(result) = &call.result {
                entry.note_result(result);
            }
        }
        entry
    }

    fn note_result(&mut self, result: &ToolResult) {
        self.outcome = Some(outcome_of(result));
        self.result_size = narrow(result.content.text.len());
        self.images = narrow(result.content.images.len());
    }

    pub fn kind(&self) -> Kind {
        match self.gist {
            Gist::Prompt => Kind::Prompt,
            Gist::Reply => Kind::Reply,
            Gist::Reasoning => Kind::Reasoning,
            Gist::Compaction => Kind::Compaction,
            Gist::Notice(_) => Kind::Notice,
            Gist::Shell { .. } | Gist::FileChange { .. } | Gist::Plan | Gist::OtherTool => Kind::Tool,
        }
    }

    /// The paths as recorded, if this is a change that succeeded.
    pub fn changed_paths(&self) -> impl Iterator<Item = &str> {
        let paths = match &self.gist {
            Gist::FileChange { paths, .. } if self.outcome == Some(Outcome::Ok) => &paths[..],
            _ => &[],
        };
        paths.iter().map(AsRef::as_ref)
    }
}

impl Gist {
    fn of(body: &Body) -> Self {
        match body {
            Body::Prompt(_) => Self::Prompt,
            Body::Reply { .. } => Self::Reply,
            Body::Reasoning { .. } => Self::Reasoning,
            Body::Compaction { .. } => Self::Compaction,
            Body::Notice { notice, .. } => Self::Notice(*notice),
            Body::Tool(call) => match &call.action {
                Action::Shell { command, workdir } => Self::Shell(Command::of(command, workdir.as_deref())),
                action @ (Action::Edit { .. } | Action::Write { .. }) => Self::FileChange {
                    paths: action.changed_paths().into_iter().map(Box::from).collect(),
                    steps: narrow(action.steps()),
                },
                Action::Plan { .. } => Self::Plan,
                Action::Read { .. } | Action::Search { .. } | Action::Subagent { .. } | Action::Other => {
                    Self::OtherTool
                }
            },
        }
    }
}

pub(crate) fn outcome_of(result: &ToolResult) -> Outcome {
    // A copy has no other way to say that a call never ended.
    let is_running = result.outcome == Outcome::Ok && result.content.text.starts_with(frame::STILL_RUNNING);
    if is_running { Outcome::Running } else { result.outcome }
}

fn narrow(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

/// A session that is small enough to hold whole.
#[derive(Clone, Debug, Default)]
pub struct InMemory(pub Vec<Event>);

impl InMemory {
    pub fn outline(&self) -> Outline {
        let place = |id| Place { span: Span { offset: u64::from(id), ..Span::default() }, piece: 0 };
        Outline {
            entries: (0..).zip(&self.0).map(|(id, event)| Entry::new(id, place(id), &event.body)).collect(),
        }
    }
}

impl Bodies for InMemory {
    type Error = Infallible;

    fn load(&mut self, entry: &Entry) -> Result<Event, Infallible> {
        Ok(self.0[entry.id as usize].clone())
    }
}
