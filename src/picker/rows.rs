//! The sessions on screen, their order, and which one is selected.

use std::sync::Arc;

use baton_agents::Source;
use baton_history::Match;
use baton_session::Session;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Here,
    Elsewhere,
    /// It matches only in text that an earlier hit has too.
    Repeat,
}

#[derive(Debug)]
pub struct Row {
    pub source: Source,
    pub session: Session,
    pub group: Group,
    /// Empty outside a search.
    pub matches: Vec<Match>,
}

impl Row {
    pub fn is_same(&self, other: &Self) -> bool {
        self.session.id == other.session.id && self.session.agent == other.session.agent
    }
}

/// A listing, or the result of a search.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub rows: Vec<Arc<Row>>,
    /// Whether a limit kept any out.
    pub has_more: bool,
    /// Sessions in which a match may have been missed.
    pub unindexed: usize,
}

#[derive(Debug, Default)]
pub struct Rows {
    pub answer: Answer,
    pub selected: usize,
    /// Whether the user has moved the selection.
    pub is_moved: bool,
}

impl Rows {
    pub fn new(answer: Answer) -> Self {
        Self { answer, ..Self::default() }
    }

    pub fn current(&self) -> Option<&Arc<Row>> {
        self.answer.rows.get(self.selected)
    }

    /// Takes a newer answer to the same question. The selected session stays selected, even if better
    /// hits have pushed it past the limit.
    pub fn refresh(&mut self, mut answer: Answer) {
        if let Some(row) = self.current() {
            self.selected = answer.rows.iter().position(|each| each.is_same(row)).unwrap_or_else(|| {
                let end_of_group = answer.rows.partition_point(|each| each.group <= row.group);
                answer.rows.insert(end_of_group, row.clone());
                end_of_group
            });
        }
        self.answer = answer;
    }

    pub fn move_by(&mut self, step: isize) {
        let last = self.answer.rows.len().saturating_sub(1);
        self.selected = self.selected.saturating_add_signed(step).min(last);
        self.is_moved = true;
    }

    pub fn is_at_end(&self) -> bool {
        self.selected + 1 >= self.answer.rows.len()
    }
}
