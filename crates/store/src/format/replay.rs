//! A timeline as a session again, for the brief, the gate and a handoff.

use std::collections::VecDeque;

use baton_session::{Body, Brief, Event, InMemory, SubagentChange};

use super::turn::{Class, Turn};

pub(crate) struct Replay<'a> {
    pub events: InMemory,
    /// The turn that each event starts in.
    pub turns: Vec<&'a Turn>,
}

impl<'a> Replay<'a> {
    /// Without the turns that were rewound. A result that has a turn of its own joins its call.
    pub fn of(timeline: &'a [Turn]) -> Self {
        let (mut events, mut turns) = (Vec::<Event>::new(), Vec::<&Turn>::new());
        let mut unanswered = VecDeque::<usize>::new();
        for turn in timeline.iter().filter(|turn| !turn.rewound) {
            match (turn.class, &turn.call, turn.result) {
                (Class::Tool, _, None) => unanswered.push_back(events.len()),
                (Class::Tool, None, Some(_)) => {
                    if let Some(index) = unanswered.pop_front()
                        && let Body::Tool(call) = &mut events[index].body
                    {
                        if turns[index].call.is_none() {
                            call.input = turns[index].text.clone().into();
                        }
                        call.result = turn.tool_call().result;
                        continue;
                    }
                }
                (Class::User | Class::Agent, ..) => unanswered.clear(),
                (Class::Tool | Class::Thought | Class::Other, ..) => {}
            }
            events.push(Event { at: turn.time(), body: turn.body() });
            turns.push(turn);
        }
        Self { events: InMemory(events), turns }
    }

    pub fn brief(&mut self, cwd: Option<&str>, subagents: &[SubagentChange]) -> Brief {
        let Ok(brief) = Brief::of(&self.events.outline(), cwd, subagents, &mut self.events);
        brief
    }

    /// The `seq` of the event that a brief gives this position.
    pub fn seq(&self, position: usize) -> i64 {
        self.turns.get(position.wrapping_sub(1)).map_or(0, |turn| turn.seq)
    }
}
