//! The live branch of a log whose records name their parents.
//!
//! To go back is to type a second turn in the place of an earlier one. So only turns that follow the same
//! record compete, and the branch that was written to last wins. Any other fork is an accident of how the
//! agent writes, and takes nothing away.

use foldhash::{HashMap, HashSet};
use std::ops::Range;

use baton_session::EventId;
use baton_session::text::hash;
use serde::{Deserialize, Serialize};

use super::Log;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parent {
    None,
    /// Whichever record came before.
    Previous,
    /// A parent that has not been written counts as [`Parent::Previous`], so a lost line cuts nothing off.
    Named(u64),
}

impl Parent {
    pub fn named(id: &str) -> Self {
        Self::Named(hash(id))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// It competes with the other turns that follow the same record.
    Turn,
    /// It carries its branch on.
    Reply,
    /// It may arrive late, so it says nothing about which branch is live.
    Aside,
}

/// Why a turn would stand beside an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Fork {
    /// The agent has recorded that the user went back.
    Deliberate,
    /// The agent would not have recorded that.
    Unrecorded,
    /// The agent would have, and has not.
    Unexplained,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    by_id: HashMap<u64, u32>,
    /// Records that were named as parents before they were written.
    awaited: HashSet<u64>,
    /// Events that are gone for as long as the record that removed them is live.
    removed: HashMap<EventId, u32>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    /// The nearest of its ancestors that is not an aside. It always comes earlier.
    follows: Option<u32>,
    role: Role,
    fork: Fork,
    events: Range<EventId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Live,
    TakenBack,
    Detached,
}

impl Tree {
    pub fn contains(&self, id: &str) -> bool {
        self.by_id.contains_key(&hash(id))
    }

    /// Whether a record with this parent would come after the record `id`, or hang on something older.
    pub fn leads_past(&self, parent: Parent, id: u64) -> bool {
        self.follows(parent) >= self.by_id.get(&id).copied()
    }

    pub fn push(&mut self, id: Option<&str>, parent: Parent, role: Role, fork: Fork, events: Range<EventId>) {
        let follows = self.follows(parent);
        if let Parent::Named(parent) = parent
            && !self.by_id.contains_key(&parent)
        {
            self.awaited.insert(parent);
        }
        // Its child has taken its place in the chain.
        let is_late = id.is_some_and(|id| self.awaited.remove(&hash(id)));
        self.by_id.extend(id.map(|id| (hash(id), self.nodes.len() as u32)));
        self.nodes.push(Node { follows, role: if is_late { Role::Aside } else { role }, fork, events });
    }

    /// The record that is pushed next removes these events.
    pub fn remove(&mut self, events: Range<EventId>) {
        self.removed.extend(events.map(|event| (event, self.nodes.len() as u32)));
    }

    pub fn events_of(&self, id: u64) -> Range<EventId> {
        self.by_id.get(&id).map(|index| self.nodes[*index as usize].events.clone()).unwrap_or_default()
    }

    /// The user went back to type the last turn, if nothing has answered that yet.
    pub fn explain_last_turn(&mut self) {
        if let Some(node) = self.nodes.iter_mut().rfind(|node| node.role != Role::Aside) {
            node.fork = Fork::Deliberate;
        }
    }

    /// Takes the events of abandoned branches away, and restores those of a branch that was taken up again.
    pub fn settle(&self, log: &mut Log<'_>) {
        // The last record that carries on from each.
        let mut ends: Vec<usize> = (0..self.nodes.len()).collect();
        let mut winners: HashMap<Option<u32>, usize> = HashMap::default();
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|(_, node)| node.role != Role::Aside)
        {
            if let Some(earlier) = node.follows {
                ends[earlier as usize] = ends[earlier as usize].max(ends[index]);
            }
            if node.role == Role::Turn {
                let winner = winners.entry(node.follows).or_insert(index);
                *winner = if ends[index] > ends[*winner] { index } else { *winner };
            }
        }
        let mut fates = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let inherited = node.follows.map_or(Fate::Live, |earlier| fates[earlier as usize]);
            let winner =
                winners.get(&node.follows).filter(|winner| node.role == Role::Turn && **winner != index);
            let fate = match winner {
                Some(&winner) if inherited != Fate::TakenBack => match self.nodes[winner.max(index)].fork {
                    Fork::Deliberate => Fate::TakenBack,
                    // Nobody writes to a branch after going back from it.
                    Fork::Unrecorded if ends[index] < winner => Fate::TakenBack,
                    Fork::Unrecorded | Fork::Unexplained => Fate::Detached,
                },
                _ => inherited,
            };
            fates.push(fate);
        }
        for (node, fate) in self.nodes.iter().zip(&fates) {
            for event in node.events.clone() {
                let is_removed =
                    self.removed.get(&event).is_some_and(|by| fates[*by as usize] != Fate::TakenBack);
                match fate {
                    Fate::Detached if !is_removed => log.detach(event..event + 1),
                    _ => log.set_live(event..event + 1, *fate == Fate::Live && !is_removed),
                }
            }
        }
    }

    fn follows(&self, parent: Parent) -> Option<u32> {
        let previous = (self.nodes.len() as u32).checked_sub(1);
        let parent = match parent {
            Parent::None => None,
            Parent::Previous => previous,
            Parent::Named(id) => self.by_id.get(&id).copied().or(previous),
        }?;
        let node = &self.nodes[parent as usize];
        if node.role == Role::Aside { node.follows } else { Some(parent) }
    }
}
