//! Chooses what goes in a copy's [`CarriedState`]: what the brief knows and the copy's events will not show.

use std::collections::HashSet;

use baton_session::text::one_line;
use baton_session::{
    Brief, CarriedCheck, CarriedFailure, CarriedState, Entry, EntryKind, Kind, PlanItem, essential_command,
    files_changed_by,
};

use super::budget::Allowance;

const TEXT_CHARS: usize = 200;
/// The JSON around the text of a list's item.
const OBJECT: usize = 30;
const STRING: usize = 3;

/// A session, as a handoff finds it.
pub(super) struct Carry<'a> {
    pub entries: &'a [Entry],
    /// Redacted, and moved to `cwd`.
    pub brief: &'a Brief,
    /// From the handoff that made this session.
    pub earlier: &'a CarriedState,
    /// The directory that the session had, and the one that the copy has.
    pub old_cwd: Option<&'a str>,
    pub cwd: &'a str,
    /// The most bytes to spend on lists.
    pub limit: usize,
}

impl Carry<'_> {
    /// `edit` does to a path what was done to those of the brief. The caller adds the handoff's own
    /// record and losses.
    pub fn state(&self, allowances: &[Allowance], edit: &mut dyn FnMut(&mut String)) -> CarriedState {
        let Self { entries, brief, earlier, .. } = self;
        let is_whole = |index: usize| allowances[index].keeps_all_of(&entries[index]);
        let is_shown = |event: usize| entries[event - 1].kind() == Kind::Tool && is_whole(event - 1);
        // Those of `paths` that no call in the copy changes, from `start` on.
        let mut unseen = |paths: &[String], start: usize| -> Vec<String> {
            let kept = (start..entries.len()).filter(|index| match entries[*index].detail {
                // Only its output says that a patch in a script was applied.
                EntryKind::Shell(_) => is_whole(*index),
                _ => allowances[*index].keeps_text_of(&entries[*index]),
            });
            let mut seen = files_changed_by(kept.map(|index| &entries[index]), self.old_cwd);
            seen.iter_mut().for_each(&mut *edit);
            let seen: HashSet<String> = seen.into_iter().collect();
            paths.iter().filter(|path| !seen.contains(*path)).map(|path| self.relative(path)).collect()
        };

        let failing = brief.failing_commands.iter().filter(|failure| !is_shown(failure.event));
        let mut failing: Vec<CarriedFailure> = failing
            .map(|failure| CarriedFailure { command: short(&failure.command), exit_code: failure.exit_code })
            .collect();
        let mut unnamed = brief.earlier_failing_commands;
        let used =
            keep_last(&mut failing, &mut unnamed, self.limit / 2, |failure| failure.command.len() + OBJECT);
        let failing_in_all = brief.earlier_failing_commands.saturating_add(brief.failing_commands.len());
        let check = brief.last_check.as_ref().and_then(|check| {
            let files_after = unseen(&check.files_changed_after, check.event);
            let more_files_after = check.more_files_changed_after;
            let is_needed = !is_shown(check.event) || !files_after.is_empty() || more_files_after > 0;
            // Its result may have been lost on the way here.
            (is_needed || earlier.check.is_some()).then(|| CarriedCheck {
                command: short(&check.command),
                status: check.status,
                files_after,
                more_files_after,
            })
        });
        let loses_plan =
            (0..entries.len()).any(|index| entries[index].detail == EntryKind::Plan && !is_whole(index));
        let item = |item: &PlanItem| PlanItem { text: one_line(&item.text, TEXT_CHARS), status: item.status };
        let mut state = CarriedState {
            records: earlier.records.clone(),
            omitted: earlier.omitted.clone(),
            files: unseen(&brief.files_changed, 0),
            more_files: brief.more_files_changed,
            failing_in_all: if unnamed > 0 { failing_in_all } else { 0 },
            failing,
            check,
            plan: (loses_plan || earlier.plan.is_some()).then(|| brief.open_items.iter().map(item).collect()),
            more_plan: brief.more_open_items,
            ended: Some(brief.ended),
            error: brief.error.as_deref().map(|error| one_line(error, TEXT_CHARS)),
            lineage: None,
        };
        fit(&mut state, self.limit - used);
        state
    }

    fn relative(&self, path: &str) -> String {
        let inside = baton_session::path::inside(self.cwd, path).filter(|_| !self.cwd.is_empty());
        inside.filter(|rest| !rest.is_empty() && !rest.starts_with('~')).unwrap_or_else(|| path.to_owned())
    }
}

/// Shortened so that a later run is still recognised as one of the same command.
fn short(command: &str) -> String {
    let mut command =
        if command.len() > TEXT_CHARS { essential_command(command) } else { command.to_owned() };
    command.truncate(command.floor_char_boundary(2 * TEXT_CHARS));
    command
}

/// Each list gets a share of `limit` and what the ones before it left, and counts what it drops.
fn fit(state: &mut CarriedState, limit: usize) {
    let mut left = limit;
    if let Some(plan) = &mut state.plan {
        // The next steps matter more than the last ones.
        plan.reverse();
        left -= keep_last(plan, &mut state.more_plan, left / 2, |item| item.text.len() + OBJECT);
        plan.reverse();
    }
    if let Some(check) = &mut state.check {
        left -= keep_last(&mut check.files_after, &mut check.more_files_after, left / 3, |path| {
            path.len() + STRING
        });
    }
    keep_last(&mut state.files, &mut state.more_files, left, |path| path.len() + STRING);
}

/// Keeps the last items that fit in `room`, and returns what they take.
fn keep_last<T>(items: &mut Vec<T>, dropped: &mut usize, room: usize, size: impl Fn(&T) -> usize) -> usize {
    let mut used = 0;
    let mut overflows = |item: &T| {
        let total = used + size(item);
        used = if total > room { used } else { total };
        total > room
    };
    let cut = items.iter().rposition(&mut overflows).map_or(0, |index| index + 1);
    items.drain(..cut);
    *dropped = dropped.saturating_add(cut);
    used
}
