//! A timeline as a session again, for the brief, the gate and a handoff.

use std::collections::VecDeque;

use baton_os::FileError;
use baton_session::{Body, Brief, Change, Entry, Event, EventLoader, EventLocation, OutlineBuilder};

use super::kept_turn::KeptTurn;
use super::manifest::Details;
use super::turn::Class;

pub(crate) struct Replay<'a> {
    /// The turn that each event starts in.
    pub turns: Vec<&'a KeptTurn>,
    /// For each event, the later turn that has its result.
    answers: Vec<Option<&'a KeptTurn>>,
}

/// Loads an event by its index.
struct Loader<F>(F);

impl<'a> Replay<'a> {
    /// Without the turns that were rewound. A result that has a turn of its own joins its call.
    pub fn of(timeline: &'a [KeptTurn]) -> Self {
        let (mut turns, mut answers) = (Vec::new(), Vec::new());
        let mut unanswered = VecDeque::<usize>::new();
        for turn in timeline.iter().filter(|turn| !turn.rewound) {
            match (turn.class, turn.is_call, turn.result) {
                (Class::Tool, _, None) => unanswered.push_back(turns.len()),
                (Class::Tool, false, Some(_)) => {
                    if let Some(index) = unanswered.pop_front() {
                        answers[index] = Some(turn);
                        continue;
                    }
                }
                (Class::User | Class::Agent, ..) => unanswered.clear(),
                (Class::Tool | Class::Thought | Class::Other, ..) => {}
            }
            turns.push(turn);
            answers.push(None);
        }
        Self { turns, answers }
    }

    pub fn event(&self, index: usize) -> Result<Event, FileError> {
        let turn = self.turns[index].load()?;
        let mut body = turn.body();
        if let (Body::Tool(call), Some(answer)) = (&mut body, self.answers[index]) {
            if turn.call.is_none() {
                call.input = turn.text.into();
            }
            call.result = answer.load()?.tool_call().result;
        }
        Ok(Event { at: self.turns[index].time(), body })
    }

    pub fn events(&self) -> impl Iterator<Item = Result<Event, FileError>> {
        (0..self.turns.len()).map(|index| self.event(index))
    }

    /// The brief of the events as `load` gives them. `see` is shown each once, with its position.
    pub fn brief(
        &self,
        details: &Details,
        load: impl Fn(&Self, usize) -> Result<Event, FileError>,
        mut see: impl FnMut(usize, &Event),
    ) -> Result<Brief, FileError> {
        let mut outline = OutlineBuilder::default();
        for (id, index) in (0..).zip(0..self.turns.len()) {
            let event = load(self, index)?;
            see(index + 1, &event);
            outline.apply(&Change::Add { id, place: EventLocation::default(), event });
        }
        let mut loader = Loader(|index| load(self, index));
        Brief::of(&outline.finish(), details.cwd.as_deref(), &details.subagent_changes, &mut loader)
    }

    /// The `seq` of the event that a brief gives this position.
    pub fn seq(&self, position: usize) -> i64 {
        self.turns.get(position.wrapping_sub(1)).map_or(0, |turn| turn.seq)
    }
}

impl<F: Fn(usize) -> Result<Event, FileError>> EventLoader for Loader<F> {
    type Error = FileError;

    fn load(&mut self, entry: &Entry) -> Result<Event, FileError> {
        self.0(entry.id as usize)
    }
}
