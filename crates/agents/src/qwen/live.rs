//! Qwen Code keeps `sessions/<pid>.json` for each window. It gives its MCP servers a socket and a token with which
//! to wake that window, so baton's own server delivers the messages.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use baton_os::ipc::{HAS_UNIX_SOCKETS, Stream};
use baton_os::platform;
use baton_os::process::Process;
use baton_session::Action;
use baton_session::frame;
use baton_session::text::one_line;
use baton_state::Env;
use serde_json::json;
use uuid::Uuid;

use super::{Qwen, root};
use crate::live::{
    Admission, CallerHints, CallingSession, HookPhase, HookSpec, Messenger, Push, PushError, Registry,
    Running,
};
use crate::read::json::Json;
use crate::read::side_file;

const SOCKET_VARIABLE: &str = "QWEN_CODE_MESSAGING_SOCKET";
const TOKEN_VARIABLE: &str = "QWEN_CODE_MESSAGING_TOKEN";
const SYSTEM_FOLDER: &str =
    platform::pick("/etc/qwen-code", "/Library/Application Support/QwenCode", r"C:\ProgramData\qwen-code");
const PREVIEW_CHARS: usize = 120;
const WRITE_LIMIT: Duration = Duration::from_secs(5);
const HOOKS: &[HookSpec] = &[
    HookSpec::on("SessionStart", HookPhase::Opened),
    HookSpec::on("UserPromptSubmit", HookPhase::TurnStart),
    HookSpec::on("PostToolUse", HookPhase::WithinTurn),
    HookSpec::on("PreCompact", HookPhase::Milestone),
    HookSpec::on("SessionEnd", HookPhase::Ending),
];

impl Messenger for Qwen {
    fn action(&self, tool: &str, input: Json<'_>) -> Option<Action> {
        super::tools::read(tool, input)
    }

    fn running(&self, env: &Env) -> Vec<Running> {
        Registry::of(&root(env)).processes().filter_map(|process| registered(env, process)).collect()
    }

    fn has_window(&self, env: &Env, id: &str) -> Option<bool> {
        Some(self.running(env).iter().any(|open| open.id == id))
    }

    fn is_woken_by_server(&self, env: &Env) -> bool {
        HAS_UNIX_SOCKETS && env.var(SOCKET_VARIABLE).is_some() && accepts_messages(env, env.cwd())
    }

    fn push(&self, env: &Env, session: &Running, push: Push<'_>) -> Result<(), PushError> {
        let route =
            env.var(SOCKET_VARIABLE).zip(env.var(TOKEN_VARIABLE)).filter(|_| self.is_woken_by_server(env));
        let (path, token) =
            route.ok_or_else(|| PushError::NotSent("Qwen Code takes no message from here".to_owned()))?;
        let mut socket = Stream::connect(path)
            .and_then(|socket| socket.set_write_timeout(Some(WRITE_LIMIT)).map(|()| socket))
            .map_err(|error| PushError::NotSent(format!("cannot reach Qwen Code's inbox: {error}")))?;
        let mut text = format!("{}\n\n{}", preview(push.text), push.text);
        self.guard_context(&mut text);
        let message = json!({
            "msgV": 1,
            "msgId": Uuid::new_v4().to_string(),
            "type": "user",
            "fromName": push.sender,
            "toSessionId": session.id,
            "message": { "role": "user", "content": text },
        });
        let lines = format!("{}\n{message}\n", json!({ "msgV": 1, "type": "auth", "token": token }));
        socket
            .write_all(lines.as_bytes())
            .map_err(|error| PushError::Uncertain(format!("cannot write to Qwen Code's inbox: {error}")))
    }

    /// The server's own `QWEN_CODE_SESSION_ID` goes stale at `/clear`. The registry does not.
    fn caller(&self, env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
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

    /// It also calls `UserPromptSubmit` after each batch of tools, with no prompt.
    fn wants_hook(&self, input: Json<'_>) -> bool {
        input.text("hook_event_name") != "UserPromptSubmit" || !input.text("prompt").trim().is_empty()
    }

    fn admission(&self, env: &Env, session: &Running, _permission_mode: Option<&str>) -> Admission {
        let cwd = session.cwd.as_deref().map_or(env.cwd(), Path::new);
        if accepts_messages(env, cwd) { Admission::All } else { Admission::Nothing }
    }

    /// It escapes `<` and not `&`, so a tag that was escaped would read the same as the frame's own.
    fn guard_context(&self, context: &mut String) {
        *context = context.replace('&', "&amp;");
    }
}

/// The screen shows only the start of a message, which would be the frame's own words. Qwen Code marks all of the
/// message as not the user's.
fn preview(framed: &str) -> String {
    let said = frame::unwrap(framed).and_then(|(_, text)| text.split_once('\n'));
    one_line(said.map_or("", |(_sender, said)| said), PREVIEW_CHARS)
}

pub(super) fn open_sessions(env: &Env) -> Vec<(String, Process)> {
    Qwen.running(env).into_iter().filter_map(|open| Some((open.id, open.process?))).collect()
}

/// The strictest file decides.
fn accepts_messages(env: &Env, cwd: &Path) -> bool {
    let system = env
        .path_var("QWEN_CODE_SYSTEM_SETTINGS_PATH")
        .unwrap_or(Path::new(SYSTEM_FOLDER).join("settings.json"));
    let projects = cwd.ancestors().map(|dir| dir.join(".qwen/settings.json"));
    projects.chain([system, root(env).join("settings.json")]).all(|path| {
        let agents = side_file::json(&path)["agents"].take();
        let inbound = &agents["crossSessionInbound"];
        (inbound.is_null() || inbound == "accept") && agents["crossSessionMessaging"] != false
    })
}

fn registered(env: &Env, process: Process) -> Option<Running> {
    let entry = Registry::of(&root(env)).entry(process)?;
    let text = |key: &str| entry[key].as_str().map(str::to_owned);
    Some(Running { id: text("sessionId")?, cwd: text("cwd"), process: Some(process), ..Running::default() })
}
