//! A copy's place in its task. The closing note holds it, so it needs no database and travels with the copy.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::hash;
use crate::{Entry, EntryKind, Kind, NoticeKind};

/// How many handoffs back a copy remembers whose work it holds, and who made each turn.
const MAX_HOPS: usize = 64;
const MAX_NAME: usize = 200;
const MARK_DIGITS: usize = 6;

/// The index stores it with postcard, so no field may be skipped when it is serialized.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    /// The task's first session, as `AGENT:ID`.
    pub task: String,
    /// The session that this one was made from.
    pub from: String,
    /// Counts the task's copies from 1.
    pub number: u32,
    /// When the last of the work that it holds was done.
    pub worked_at: Option<Timestamp>,
    /// A [`work_mark`] for each session whose work it holds, oldest first, with a space between them.
    pub holds: String,
    /// The marks of the task's other ends, which the user was told of and went on without.
    pub left_behind: String,
    /// Each agent in turn, with how many of the copy's prompts, replies and notices were its.
    pub authors: Vec<(String, usize)>,
    /// The same for two handoffs that would write the same copy.
    pub digest: String,
}

/// Names the state of a session's work. Marks are only ever compared for equality, so it does not
/// matter whether the clock was right.
pub fn work_mark(reference: &str, worked_at: Option<Timestamp>) -> String {
    let time = worked_at.map(Timestamp::as_millisecond).unwrap_or_default();
    format!("{:016x}", hash(format!("{reference} {time}")))[..MARK_DIGITS].to_owned()
}

/// Four hex digits that are in the id of every copy in `task`, so that its copies can be found among
/// thousands of sessions by their names alone.
pub fn task_tag(task: &str) -> String {
    format!("{:04x}", hash(task) as u16)
}

impl Lineage {
    /// Drops the names that baton cannot have written. Like the rest of a transcript, a lineage may be forged.
    pub(super) fn checked(mut self) -> Self {
        for reference in [&mut self.task, &mut self.from] {
            if !reference.split_once(':').is_some_and(|(agent, id)| is_name(agent) && is_name(id)) {
                reference.clear();
            }
        }
        self.authors.retain(|(agent, _)| is_name(agent));
        for marks in [&mut self.holds, &mut self.left_behind] {
            let given = std::mem::take(marks);
            given.split(' ').filter(|mark| is_name(mark)).for_each(|mark| add(marks, mark));
        }
        self
    }

    pub fn has_mark(&self, mark: &str) -> bool {
        self.holds.split(' ').any(|held| held == mark)
    }

    pub fn add_mark(&mut self, mark: &str) {
        add(&mut self.holds, mark);
    }

    pub fn leave_behind(&mut self, mark: &str) {
        add(&mut self.left_behind, mark);
    }

    /// The agent that made each of a session's events. `own` is the session's own agent.
    pub fn credit<'a>(lineage: Option<&'a Self>, entries: &[Entry], own: &'a str) -> Vec<&'a str> {
        let note = entries.iter().position(|entry| entry.detail == EntryKind::Notice(NoticeKind::Handoff));
        let Some((lineage, note)) = lineage.zip(note) else { return vec![own; entries.len()] };
        let mut author = lineage.from.split_once(':').map_or(own, |(agent, _)| agent);
        let mut authors =
            lineage.authors.iter().flat_map(|(agent, count)| std::iter::repeat_n(agent.as_str(), *count));
        // A writer may split a call in several, so calls are not counted. Each goes with what came before it.
        let imported = entries[..note].iter().map(|entry| {
            if entry.kind() != Kind::Tool {
                author = authors.next().unwrap_or(author);
            }
            author
        });
        imported.chain(std::iter::repeat_n(own, entries.len() - note)).collect()
    }

    /// Sets [`Self::authors`] from the author of each prompt, reply and notice.
    pub fn set_authors(&mut self, each: &[&str]) {
        let mut runs: Vec<(String, usize)> =
            each.chunk_by(|a, b| a == b).map(|run| (run[0].to_owned(), run.len())).collect();
        if runs.len() > MAX_HOPS {
            let merged: usize = runs.drain(1..=runs.len() - MAX_HOPS).map(|(_, count)| count).sum();
            runs[0].1 += merged;
        }
        self.authors = runs;
    }
}

/// Puts `mark` last, and keeps only the latest.
fn add(marks: &mut String, mark: &str) {
    let mut all: Vec<&str> = marks.split_whitespace().filter(|known| *known != mark).collect();
    all.push(mark);
    *marks = all[all.len().saturating_sub(MAX_HOPS)..].join(" ");
}

fn is_name(text: &str) -> bool {
    (1..=MAX_NAME).contains(&text.len())
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._+@-".contains(c))
}
