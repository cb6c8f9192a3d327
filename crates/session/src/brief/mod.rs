//! Where a session stands, worked out from its events with no model.

mod plan;
mod render;

use std::collections::HashMap;

use serde::Serialize;

use crate::command::{self, Purpose};
use crate::outline::changed_by;
use crate::{Bodies, Body, Entry, Event, Gist, NoticeKind, Outcome, Outline, PlanItem, ToolCall};

/// How many failing commands are named. Older ones are counted.
const FAILURES_NAMED: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Brief {
    /// The first request, verbatim.
    pub objective: Option<String>,
    pub latest_request: Option<String>,
    pub last_reply: Option<String>,
    /// The items of the agent's own plan that are not done.
    pub open_items: Vec<PlanItem>,
    pub files_changed: Vec<String>,
    /// Commands whose latest run failed, oldest first.
    pub failing_commands: Vec<FailedCommand>,
    pub earlier_failing_commands: usize,
    /// The last test or build run.
    pub last_check: Option<Check>,
    pub ended: Ending,
    /// The error that ended the session, if one did.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FailedCommand {
    pub command: String,
    pub exit_code: Option<i64>,
    /// Its position, as `baton show --events` takes it.
    pub event: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    pub event: usize,
    pub files_changed_after: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    Interrupted,
    /// A pipe or a later command hid the exit status, and the output does not settle it.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// The last turn has no answer: it was stopped or killed, or is still running.
    Interrupted,
    RateLimited,
    /// A request to the model failed for another reason.
    Failed,
}

impl Brief {
    pub fn of<B: Bodies>(outline: &Outline, cwd: Option<&str>, bodies: &mut B) -> Result<Self, B::Error> {
        let entries = &outline.entries[..];
        let has_prompts = entries.iter().any(|entry| entry.gist == Gist::Prompt);
        let request = if has_prompts { Gist::Prompt } else { Gist::Notice(NoticeKind::Task) };
        let (ended, error) = ending(entries);

        let objective = text_of(entries.iter().find(|entry| entry.gist == request), bodies)?;
        let open_items = plan::open_items(entries, bodies)?;
        let failures = failures(entries, bodies)?;
        let earlier_failing_commands = failures.len().saturating_sub(FAILURES_NAMED);
        let mut failing_commands = Vec::new();
        for &index in &failures[earlier_failing_commands..] {
            if let Some(call) = load_call(&entries[index], bodies)? {
                let exit_code =
                    call.result.as_ref().and_then(|result| result.exit_code).filter(|code| *code != 0);
                failing_commands.push(FailedCommand { command: call.subject(), exit_code, event: index + 1 });
            }
        }
        Ok(Self {
            objective,
            open_items,
            failing_commands,
            earlier_failing_commands,
            last_check: last_check(entries, cwd, bodies)?,
            latest_request: text_of(entries.iter().rfind(|entry| entry.gist == request), bodies)?,
            last_reply: text_of(entries.iter().rfind(|entry| entry.gist == Gist::Reply), bodies)?,
            files_changed: outline.files_changed(cwd),
            ended,
            error: text_of(error, bodies)?,
        })
    }

    /// Visits every string that came from the session.
    pub fn edit_text(&mut self, edit: &mut dyn FnMut(&mut String)) {
        let quotes = [&mut self.objective, &mut self.latest_request, &mut self.last_reply, &mut self.error];
        quotes.into_iter().flatten().for_each(&mut *edit);
        self.open_items.iter_mut().for_each(|item| edit(&mut item.text));
        self.files_changed.iter_mut().for_each(&mut *edit);
        self.failing_commands.iter_mut().for_each(|failure| edit(&mut failure.command));
        if let Some(check) = &mut self.last_check {
            std::iter::once(&mut check.command).chain(&mut check.files_changed_after).for_each(edit);
        }
    }
}

fn text_of<B: Bodies>(entry: Option<&Entry>, bodies: &mut B) -> Result<Option<String>, B::Error> {
    entry.map(|entry| Ok(bodies.load(entry)?.body.text().to_owned())).transpose()
}

fn load_call<B: Bodies>(entry: &Entry, bodies: &mut B) -> Result<Option<Box<ToolCall>>, B::Error> {
    Ok(match bodies.load(entry)? {
        Event { body: Body::Tool(call), .. } => Some(call),
        _ => None,
    })
}

