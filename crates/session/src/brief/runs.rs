//! The commands that a session ran: which still fail, and which was the last check.

use std::borrow::Cow;
use std::collections::HashSet;

use jiff::Timestamp;

use super::{CheckStatus, FailedCommand, status};
use crate::shell::{Command, Key, Purpose};
use crate::{Body, CarriedState, Entry, EntryKind, EventLoader, NoticeKind, Outcome};

/// How many failing commands are named. Older ones are counted.
const FAILURES_NAMED: usize = 10;

pub(super) struct Runs<'a> {
    entries: &'a [Entry],
    /// In order, without those that only look.
    runs: Vec<Run<'a>>,
    /// The commands that the user ran beside the conversation, and that change files.
    users_edits: Vec<(usize, Command)>,
    note: Option<&'a (usize, CarriedState)>,
}

struct Run<'a> {
    index: usize,
    command: Cow<'a, Command>,
    /// Set for all but tool calls, which are loaded only if they matter.
    known: Option<Box<Report>>,
    /// It ran before a handoff, and `index` is that of the closing note.
    is_inherited: bool,
}

#[derive(Clone)]
pub(super) struct Report {
    pub command: String,
    pub status: CheckStatus,
    pub exit_code: Option<i64>,
    pub at: Option<Timestamp>,
}

impl<'a> Runs<'a> {
    pub fn of<B: EventLoader>(
        entries: &'a [Entry],
        note: Option<&'a (usize, CarriedState)>,
        bodies: &mut B,
    ) -> Result<Self, B::Error> {
        let (mut runs, mut users_edits) = (Vec::new(), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            match (&entry.detail, note) {
                (EntryKind::Shell(command), _) if command.purpose != Purpose::Look => {
                    runs.push(Run {
                        index,
                        command: Cow::Borrowed(command),
                        known: None,
                        is_inherited: false,
                    });
                }
                (EntryKind::Notice(NoticeKind::Shell), _) => {
                    let Some((command, report)) = users_command(entries, index, bodies)? else { continue };
                    users_edits.extend(command.edits.is_some().then(|| (index, command.clone())));
                    runs.extend(
                        (command.purpose == Purpose::Check).then(|| Run::known(index, command, report)),
                    );
                }
                (_, Some((at, state))) if *at == index => {
                    runs.extend(state.failing.iter().map(|failure| {
                        let (command, exit_code) = (failure.command.clone(), failure.exit_code);
                        let report = Report { command, status: CheckStatus::Failed, exit_code, at: None };
                        Run {
                            is_inherited: true,
                            ..Run::known(index, Command::of(&failure.command, None), report)
                        }
                    }));
                }
                _ => {}
            }
        }
        Ok(Self { entries, runs, users_edits, note })
    }

    /// Each change that no test or build in the same event has seen, with that event's index.
    pub fn untested(&self, cwd: Option<&str>) -> Vec<(usize, String)> {
        let by_agent = self.entries.iter().map(|entry| entry.untested(cwd)).enumerate();
        let by_user = self
            .users_edits
            .iter()
            .map(|(index, command)| (*index, command.untested(cwd, Some(Outcome::Ok))));
        let each = |(index, paths): (usize, Vec<String>)| paths.into_iter().map(move |path| (index, path));
        let mut changes: Vec<_> = by_agent.chain(by_user).flat_map(each).collect();
        changes.sort_by_key(|(index, _)| *index);
        changes
    }

    /// The newest commands whose latest run failed, oldest first, and how many more there are.
    pub fn failing<B: EventLoader>(&self, bodies: &mut B) -> Result<(Vec<FailedCommand>, usize), B::Error> {
        let mut unnamed = 0;
        if let Some((at, state)) = self.note.filter(|(_, state)| state.failing_in_all > 0) {
            let until_note = &self.runs[..self.runs.partition_point(|run| run.index <= *at)];
            unnamed = state.failing_in_all.saturating_sub(self.failures(until_note, bodies)?.len());
        }
        let failing = self.failures(&self.runs, bodies)?;
        let earlier = failing.len().saturating_sub(FAILURES_NAMED);
        let mut named = Vec::new();
        for run in &failing[earlier..] {
            named.extend(self.report(run, bodies)?.map(|report| FailedCommand {
                command: report.command,
                exit_code: report.exit_code.filter(|code| *code != 0),
                event: run.index + 1,
            }));
        }
        Ok((named, earlier.saturating_add(unnamed)))
    }

    /// The last test or build that has an event of its own, with that event's index.
    pub fn last_check<B: EventLoader>(&self, bodies: &mut B) -> Result<Option<(usize, Report)>, B::Error> {
        let is_check = |run: &&Run<'_>| run.command.purpose == Purpose::Check && !run.is_inherited;
        let Some(run) = self.runs.iter().rfind(is_check) else { return Ok(None) };
        Ok(self.report(run, bodies)?.map(|report| (run.index, report)))
    }

