//! What a session shows of its last test or build, for holding a claim of `DONE` against it.

use std::path::Path;

use baton_session::text::{absolute_path, count};
use baton_session::{Action, Body, CheckStatus, NoticeKind, Outcome};

use super::render::inline;
use super::replay::Replay;
use super::runtime::Step;
use super::save::Handoff;
use super::shell::{self, Setting};
use super::turn::{Class, Turn};

pub(super) const COMMAND_CHARS: usize = 200;
const MOST_NAMED: usize = 10;

pub(super) struct LastCheck {
    pub step: Step,
    /// Why the work does not count as done. Each cites turns by `seq`.
    pub objections: Vec<String>,
    pub is_unclear: bool,
}

/// A shell command that has a result.
struct Command {
    text: String,
    directory: Option<String>,
    outcome: Outcome,
}

/// `None` if the session ran no test or build. Changes inside `root`, such as to the contract, do not count.
pub(super) fn last_check(handoff: &Handoff, root: &Path) -> Option<LastCheck> {
    let cwd = handoff.details.cwd.as_deref();
    let mut replay = Replay::of(&handoff.turns);
    let mut commands: Vec<Option<Command>> =
        (0..replay.turns.len()).map(|index| as_evidence(&mut replay, index)).collect();
    let check = replay.brief(cwd, &handoff.details.subagent_changes).last_check?;
    let ran = format!("`{}` (seq {})", inline(&check.command, COMMAND_CHARS), replay.seq(check.event));
    let mut objections = match check.status {
        CheckStatus::Failed => vec![format!("the last test or build failed: {ran}")],
        CheckStatus::Interrupted => vec![format!("the last test or build was interrupted: {ran}")],
        CheckStatus::Passed | CheckStatus::Unknown => Vec::new(),
    };

    let real_root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let is_work = |path: &String| {
        ![root, &real_root].iter().any(|root| Path::new(path).starts_with(root.join("projects")))
    };
    let changed: Vec<&String> = check.files_changed_after.iter().filter(|it| is_work(it)).collect();
    let entries = replay.events.outline().entries;
    let cited = |path: &&String| {
        let changes_it = |at: &usize| entries[*at].changed_paths().any(|it| absolute_path(cwd, it) == **path);
        let when =
            (check.event..entries.len()).rfind(changes_it).map(|at| format!("seq {}", replay.seq(at + 1)));
        format!(
            "{} ({})",
            inline(path, COMMAND_CHARS),
            when.as_deref().unwrap_or("by a subagent or an earlier session")
        )
    };
    let in_all = changed.len().saturating_add(check.more_files_changed_after);
    if in_all > 0 {
        let named: Vec<String> = changed.iter().take(MOST_NAMED).map(cited).collect();
        objections.push(format!("{} changed after {ran}: {}", count(in_all, "file"), named.join(", ")));
    }
    let by_shell = commands.iter().enumerate().skip(check.event - 1).filter_map(|(index, command)| {
        let Command { text, directory, outcome } = command.as_ref()?;
        // A log's tool turn may be output, in which `>` redirects nothing.
        let prints = |name: &&str| ["cat", "echo", "printf", "sed"].contains(name);
        if replay.turns[index].call.is_none()
            && text.contains('>')
            && text.split(' ').next().filter(prints).is_none()
        {
            return None;
        }
        let setting = Setting { project: cwd, directory: directory.as_deref() };
        let changes = || shell::changes(text, setting, *outcome == Outcome::Failed);
        (*outcome != Outcome::Interrupted && changes().iter().any(is_work))
            .then(|| format!("`{}` (seq {})", inline(text, COMMAND_CHARS), replay.seq(index + 1)))
    });
    let by_shell: Vec<String> = by_shell.collect();
    if !by_shell.is_empty() {
        let named = by_shell[..by_shell.len().min(MOST_NAMED)].join(", ");
        objections.push(format!("{} changed files after {ran}: {named}", count(by_shell.len(), "command")));
    }
    // Relative, so that it still holds where the project has moved.
    let directory = commands.swap_remove(check.event - 1).and_then(|it| it.directory).map(|dir| {
        let inside = cwd.and_then(|cwd| Path::new(&dir).strip_prefix(cwd).ok());
        inside.map_or_else(|| dir.clone(), |rest| rest.to_string_lossy().into_owned())
    });
    let step = Step { command: check.command, directory: directory.filter(|dir| !dir.is_empty()) };
    Some(LastCheck { step, objections, is_unclear: check.status == CheckStatus::Unknown })
}

/// Puts one event in the form that the brief judges rightly. Returns its command, if it has one.
fn as_evidence(replay: &mut Replay<'_>, index: usize) -> Option<Command> {
    let (turn, body) = (replay.turns[index], &mut replay.events.0[index].body);
    let Body::Tool(call) = body else { return None };
    let (command, directory) = match &call.action {
        Action::Shell { command, workdir } => (command.clone(), workdir.clone()),
        _ => (call.input.as_str().filter(|_| turn.call.is_none())?.to_owned(), None),
    };
    let outcome = call.result.as_ref().map(|result| result.outcome);
    match &call.result {
        // It is still running, and may be the very command that asks.
        None => *body = Body::notice(NoticeKind::Info, ""),
        // A log has no exit codes, so its output decides, as for a command that the user ran.
        Some(result) if turn.result.is_none() && result.outcome == Outcome::Ok => {
            let is_text = |next: &&&Turn| next.class == Class::Tool && next.call.is_none();
            let next = replay.turns.get(index + 1).filter(is_text).map_or("", |next| &next.text);
            let output = if result.content.text.trim().is_empty() { next } else { &result.content.text };
            *body = Body::notice(
                NoticeKind::Shell,
                format!("$ {}\n{output}", command.trim().replace('\n', "; ")),
            );
        }
        Some(_) => {}
    }
    Some(Command { text: command, directory, outcome: outcome? })
}
