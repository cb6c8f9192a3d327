//! Where a session stands, worked out from its events with no model.

mod command_run;
pub(crate) mod commits;
mod plan;
mod render;
mod request;
mod runs;
mod status;
mod subagents;

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;

use crate::{CheckStatus, Ending, Outcome};

pub use command_run::CommandRun;
pub use commits::CommitLink;
pub use plan::Plan;
pub use request::{CARRY_ON, is_command, request_behind};
use serde::{Deserialize, Serialize};
pub use subagents::SubagentChange;

use crate::CarriedState;
use crate::files_changed_by;
use crate::model::is_default;
use crate::{Entry, EntryKind, EventLoader, NoticeKind, Outline, PlanItem, path};
use runs::{Report, Runs};

/// Each `more_` field counts the items of a list that an earlier handoff had no room to name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    /// The first request, verbatim.
    pub objective: Option<String>,
    pub latest_request: Option<String>,
    pub last_reply: Option<String>,
    /// The account that stands in for the turns, in a session that holds none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The items of the agent's own plan that are not done.
    pub open_items: Vec<PlanItem>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_open_items: usize,
    /// By the session, its subagents, and the sessions that it was copied from.
    pub files_changed: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_files_changed: usize,
    /// The commits whose hashes git printed in the session, oldest first.
    #[serde(default)]
    pub commits: Vec<CommitLink>,
    /// Commands whose latest run failed, oldest first.
    pub failing_commands: Vec<FailedCommand>,
    pub earlier_failing_commands: usize,
    /// The last test or build run.
    pub last_check: Option<Check>,
    pub ended: Ending,
    /// The error that ended the session, if one did.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FailedCommand {
    pub command: String,
    pub exit_code: Option<i64>,
    /// Its position, as `baton show --events` takes it. That of the closing note, if a handoff left
    /// the call or its result out.
    pub event: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    pub event: usize,
    /// By edits and by plain shell writes. A directory stands for files that a command does not name.
    pub files_changed_after: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub more_files_changed_after: usize,
    /// The position of the last change to each of those that this session made itself.
    #[serde(skip)]
    pub changed_at: BTreeMap<String, usize>,
}

impl Brief {
    pub fn of<B: EventLoader>(
        outline: &Outline,
        cwd: Option<&str>,
        subagents: &[SubagentChange],
        bodies: &mut B,
    ) -> Result<Self, B::Error> {
        let entries = &outline.entries[..];
        let (objective, latest_request) = request::first_and_last(entries, bodies)?;
        let note = CarriedState::find(entries, bodies)?;
        let (note, nothing) = (note.as_ref(), CarriedState::default());
        let state = note.map_or(&nothing, |(_, state)| state);
        let (open_items, more_open_items) = plan::open_items(entries, note, bodies)?;
        let runs = Runs::of(entries, note, bodies)?;
        let (failing_commands, earlier_failing_commands) = runs.failing(bodies)?;
        let is_turn = |entry: &Entry| {
            matches!(
                entry.detail,
                EntryKind::Prompt | EntryKind::Reply | EntryKind::Notice(NoticeKind::Quoted)
            )
        };
        let has_turns = entries.iter().any(is_turn);
        let is_summary =
            |entry: &&Entry| !has_turns && entry.detail == EntryKind::Notice(NoticeKind::Summary);
        let summary = text_of(entries.iter().rfind(is_summary), bodies)?;
        let (ended, error) = match ending(entries, note, bodies)? {
            (Ending::Interrupted, _) if summary.is_some() && note.is_none() => (Ending::Unknown, None),
            known => known,
        };
        Ok(Self {
            objective,
            summary,
            open_items,
            more_open_items,
            failing_commands,
            earlier_failing_commands,
            last_check: last_check(runs.last_check(bodies)?, &runs.untested(cwd), note, subagents, cwd),
            latest_request,
            last_reply: text_of(entries.iter().rfind(|entry| entry.detail == EntryKind::Reply), bodies)?,
            files_changed: files(
                &state.files,
                files_changed_by(entries, cwd),
                subagents.iter().filter(|change| !change.by_command),
                cwd,
            ),
            more_files_changed: state.more_files,
            commits: CommitLink::standing(CommitLink::all(entries, bodies)?),
            ended,
            error,
        })
    }

