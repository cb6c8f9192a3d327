//! Claude Code keeps `sessions/<pid>.json` for each process, which names its session and its inbox.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use baton_session::{NoticeKind, frame};
use baton_state::Env;
use serde_json::{Value, json};

use super::{Claude, root, screen, settings};
use crate::json::with_parsed;
use crate::live::{Caller, Evidence, HookCall, HookSpec, Live, Moment, Process, Push, PushError, Running};
use crate::{Error, side_file};

const WRAPPER: &str = "cross-session-message";
const WRITE_LIMIT: Duration = Duration::from_secs(5);
const HOOKS: &[HookSpec] = &[
    HookSpec::on("SessionStart", Moment::Opened),
    HookSpec::on("UserPromptSubmit", Moment::TurnStart),
    HookSpec::on("PostToolUse", Moment::WithinTurn),
    HookSpec::on_error("StopFailure", "rate_limit", Moment::RateLimited),
    HookSpec::on("PreCompact", Moment::Milestone),
    HookSpec::on("SessionEnd", Moment::Milestone),
];

impl Live for Claude {
    fn running(&self, env: &Env) -> Vec<Running> {
        let files = std::fs::read_dir(root(env).join("sessions")).into_iter().flatten().flatten();
        let pids = files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
        pids.filter_map(|pid| registered(env, Process::find(pid)?)).collect()
    }

    /// No token is sent, so the session treats the message as any other from outside.
    fn push(&self, env: &Env, session: &Running, push: Push<'_>) -> Result<(), PushError> {
        // The inbox drops a message for another session without a word, and `/clear` makes another.
        let now = session.process.filter(|process| process.is_alive()).and_then(|it| registered(env, it));
        let inbox = now.filter(|now| now.id == session.id).and_then(|now| now.route);
        let inbox = inbox.ok_or_else(|| PushError::NotSent("the session is no longer open".to_owned()))?;
        let mut socket = UnixStream::connect(inbox)
            .and_then(|socket| socket.set_write_timeout(Some(WRITE_LIMIT)).map(|()| socket))
            .map_err(|error| PushError::NotSent(format!("cannot reach Claude Code's inbox: {error}")))?;
        let message = json!({ "role": "user", "content": wrapped(push) });
        let line = json!({ "type": "user", "session_id": session.id, "message": message });
        socket
            .write_all(format!("{line}\n").as_bytes())
            .map_err(|error| PushError::Uncertain(format!("cannot write to Claude Code's inbox: {error}")))
    }

    /// The server's own `CLAUDE_CODE_SESSION_ID` goes stale at `/clear`. The registry does not.
    fn caller(&self, env: &Env, evidence: &mut Evidence<'_>) -> Caller {
        // Only the nearest: a Claude Code that another one started is not that other one.
        match Process::agent_among(evidence.ancestors).and_then(|process| registered(env, process)) {
            Some(Running { id, process, .. }) => Caller::Session { id, process },
            None => Caller::AsAnnounced,
        }
    }

    fn is_exclusive(&self) -> bool {
        true
    }

    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }

    fn refuses_messages(&self, env: &Env) -> bool {
        settings(env)["crossSessionInbound"] == "refuse"
    }

    fn show(&self, env: &Env, call: &HookCall, line: &str) -> Result<(), Error> {
        screen::show(env, call, line)
    }

    fn intercept(&self, env: &Env, call: &HookCall) -> Option<Value> {
        screen::intercept(env, call)
    }

    /// The screen has only the first line of a message, which is the frame's tag.
    fn folded<'a>(&self, prompt: &'a str) -> Option<&'a str> {
        let (_, inside) = prompt.strip_prefix(&format!("<{WRAPPER} "))?.split_once('\n')?;
        let (kind, text) = frame::unwrap(inside.trim_end().strip_suffix(&format!("</{WRAPPER}>"))?)?;
        let (_sender, text) = text.split_once('\n')?;
        (kind == NoticeKind::Peer).then_some(text)
    }

    fn guard_context(&self, context: &mut String) {
        frame::disarm_tag(context, "system-reminder");
    }

    fn location_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_CONFIG_DIR"]
    }
}

fn entry(env: &Env, process: Process) -> String {
    side_file::text(&root(env).join(format!("sessions/{}.json", process.pid)))
}

/// False for `claude -p`, and for a program that drives it.
pub(super) fn has_screen(env: &Env, session: &Running) -> bool {
    let entry = session.process.map(|process| entry(env, process)).unwrap_or_default();
    with_parsed(entry, |entry| !entry.text("entrypoint").starts_with("sdk")) == Some(true)
}

fn registered(env: &Env, process: Process) -> Option<Running> {
    with_parsed(entry(env, process), |entry| {
        // A process that was killed leaves its file, and its id is given out again.
        let started = entry.count("procStart").or_else(|| entry.text("procStart").parse().ok());
        if cfg!(target_os = "linux") && started.is_some_and(|started| started != process.started) {
            return None;
        }
        Some(Running {
            id: entry.string("sessionId")?,
            cwd: entry.string("cwd"),
            process: Some(process),
            route: entry.string("messagingSocketPath").filter(|path| Path::new(path).is_absolute()),
        })
    })?
}

/// The wrapper is what makes the screen show the sender.
pub(super) fn wrapped(push: Push<'_>) -> String {
    let words = push.sender.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let name: String = if name.is_empty() { "baton" } else { &name }.chars().take(60).collect();
    let mut text = push.text.to_owned();
    for tag in [WRAPPER, "system-reminder"] {
        frame::disarm_tag(&mut text, tag);
    }
    format!("<{WRAPPER} from-name=\"{name}\">\n{text}\n</{WRAPPER}>")
}
