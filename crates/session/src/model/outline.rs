//! A session reduced to what is needed to choose among its events, at about 100 bytes each.

use std::collections::{BTreeMap, HashSet};
use std::convert::Infallible;

use crate::brief::commits;
use crate::shell::{Command, Purpose};
use crate::text::json_len;
use crate::tokens::Density;
use crate::{
    Action, Body, Change, Event, EventId, EventLocation, Kind, NoticeKind, Outcome, Span, ToolResult, frame,
    path,
};

/// The events of the live branch, in order. Users see an event's index plus one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub entries: Vec<Entry>,
    /// Those that are off that branch for no known reason.
    pub detached: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: EventId,
    pub place: EventLocation,
    /// Set when the result is in another record than the call.
    pub result_place: Option<EventLocation>,
    /// Of the first result, which said that the call was still running.
    pub running_place: Option<EventLocation>,
    pub detail: EntryKind,
    /// Of a call that has a result.
    pub outcome: Option<Outcome>,
    /// Bytes of text, or of a call's arguments.
    pub size: u32,
    pub result_size: u32,
    pub images: u32,
    pub density: Density,
    pub result_density: Density,
    /// Whether the files that it edits were changed.
    has_edited: bool,
    /// Whether git printed that it had made a commit.
    pub(crate) has_committed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Prompt,
    Reply,
    Reasoning,
    Compaction,
    Notice(NoticeKind),
    Shell(Command),
    FileChange { paths: Box<[String]>, steps: u32 },
    Plan,
    OtherTool,
}

/// Fetches in full the events that an [`Outline`] describes. Ascending order is the cheapest.
pub trait EventLoader {
    type Error;

    fn load(&mut self, entry: &Entry) -> Result<Event, Self::Error>;
}

/// Folds a reader's changes into an [`Outline`].
#[derive(Debug, Default)]
pub struct OutlineBuilder {
    entries: Vec<Entry>,
    /// The events that are off the live branch, and whether each is detached.
    retracted: BTreeMap<EventId, bool>,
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
                    let was_running = entry.outcome == Some(Outcome::Running);
                    entry.running_place = entry.running_place.or(entry.result_place.filter(|_| was_running));
                    entry.result_place = Some(*place);
                    let earlier = if was_running { entry.result_size } else { 0 };
                    entry.note_result(result);
                    entry.result_size = entry.result_size.saturating_add(earlier);
                }
            }
            Change::Retract(id) => drop(self.retracted.insert(*id, false)),
            Change::Detach(id) => drop(self.retracted.insert(*id, true)),
            Change::Restore(id) => drop(self.retracted.remove(id)),
            Change::Truncate(id) => {
                self.entries.truncate(*id as usize);
                self.retracted.split_off(id);
            }
        }
    }

    pub fn finish(mut self) -> Outline {
        let off_branch = self.entries.extract_if(.., |entry| self.retracted.contains_key(&entry.id));
        let detached = off_branch.filter(|entry| self.retracted[&entry.id]).collect();
        Outline { entries: self.entries, detached }
    }
}

impl Outline {
    /// The files that edits, writes and patches changed, each once, in the order of their first change.
    pub fn files_changed(&self, cwd: Option<&str>) -> Vec<String> {
        files_changed_by(&self.entries, cwd)
    }
}

/// [`Outline::files_changed`] for some of the entries.
pub fn files_changed_by<'a>(entries: impl IntoIterator<Item = &'a Entry>, cwd: Option<&str>) -> Vec<String> {
    let mut seen = HashSet::new();
    let paths = entries.into_iter().flat_map(Entry::changed_paths).map(|path| path::absolute(cwd, path));
    paths.filter(|path| seen.insert(path.clone())).collect()
}

impl Entry {
    /// Describes it anew, from the whole event.
    pub fn update(&mut self, body: &Body) {
        let Self { id, place, result_place, running_place, .. } = *self;
        *self = Self { result_place, running_place, ..Self::new(id, place, body) };
    }

