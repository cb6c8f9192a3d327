//! A thread on Codex's daemon is given a turn there. Any other gets its messages through Codex's queue.

use std::path::Path;
use std::time::Duration;

use baton_os::process::Process;
use baton_session::Action;
use baton_state::Env;
use serde_json::{Value, json};

use super::app_server::AppServer;
use super::daemon::Daemon;
use super::{Codex, locate, locks};
use crate::Discovery;
use crate::live::{
    CallerHints, CallingSession, HookPhase, HookSpec, Messenger, Push, PushError, Running, TurnState,
};
use crate::read::json::Json;
use crate::read::sqlite;

const DAEMON: &str = "daemon";
const QUEUE: &str = "queue";
const LIST_LIMIT: Duration = Duration::from_secs(2);
const PUSH_LIMIT: Duration = Duration::from_secs(20);
/// These end with their turn, and lose whatever was queued meanwhile.
const HEADLESS: [&str; 3] = ["exec", "e", "review"];
/// `SessionStart` would add nothing: it waits for the first prompt.
const HOOKS: &[HookSpec] = &[
    HookSpec::on("UserPromptSubmit", HookPhase::TurnStart),
    HookSpec::on("PostToolUse", HookPhase::WithinTurn),
    HookSpec::on("PermissionRequest", HookPhase::Asking),
    HookSpec::on("SessionEnd", HookPhase::Closed),
    HookSpec::on("PreCompact", HookPhase::Milestone),
];

impl Messenger for Codex {
    fn action(&self, tool: &str, input: Json<'_>) -> Option<Action> {
        // Hooks get Claude Code's name for the shell, and a patch in place of its command.
        match tool {
            "Bash" => super::tools::read("shell", input),
            "apply_patch" => super::tools::read(tool, input.first_of(&["command", "input"])),
            _ => None,
        }
    }

    fn running(&self, env: &Env) -> Vec<Running> {
        let root = locate::root(env);
        let mut holders = locks::holders(&root);
        let mut daemon = Daemon::connect(&root, LIST_LIMIT);
        let mut running = Vec::new();
        if let Some(daemon) = &mut daemon {
            let about = daemon.request("server/diagnostics", json!({})).unwrap_or_default();
            let process = about["process"]["id"].as_u64().and_then(|pid| Process::find(pid.try_into().ok()?));
            let loaded = daemon.request("thread/loaded/list", json!({})).unwrap_or_default();
            for id in loaded["data"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                holders.retain(|(held, _)| held != id);
                running.extend(on_daemon(daemon, id).map(|thread| Running { process, ..thread }));
            }
        }
        running.extend(holders.into_iter().filter_map(|(id, process)| on_its_own(env, id, process)));
        running
    }

    /// The daemon keeps a thread for a minute after its window has closed, so a window is looked for too.
    fn has_window(&self, env: &Env, id: &str) -> Option<bool> {
        let Some(thread) = self.running(env).into_iter().find(|open| open.id == id) else {
            return Some(false);
        };
        let is_window = |process: &Process| {
            let words = process.command_line();
            words.first().is_some_and(|program| Path::new(program).file_stem() == Some("codex".as_ref()))
                && !words.iter().any(|word| word == "app-server")
        };
        let on_daemon = thread.process.is_some_and(|process| self.lists_all_of(process));
        let in_directory = thread.cwd.filter(|_| on_daemon).map(|cwd| Process::all_in(Path::new(&cwd)));
        Some(in_directory.is_none_or(|processes| processes.iter().any(is_window)))
    }

    /// The daemon outlives its threads.
    fn lists_all_of(&self, process: Process) -> bool {
        process.command_line().windows(3).any(|words| words == ["app-server", "--listen", "unix://"])
    }

    fn route_for(&self, _env: &Env, _id: &str, process: Process) -> Option<String> {
        queue_for(process)
    }

    fn push(&self, env: &Env, session: &Running, push: Push<'_>) -> Result<(), PushError> {
        let input = json!([{ "type": "text", "text": push.text }]);
        let params = json!({ "threadId": session.id, "input": input, "clientUserMessageId": push.id });
        let not_sent = |reason: &str| PushError::NotSent(reason.to_owned());
        if session.route.as_deref() == Some(DAEMON) {
            let daemon = Daemon::connect(&locate::root(env), PUSH_LIMIT);
            let mut daemon = daemon.ok_or_else(|| not_sent("Codex's daemon does not answer"))?;
            return daemon.request("turn/start", params).map(drop);
        }
        if !session.process.is_some_and(Process::is_alive) {
            return Err(not_sent("the session is no longer open"));
        }
        // `codex queue` does the same, but with the text on a command line, where any user can read it.
        let server = AppServer::start(env, env.home(), PUSH_LIMIT);
        let mut server = server.map_err(|error| not_sent(&error.describe()))?;
        let queued = server.request("thread/queue/add", params);
        queued
            .map(drop)
            .map_err(|_| PushError::Uncertain("Codex did not confirm thread/queue/add".to_owned()))
    }

    fn caller(&self, _env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
        match (hints.meta_text("threadId"), hints.meta_text("sessionId")) {
            (Some(thread), Some(root)) if thread != root => CallingSession::subagent(),
            (Some(thread), _) => hints.session(thread),
            (None, _) => CallingSession::Unknown("Codex did not name its thread in the call".to_owned()),
        }
    }

    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }
}

fn on_daemon(daemon: &mut Daemon, id: &str) -> Option<Running> {
    let answer = daemon.request("thread/read", json!({ "threadId": id })).ok()?;
    let thread = &answer["thread"];
    // An ephemeral thread is a side request, such as that for a title.
    (thread["parentThreadId"].is_null() && thread["ephemeral"] != true).then(|| Running {
        id: id.to_owned(),
        cwd: thread["cwd"].as_str().map(str::to_owned),
        process: None,
        route: (thread["canAcceptDirectInput"] != false).then(|| DAEMON.to_owned()),
        turn: thread["status"]["type"].as_str().map(|status| {
            match (status, thread["status"]["activeFlags"].get(0)) {
                // Each flag names something that it waits for.
                ("active", Some(_)) => TurnState::Waiting,
                ("active", None) => TurnState::Working,
                _ => TurnState::Idle,
            }
        }),
    })
}

/// A thread has no row before its first prompt.
fn on_its_own(env: &Env, id: String, process: Process) -> Option<Running> {
    let database = locate::database(env, &mut Discovery::default())?;
    let (cwd, source): (String, String) = sqlite::read(&database, |connection| {
        let query = "SELECT cwd, source FROM threads WHERE id = ?";
        connection.query_row(query, [&id], |row| Ok((row.get(0)?, row.get(1)?)))
    })
    .ok()?;
    let thread =
        Running { id, cwd: Some(cwd), process: Some(process), route: queue_for(process), turn: None };
    (!source.contains("subagent")).then_some(thread)
}

fn queue_for(process: Process) -> Option<String> {
    let words = process.command_line();
    let is_headless = words.iter().skip(1).any(|word| HEADLESS.contains(&word.as_str()));
    (!words.is_empty() && !is_headless).then(|| QUEUE.to_owned())
}