    fn failures<'r, B: EventLoader>(
        &self,
        runs: &'r [Run<'a>],
        bodies: &mut B,
    ) -> Result<Vec<&'r Run<'a>>, B::Error> {
        let mut failures = Vec::new();
        for run in self.latest(runs) {
            // Most runs need no loading to be judged.
            let is_failure = match (&run.known, self.entries[run.index].outcome) {
                (None, Some(Outcome::Ok)) if !run.command.hides_status => false,
                (None, Some(Outcome::Failed)) if !run.command.ends_in_search => true,
                _ => self.report(run, bodies)?.is_some_and(|report| report.status == CheckStatus::Failed),
            };
            // The copy may show the same failure itself.
            let words = |run: &'r Run<'a>| run.command.keys.iter().map(|key| key.words);
            let is_known = |other: &&'r Run<'a>| !other.is_inherited && words(other).eq(words(run));
            if is_failure && !(run.is_inherited && failures.iter().any(is_known)) {
                failures.push(run);
            }
        }
        // What a handoff leaves out is older than what it carries.
        failures.sort_by_key(|run| !run.is_inherited);
        Ok(failures)
    }

    /// The finished runs of which some part was not run again, in order.
    fn latest<'r>(&self, runs: &'r [Run<'a>]) -> Vec<&'r Run<'a>> {
        let is_finished = |run: &&Run<'_>| match &run.known {
            Some(report) => matches!(report.status, CheckStatus::Passed | CheckStatus::Failed),
            None => matches!(self.entries[run.index].outcome, Some(Outcome::Ok | Outcome::Failed)),
        };
        let (mut later_words, mut later_keys) = (HashSet::new(), HashSet::new());
        let mut latest = Vec::new();
        for run in runs.iter().rev().filter(is_finished) {
            // A run that names no directory may be in any.
            let is_repeated = |key: &Key| match key.directory {
                None => later_words.contains(&key.words),
                Some(_) => later_keys.contains(key) || later_keys.contains(&Key { directory: None, ..*key }),
            };
            if !run.command.keys.iter().all(is_repeated) {
                latest.push(run);
            }
            if !run.is_inherited {
                later_words.extend(run.command.keys.iter().map(|key| key.words));
                later_keys.extend(run.command.keys.iter().copied());
            }
        }
        latest.reverse();
        latest
    }

    fn report<B: EventLoader>(&self, run: &Run<'_>, bodies: &mut B) -> Result<Option<Report>, B::Error> {
        if let Some(report) = &run.known {
            return Ok(Some(Report::clone(report)));
        }
        let entry = &self.entries[run.index];
        let event = bodies.load(entry)?;
        let Body::Tool(call) = event.body else { return Ok(None) };
        let (exit_code, output) =
            call.result.as_ref().map_or((None, ""), |result| (result.exit_code, &result.content.text));
        let status = status::of(&run.command, entry.outcome, exit_code, output);
        Ok(Some(Report { command: call.subject(), status, exit_code, at: event.at }))
    }
}

impl Run<'_> {
    fn known(index: usize, command: Command, report: Report) -> Self {
        Self { index, command: Cow::Owned(command), known: Some(Box::new(report)), is_inherited: false }
    }
}

/// A command that the user ran: a notice of `$ COMMAND`, with the output below it or in the next notice.
/// The output may open with `Exit code: N`.
fn users_command<B: EventLoader>(
    entries: &[Entry],
    index: usize,
    bodies: &mut B,
) -> Result<Option<(Command, Report)>, B::Error> {
    let event = bodies.load(&entries[index])?;
    let Some(text) = event.body.text().strip_prefix("$ ") else { return Ok(None) };
    let next = entries.get(index + 1).filter(|next| next.detail == EntryKind::Notice(NoticeKind::Shell));
    let next = next.map(|next| bodies.load(next)).transpose()?;
    let (typed, output) = match next.as_ref().map(|next| next.body.text()) {
        Some(output) if !output.starts_with("$ ") => (text, output),
        _ => text.split_once('\n').unwrap_or((text, "")),
    };
    let command = Command::of(typed, None);
    let exit_code = output.lines().next().and_then(|line| line.strip_prefix("Exit code: ")?.parse().ok());
    let status = match exit_code {
        Some(0) => status::of(&command, Some(Outcome::Ok), exit_code, output),
        Some(_) => status::of(&command, Some(Outcome::Failed), exit_code, output),
        None => status::in_output(output),
    };
    Ok(Some((command, Report { command: typed.to_owned(), status, exit_code, at: event.at })))
}