    fn new(id: EventId, place: EventLocation, body: &Body) -> Self {
        let mut entry = Self {
            id,
            place,
            result_place: None,
            running_place: None,
            detail: EntryKind::of(body),
            outcome: None,
            size: narrow(body.text().len()),
            result_size: 0,
            images: narrow(body.images().len()),
            density: Density::of(body.text()),
            result_density: Density::default(),
            has_edited: false,
            has_committed: false,
        };
        if let Body::Tool(call) = body {
            entry.size = narrow(json_len(&call.input));
            entry.density = Density::of_json(&call.input);
            if let Some(result) = &call.result {
                entry.note_result(result);
            }
        }
        entry
    }

    fn note_result(&mut self, result: &ToolResult) {
        self.outcome = Some(outcome_of(result));
        self.result_size = narrow(result.content.text.len());
        self.result_density = Density::of(&result.content.text);
        self.images = narrow(result.content.images.len());
        self.has_edited |= match &self.detail {
            EntryKind::Shell(command) => !command.patched().is_empty() && result.confirms_edit(true),
            _ => result.confirms_edit(false),
        };
        // A command that only looks may print an old log.
        self.has_committed |= matches!(&self.detail, EntryKind::Shell(it) if it.purpose != Purpose::Look)
            && commits::printed(&result.content.text).next().is_some();
    }

    pub fn kind(&self) -> Kind {
        match self.detail {
            EntryKind::Prompt => Kind::Prompt,
            EntryKind::Reply => Kind::Reply,
            EntryKind::Reasoning => Kind::Reasoning,
            EntryKind::Compaction => Kind::Compaction,
            EntryKind::Notice(_) => Kind::Notice,
            EntryKind::Shell { .. }
            | EntryKind::FileChange { .. }
            | EntryKind::Plan
            | EntryKind::OtherTool => Kind::Tool,
        }
    }

    /// The paths as recorded, if this is a change that succeeded.
    pub fn changed_paths(&self) -> impl Iterator<Item = &str> {
        let paths = match &self.detail {
            EntryKind::FileChange { paths, .. } if self.has_edited => paths,
            EntryKind::Shell(command) if self.has_edited => command.patched(),
            _ => &[],
        };
        paths.iter().map(String::as_str)
    }

    /// The same as absolute paths, with those that a script plainly writes.
    pub fn written_paths(&self, cwd: Option<&str>) -> Vec<String> {
        match &self.detail {
            EntryKind::Shell(command) if command.patched().is_empty() => command.written(cwd, self.outcome),
            _ => self.changed_paths().map(|path| path::absolute(cwd, path)).collect(),
        }
    }

    /// What it changed that no test or build within it has seen, plain shell writes included.
    pub(crate) fn untested(&self, cwd: Option<&str>) -> Vec<String> {
        match &self.detail {
            EntryKind::Shell(command) => command.untested(cwd, self.outcome),
            _ => self.changed_paths().map(|path| path::absolute(cwd, path)).collect(),
        }
    }

    /// Whether it asks the model for something.
    pub fn is_request(&self) -> bool {
        matches!(self.detail, EntryKind::Prompt | EntryKind::Notice(NoticeKind::Task | NoticeKind::Quoted))
    }
}

impl EntryKind {
    fn of(body: &Body) -> Self {
        match body {
            Body::Prompt(_) => Self::Prompt,
            Body::Reply { .. } => Self::Reply,
            Body::Reasoning { .. } => Self::Reasoning,
            Body::Compaction { .. } => Self::Compaction,
            Body::Notice { notice, .. } => Self::Notice(*notice),
            Body::Tool(call) => match &call.action {
                Action::Shell { command, workdir } => Self::Shell(Command::of(command, workdir.as_deref())),
                action @ (Action::Edit { .. } | Action::Write { .. }) => {
                    Self::FileChange { paths: action.edited_files().into(), steps: narrow(action.steps()) }
                }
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
        let place = |id| EventLocation { span: Span { offset: u64::from(id), ..Span::default() }, piece: 0 };
        let entries = (0..).zip(&self.0).map(|(id, event)| Entry::new(id, place(id), &event.body));
        Outline { entries: entries.collect(), detached: Vec::new() }
    }
}

impl EventLoader for InMemory {
    type Error = Infallible;

    fn load(&mut self, entry: &Entry) -> Result<Event, Infallible> {
        Ok(self.0[entry.id as usize].clone())
    }
}
