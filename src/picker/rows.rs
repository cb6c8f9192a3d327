//! The sessions on screen, their order, and which one is selected.

use std::collections::HashSet;
use std::sync::Arc;

use baton_app::sessions::{TaskRow, TaskRows};

#[derive(Debug, Default)]
pub struct Rows {
    pub answer: TaskRows,
    pub selected: usize,
    /// Whether the user has moved the selection.
    pub is_moved: bool,
    /// The tasks whose other sessions are shown.
    unfolded: HashSet<String>,
}

impl Rows {
    pub fn new(answer: TaskRows) -> Self {
        Self { answer, ..Self::default() }
    }

    pub fn current(&self) -> Option<&Arc<TaskRow>> {
        self.answer.rows.get(self.selected)
    }

    /// Takes a newer answer to the same question. The selected session stays selected, even if better
    /// hits have pushed it past the limit.
    pub fn refresh(&mut self, mut answer: TaskRows) {
        let unfold = |row: Arc<TaskRow>| {
            let others =
                if self.unfolded.contains(&row.session.task) { row.others.clone() } else { Vec::new() };
            std::iter::once(row).chain(others)
        };
        answer.rows = answer.rows.into_iter().filter(|row| !row.is_under_task).flat_map(unfold).collect();
        if let Some(row) = self.current() {
            // Another host may turn out to have the task's head.
            let of_its_task =
                || answer.rows.iter().position(|each| each.others.iter().any(|it| it.is_same(row)));
            self.selected =
                answer.rows.iter().position(|each| each.is_same(row)).or_else(of_its_task).unwrap_or_else(
                    || {
                        let end_of_group = answer.rows.partition_point(|each| each.group <= row.group);
                        answer.rows.insert(end_of_group, row.clone());
                        end_of_group
                    },
                );
        }
        self.answer = answer;
    }

    /// Shows the selected task's other sessions, or hides them again.
    pub fn toggle_task(&mut self) {
        let above = self.answer.rows.iter().take(self.selected + 1);
        let Some((index, row)) = above.enumerate().rfind(|(_, row)| !row.is_under_task) else { return };
        if !self.unfolded.remove(&row.session.task) {
            self.unfolded.insert(row.session.task.clone());
        }
        (self.selected, self.is_moved) = (index, true);
        self.refresh(self.answer.clone());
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
