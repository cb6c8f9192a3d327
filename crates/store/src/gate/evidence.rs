//! What a session shows of its last test or build, for holding a claim of `DONE` against it.

use std::path::Path;

use baton_os::FileError;
use baton_os::fs::RealPath;
use baton_session::text::count;
use baton_session::{Action, Body, CheckStatus, CommandRun, Event, NoticeKind, Outcome, path};

use crate::format::entry::StoreEntry;
use crate::format::render::{in_words, inline};
use crate::format::replay::Replay;
use crate::format::turn::Class;
use crate::jobs::Step;

pub(crate) const COMMAND_CHARS: usize = 200;
const MAX_NAMED: usize = 10;

pub(crate) struct LastCheck {
    pub step: Step,
    /// Why the work does not count as done. Each cites turns by `seq`.
    pub objections: Vec<String>,
}

/// `None` if the session ran no test or build. Changes inside `root`, such as to the contract, do not count.
pub(crate) fn last_check(entry: &StoreEntry, root: &Path) -> Result<Option<LastCheck>, FileError> {
    let cwd = entry.details.cwd.as_deref();
    let replay = Replay::of(&entry.turns);
    let Some(check) = replay.brief(&entry.details, as_evidence, |_, _| {})?.last_check else {
        return Ok(None);
    };
    let ran = format!("`{}` (seq {})", inline(&check.command, COMMAND_CHARS), replay.seq(check.event));
    let mut objections = match check.status {
        CheckStatus::Passed => Vec::new(),
        status => vec![format!("the last test or build {}: {ran}", in_words(status))],
    };

    let real_root = root.real_path().unwrap_or_else(|_| root.to_owned());
    let is_work = |path: &String| {
        ![root, &real_root].iter().any(|root| Path::new(path).starts_with(root.join("projects")))
    };
    let changed: Vec<&String> = check.files_changed_after.iter().filter(|it| is_work(it)).collect();
    let cited = |path: &&String| {
        let when = check.changed_at.get(*path).map(|position| format!("seq {}", replay.seq(*position)));
        format!(
            "{} ({})",
            inline(path, COMMAND_CHARS),
            when.as_deref().unwrap_or("by a subagent or an earlier session")
        )
    };
    let in_all = changed.len().saturating_add(check.more_files_changed_after);
    if in_all > 0 {
        let named: Vec<String> = changed.iter().take(MAX_NAMED).map(cited).collect();
        objections.push(format!("{} changed after {ran}: {}", count(in_all, "file"), named.join(", ")));
    }
    // Relative, so that it still holds where the project has moved.
    let directory = match &as_evidence(&replay, check.event - 1)?.body {
        Body::Tool(call) if let Action::Shell { workdir: Some(dir), .. } = &call.action => {
            cwd.and_then(|cwd| path::inside(cwd, dir)).or_else(|| Some(dir.clone()))
        }
        _ => None,
    };
    let step = Step { command: check.command, directory: directory.filter(|dir| !dir.is_empty()) };
    Ok(Some(LastCheck { step, objections }))
}

/// An objection for each test or build among the `cited` commands that the session did not run.
pub(super) fn never_ran(entry: &StoreEntry, cited: Vec<String>) -> Result<Vec<String>, FileError> {
    let command = |event: &Event| match &event.body {
        Body::Tool(call) if let Action::Shell { command, .. } = &call.action => Some(command.clone()),
        Body::Tool(call) => call.input.as_str().map(str::to_owned),
        Body::Notice { notice: NoticeKind::Shell, content } => {
            Some(content.text.lines().next()?.strip_prefix("$ ")?.to_owned())
        }
        _ => None,
    };
    let as_check = |cited: String| {
        Some((CommandRun::of_command(&cited, None, None).filter(CommandRun::is_check)?, cited))
    };
    let mut never: Vec<(CommandRun, String)> = cited.into_iter().filter_map(as_check).collect();
    for event in Replay::of(&entry.turns).events() {
        if never.is_empty() {
            break;
        }
        let Some(command) = command(&event?) else { continue };
        let ran = CommandRun::of_command(&command, None, None);
        never.retain(|(check, cited)| {
            !ran.as_ref().is_some_and(|ran| ran.repeats(check)) && !command.contains(cited)
        });
    }
    Ok(never
        .iter()
        .map(|(_, cited)| format!("the session never ran `{}`", inline(cited, COMMAND_CHARS)))
        .collect())
}

/// One event, in the form that the brief judges rightly.
fn as_evidence(replay: &Replay<'_>, index: usize) -> Result<Event, FileError> {
    let (turn, mut event) = (replay.turns[index], replay.event(index)?);
    let body = &mut event.body;
    let Body::Tool(call) = body else { return Ok(event) };
    let command = match (&call.action, call.input.as_str()) {
        (Action::Shell { command, .. }, _) => command.as_str(),
        (_, Some(text)) if !turn.is_call => text,
        _ => return Ok(event),
    };
    // A log's tool turn may be output, in which `>` redirects nothing.
    let prints =
        command.split(' ').next().is_some_and(|name| ["cat", "echo", "printf", "sed"].contains(&name));
    let is_check = CommandRun::of_command(command, None, None).is_some_and(|ran| ran.is_check());
    let is_output = !turn.is_call && command.contains('>') && !prints && !is_check;
    match &call.result {
        Some(_) if is_output => *body = Body::notice(NoticeKind::Info, ""),
        // It is still running, and may be the very command that asks.
        None => *body = Body::notice(NoticeKind::Info, ""),
        // A log has no exit codes, so its output decides, as for a command that the user ran.
        Some(result) if turn.result.is_none() && result.outcome == Outcome::Ok => {
            let next = replay.turns.get(index + 1).filter(|next| next.class == Class::Tool && !next.is_call);
            let output = match result.content.text.trim() {
                "" => &next.map(|next| next.text()).transpose()?.unwrap_or_default(),
                _ => &result.content.text,
            };
            *body = Body::notice(
                NoticeKind::Shell,
                format!("$ {}\n{output}", command.trim().replace('\n', "; ")),
            );
        }
        Some(_) => {}
    }
    Ok(event)
}