/// The indexes of the latest run of each command, where that run failed.
fn failures<B: Bodies>(entries: &[Entry], bodies: &mut B) -> Result<Vec<usize>, B::Error> {
    // For each command that has ever failed: its latest failure, and any success since.
    let mut runs: HashMap<u64, (usize, Option<usize>)> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        match (&entry.gist, entry.outcome) {
            (Gist::Shell { purpose: Purpose::Look, .. }, _) => {}
            (Gist::Shell { key, .. }, Some(Outcome::Failed)) => drop(runs.insert(*key, (index, None))),
            (Gist::Shell { key, .. }, Some(Outcome::Ok)) => {
                runs.entry(*key).and_modify(|(_, success)| *success = Some(index));
            }
            _ => {}
        }
    }
    let mut latest: Vec<_> = runs
        .into_values()
        .map(|(failure, success)| (success.unwrap_or(failure), success.is_some()))
        .collect();
    latest.sort_unstable();
    let mut failing = Vec::new();
    for (index, exited_0) in latest {
        if !exited_0
            || load_call(&entries[index], bodies)?.is_some_and(|call| status(&call) == CheckStatus::Failed)
        {
            failing.push(index);
        }
    }
    Ok(failing)
}

fn last_check<B: Bodies>(
    entries: &[Entry],
    cwd: Option<&str>,
    bodies: &mut B,
) -> Result<Option<Check>, B::Error> {
    let is_check = |entry: &Entry| matches!(entry.gist, Gist::Shell { purpose: Purpose::Check, .. });
    let Some(index) = entries.iter().rposition(is_check) else { return Ok(None) };
    let Some(call) = load_call(&entries[index], bodies)? else { return Ok(None) };
    let files_changed_after = changed_by(&entries[index + 1..], cwd);
    Ok(Some(Check { command: call.subject(), status: status(&call), event: index + 1, files_changed_after }))
}

fn status(call: &ToolCall) -> CheckStatus {
    match call.result.as_ref().map(|result| (result.outcome, &result.content.text)) {
        Some((Outcome::Ok, output)) if command::hides_status(&call.subject()) => status_in_output(output),
        Some((Outcome::Ok, _)) => CheckStatus::Passed,
        Some((Outcome::Failed, _)) => CheckStatus::Failed,
        Some((Outcome::Running, _)) => CheckStatus::Unknown,
        Some((Outcome::Interrupted, _)) | None => CheckStatus::Interrupted,
    }
}

/// Reads the closing lines of common test runners and compilers.
fn status_in_output(output: &str) -> CheckStatus {
    const FAILURE: [&str; 6] = ["FAILED", "FAIL:", "FAIL\t", "error[E", "error TS", "could not compile"];
    let words: Vec<&str> =
        output.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let some = |outcomes: &[&str]| {
        words
            .windows(2)
            .any(|pair| outcomes.contains(&pair[1]) && pair[0].parse::<u32>().is_ok_and(|n| n > 0))
    };
    if FAILURE.iter().any(|sign| output.contains(sign)) || some(&["failed", "failing", "error", "errors"]) {
        CheckStatus::Failed
    } else if some(&["passed", "passing"]) || output.lines().any(|line| line.trim() == "OK") {
        CheckStatus::Passed
    } else {
        CheckStatus::Unknown
    }
}

/// How the session ended, and the event that holds the error.
fn ending(entries: &[Entry]) -> (Ending, Option<&Entry>) {
    let last = entries.iter().rev().find_map(|entry| match entry.gist {
        Gist::Reply => Some((Ending::Finished, None)),
        Gist::Notice(NoticeKind::RateLimited) => Some((Ending::RateLimited, Some(entry))),
        Gist::Notice(NoticeKind::Error) => Some((Ending::Failed, Some(entry))),
        Gist::Prompt
        | Gist::Reasoning
        | Gist::Notice(NoticeKind::Interrupted | NoticeKind::Task)
        | Gist::Shell { .. }
        | Gist::FileChange { .. }
        | Gist::Plan
        | Gist::OtherTool => Some((Ending::Interrupted, None)),
        Gist::Compaction | Gist::Notice(_) => None,
    });
    last.unwrap_or((Ending::Finished, None))
}
