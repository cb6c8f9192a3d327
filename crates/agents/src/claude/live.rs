//! Claude Code keeps `sessions/<pid>.json` for each process, which names its session and its inbox.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use baton_os::ipc::{HAS_UNIX_SOCKETS, Stream};
use baton_os::process::Process;
use baton_session::{Action, NoticeKind, frame};
use baton_state::Env;
use serde_json::json;

use super::{Claude, root};
use crate::live::{
    Admission, CallerHints, CallingSession, HookPhase, HookSpec, Messenger, PluginFile, Push, PushError,
    Registry, Running, TurnState,
};
use crate::read::json::Json;

const WRAPPER: &str = "cross-session-message";
const CONTINUATION: &str = "Your claude.ai usage limit has reset.";
const WRITE_LIMIT: Duration = Duration::from_secs(5);
const HOOKS: &[HookSpec] = &[
    HookSpec::on("SessionStart", HookPhase::Opened),
    HookSpec::on("UserPromptSubmit", HookPhase::TurnStart),
    HookSpec::on("PostToolUse", HookPhase::WithinTurn),
    HookSpec::on("PreCompact", HookPhase::Milestone),
    HookSpec::on("SessionEnd", HookPhase::Ending),
];
/// Claude Code loads a plugin from the skills folder with no further setting.
const PLUGIN: &[PluginFile] = &[
    PluginFile { path: "skills/baton-hint/hooks/hint.ts", source: include_str!("hint.ts") },
    PluginFile {
        path: "skills/baton-hint/hooks/hooks.json",
        source: r#"{ "description": "Written by `baton setup`", "modules": ["./hint.ts"] }"#,
    },
    PluginFile {
        path: "skills/baton-hint/.claude-plugin/plugin.json",
        source: r#"{ "name": "baton", "description": "Shows how to go on at a usage limit. Written by `baton setup`" }"#,
    },
];

impl Messenger for Claude {
    fn action(&self, tool: &str, input: Json<'_>) -> Option<Action> {
        super::tools::read(tool, input)
    }

    fn running(&self, env: &Env) -> Vec<Running> {
        Registry::of(&root(env)).processes().filter_map(|process| registered(env, process)).collect()
    }

    fn has_window(&self, env: &Env, id: &str) -> Option<bool> {
        Some(self.running(env).iter().any(|open| open.id == id))
    }

    /// No token is sent, so the session treats the message as any other from outside.
    fn push(&self, env: &Env, session: &Running, push: Push<'_>) -> Result<(), PushError> {
        // The inbox drops a message for another session without a word, and `/clear` makes another.
        let now = session.process.filter(|process| process.is_alive()).and_then(|it| registered(env, it));
        let inbox = now.filter(|now| now.id == session.id).and_then(|now| now.route);
        let inbox = inbox.ok_or_else(|| PushError::NotSent("the session is no longer open".to_owned()))?;
        let mut socket = Stream::connect(inbox)
            .and_then(|socket| socket.set_write_timeout(Some(WRITE_LIMIT)).map(|()| socket))
            .map_err(|error| PushError::NotSent(format!("cannot reach Claude Code's inbox: {error}")))?;
        let message = json!({ "role": "user", "content": wrapped(push) });
        let line = json!({ "type": "user", "session_id": session.id, "message": message });
        socket
            .write_all(format!("{line}\n").as_bytes())
            .map_err(|error| PushError::Uncertain(format!("cannot write to Claude Code's inbox: {error}")))
    }

    /// The server's own `CLAUDE_CODE_SESSION_ID` goes stale at `/clear`. The registry does not.
    fn caller(&self, env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
        // Only the nearest: a Claude Code that another one started is not that other one.
        match Process::first_non_shell(hints.ancestors).and_then(|process| registered(env, process)) {
            Some(Running { id, process, .. }) => CallingSession::Session { id, process },
            None => CallingSession::AsAnnounced,
        }
    }

    fn is_exclusive(&self) -> bool {
        true
    }

    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }

    fn admission(&self, env: &Env, session: &Running, permission_mode: Option<&str>) -> Admission {
        super::inbound::admission(env, session, permission_mode)
    }

    fn is_continuation(&self, prompt: &str) -> bool {
        prompt.starts_with(CONTINUATION)
    }

    fn plugin(&self) -> &'static [PluginFile] {
        PLUGIN
    }

    /// The screen has only the first line of a message, which is the frame's tag.
    fn folded<'a>(&self, prompt: &'a str) -> Option<&'a str> {
        let (_, inside) = prompt.strip_prefix(&format!("<{WRAPPER} "))?.split_once('\n')?;
        let (kind, text) = frame::unwrap(inside.trim_end().strip_suffix(&format!("</{WRAPPER}>"))?)?;
        let (_sender, text) = text.split_once('\n')?;
        (kind == NoticeKind::Peer).then_some(text)
    }

    fn guard_context(&self, context: &mut String) {
        frame::escape_tag(context, "system-reminder");
    }
}

fn registered(env: &Env, process: Process) -> Option<Running> {
    let entry = Registry::of(&root(env)).entry(process)?;
    let text = |key: &str| entry[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let route = text("messagingSocketPath").filter(|path| HAS_UNIX_SOCKETS && Path::new(path).is_absolute());
    let turn = entry["status"].as_str().map(|status| match status {
        "busy" => TurnState::Working,
        "waiting" => TurnState::Waiting,
        _ => TurnState::Idle,
    });
    Some(Running { id: text("sessionId")?, cwd: text("cwd"), process: Some(process), route, turn })
}

/// The wrapper is what makes the screen show the sender.
fn wrapped(push: Push<'_>) -> String {
    let words = push.sender.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let name: String = if name.is_empty() { "baton" } else { &name }.chars().take(60).collect();
    let mut text = push.text.to_owned();
    for tag in [WRAPPER, "system-reminder"] {
        frame::escape_tag(&mut text, tag);
    }
    format!("<{WRAPPER} from-name=\"{name}\">\n{text}\n</{WRAPPER}>")
}
