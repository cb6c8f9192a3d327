//! An open session has the file `inuse.<pid>.lock` in its folder. Only an experimental extension could wake it, so
//! messages come through hooks.

use baton_os::process::Process;
use baton_session::frame;
use baton_state::Env;
use serde_json::json;

use super::{Copilot, SESSION_VARIABLE, sessions_dir, workspace};
use crate::live::{CallerHints, CallingSession, HookPhase, HookSpec, Messenger, Running};

const HOOKS: &[HookSpec] = &[
    HookSpec::on("UserPromptSubmit", HookPhase::TurnStart),
    HookSpec::on("PostToolUse", HookPhase::WithinTurn),
    HookSpec::on("PreCompact", HookPhase::Milestone),
    HookSpec::on("SessionEnd", HookPhase::Ending),
];

impl Messenger for Copilot {
    fn running(&self, env: &Env) -> Vec<Running> {
        let running = |(id, process): (String, Process)| {
            let cwd = workspace(&sessions_dir(env).join(&id))["cwd"].as_str().map(str::to_owned);
            Running { id, cwd, process: Some(process), ..Running::default() }
        };
        open_sessions(env).into_iter().map(running).collect()
    }

    fn has_window(&self, env: &Env, id: &str) -> Option<bool> {
        Some(holder(env, id).is_some())
    }

    fn lists_all_of(&self, _process: Process) -> bool {
        true
    }

    /// Each session has a server of its own.
    fn caller(&self, env: &Env, hints: &mut CallerHints<'_>) -> CallingSession {
        env.var(SESSION_VARIABLE).map_or(CallingSession::AsAnnounced, |id| hints.session(id))
    }

    fn hooks(&self) -> &'static [HookSpec] {
        HOOKS
    }

    /// It takes the context only at the top level, and shows only a line of progress.
    fn hook_answer(&self, _event: &str, notice: &str, context: &str) -> String {
        let answer = if context.is_empty() { json!({}) } else { json!({ "additionalContext": context }) };
        format!("{}\n{answer}", json!({ "type": "progress", "message": notice }))
    }

    fn guard_context(&self, context: &mut String) {
        frame::escape_tag(context, "system_reminder");
    }
}

/// One process can have several.
pub(super) fn open_sessions(env: &Env) -> Vec<(String, Process)> {
    let folders = sessions_dir(env).read_dir().into_iter().flatten().flatten();
    let ids = folders.filter_map(|folder| folder.file_name().into_string().ok());
    ids.filter_map(|id| holder(env, &id).map(|process| (id, process))).collect()
}

fn holder(env: &Env, id: &str) -> Option<Process> {
    let files = sessions_dir(env).join(id).read_dir().ok()?.flatten();
    let pid = |name: &str| name.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok();
    let mut processes = files.filter_map(|file| Process::find(pid(file.file_name().to_str()?)?));
    // A process that was killed leaves its file, and its id is given out again.
    processes.find(|process| process.command_line().iter().take(2).any(|word| word.contains("copilot")))
}