    /// Visits every string that came from the session.
    pub fn edit_text(&mut self, edit: &mut dyn FnMut(&mut String)) {
        let quotes = [&mut self.objective, &mut self.latest_request, &mut self.last_reply, &mut self.error];
        quotes.into_iter().chain([&mut self.summary]).flatten().for_each(&mut *edit);
        self.open_items.iter_mut().for_each(|item| edit(&mut item.text));
        self.files_changed.iter_mut().for_each(&mut *edit);
        self.commits.iter_mut().for_each(|commit| edit(&mut commit.subject));
        self.failing_commands.iter_mut().for_each(|failure| edit(&mut failure.command));
        if let Some(check) = &mut self.last_check {
            std::iter::once(&mut check.command).chain(&mut check.files_changed_after).for_each(edit);
        }
    }
}

fn text_of<B: EventLoader>(entry: Option<&Entry>, bodies: &mut B) -> Result<Option<String>, B::Error> {
    entry.map(|entry| Ok(bodies.load(entry)?.body.text().to_owned())).transpose()
}

/// The files changed before a handoff, by the session itself and by its subagents, each once.
fn files<'a>(
    inherited: &[String],
    own: Vec<String>,
    subagents: impl IntoIterator<Item = &'a SubagentChange>,
    cwd: Option<&str>,
) -> Vec<String> {
    let inherited = inherited.iter().map(|path| path::absolute(cwd, path));
    let delegated = subagents.into_iter().map(|change| path::absolute(cwd, &change.path));
    let mut seen = HashSet::new();
    inherited.chain(own).chain(delegated).filter(|path| seen.insert(path.clone())).collect()
}

fn last_check(
    own: Option<(usize, Report)>,
    changes: &[(usize, String)],
    note: Option<&(usize, CarriedState)>,
    subagents: &[SubagentChange],
    cwd: Option<&str>,
) -> Option<Check> {
    // The note, unless a check has run since.
    let note = note.filter(|(at, _)| own.as_ref().is_none_or(|(index, _)| index < at));
    let inherited = note.and_then(|(_, state)| state.check.as_ref());
    let (index, command, status, time) = match (own, inherited) {
        // The copy may lack the output that decided it, but no note undoes a failure that is there to see.
        (Some((index, own)), Some(check)) if own.status != CheckStatus::Failed => {
            (index, own.command, check.status, own.at)
        }
        (Some((index, own)), _) => (index, own.command, own.status, own.at),
        (None, check) => (note?.0, check?.command.clone(), check?.status, None),
    };
    // A copy's own subagents all started after the handoff.
    let is_later = |change: &&SubagentChange| note.is_some() || (time.is_some() && change.at > time);
    let before_note = inherited.map_or(&[][..], |check| &check.files_after);
    // The check's own script may go on to change files.
    let later = changes.iter().filter(|(at, _)| *at >= index);
    let own_paths = later.clone().map(|(_, path)| path.clone()).collect();
    Some(Check {
        command,
        status,
        event: index + 1,
        files_changed_after: files(before_note, own_paths, subagents.iter().filter(is_later), cwd),
        changed_at: later.map(|(at, path)| (path.clone(), at + 1)).collect(),
        more_files_changed_after: inherited.map_or(0, |check| check.more_files_after),
    })
}

/// How the session ended, and with which error. Until it is continued, a copy ends as its original did.
fn ending<B: EventLoader>(
    entries: &[Entry],
    note: Option<&(usize, CarriedState)>,
    bodies: &mut B,
) -> Result<(Ending, Option<String>), B::Error> {
    let inherited = note.and_then(|(at, state)| Some((*at, state.ended?, state.error.clone())));
    let (start, ended, error) = inherited.unwrap_or((0, Ending::Finished, None));
    let last = entries[start..].iter().rev().find_map(|entry| match entry.detail {
        EntryKind::Reply => Some((Ending::Finished, None)),
        _ if entry.outcome == Some(Outcome::Unrecorded) => Some((Ending::Unknown, None)),
        EntryKind::Notice(NoticeKind::RateLimited) => Some((Ending::RateLimited, Some(entry))),
        EntryKind::Notice(NoticeKind::Error) => Some((Ending::Failed, Some(entry))),
        EntryKind::Prompt
        | EntryKind::Reasoning
        | EntryKind::Notice(NoticeKind::Interrupted | NoticeKind::Task | NoticeKind::Quoted)
        | EntryKind::Shell(_)
        | EntryKind::FileChange { .. }
        | EntryKind::Plan
        | EntryKind::OtherTool => Some((Ending::Interrupted, None)),
        EntryKind::Compaction | EntryKind::Notice(_) => None,
    });
    last.map_or(Ok((ended, error)), |(ended, entry)| Ok((ended, text_of(entry, bodies)?)))
}
