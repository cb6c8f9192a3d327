//! The live branch of a log whose records name their parents.

use std::collections::HashMap;
use std::ops::Range;

use baton_session::EventId;
use baton_session::text::hash;
use serde::{Deserialize, Serialize};

use super::Log;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Parent {
    None,
    /// Whichever record came before.
    Previous,
    /// A parent that is never written counts as [`Parent::Previous`], so a lost line cuts nothing off.
    Named(u64),
}

impl Parent {
    pub fn named(id: &str) -> Self {
        Self::Named(hash(id))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// Live only on the path from the last record to the root.
    Turn,
    /// Can end that path, and off it is as live as its parent.
    Reply,
    /// As live as its parent. It may arrive late, so it says nothing about where the path ends.
    Aside,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    by_id: HashMap<u64, u32>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    parent: Parent,
    role: Role,
    events: Range<EventId>,
}

impl Tree {
    pub fn contains(&self, id: &str) -> bool {
        self.by_id.contains_key(&hash(id))
    }

    pub fn push(&mut self, id: Option<&str>, parent: Parent, role: Role, events: Range<EventId>) {
        self.by_id.extend(id.map(|id| (hash(id), self.nodes.len() as u32)));
        self.nodes.push(Node { parent, role, events });
    }

    /// Retracts the events of abandoned branches, and restores those of a branch that was taken up again.
    pub fn settle(&self, log: &mut Log<'_>) {
        let mut is_on_path = vec![false; self.nodes.len()];
        let mut next = self.nodes.iter().rposition(|node| node.role != Role::Aside);
        while let Some(index) = next {
            is_on_path[index] = true;
            next = match self.parent(index) {
                // Parents that name each other must not cut off what came before them.
                Some(parent) if is_on_path[parent] => (0..index).rfind(|earlier| !is_on_path[*earlier]),
                parent => parent,
            };
        }
        let mut is_dead = vec![false; self.nodes.len()];
        // Twice, because a parent may be written after its child.
        for index in (0..self.nodes.len()).chain(0..self.nodes.len()) {
            let has_dead_parent = self.parent(index).is_some_and(|parent| is_dead[parent]);
            is_dead[index] = !is_on_path[index] && (self.nodes[index].role == Role::Turn || has_dead_parent);
        }
        for (node, is_dead) in self.nodes.iter().zip(is_dead) {
            log.set_live(node.events.clone(), !is_dead);
        }
    }

    fn parent(&self, index: usize) -> Option<usize> {
        match self.nodes[index].parent {
            Parent::None => None,
            Parent::Previous => index.checked_sub(1),
            Parent::Named(id) => self.by_id.get(&id).map(|parent| *parent as usize).or(index.checked_sub(1)),
        }
    }
}
