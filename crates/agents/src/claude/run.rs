//! `sessions/<pid>.json` follows a window through `/clear` and `/resume`, and says whether it is busy.

use baton_os::process::Process;
use baton_state::Env;

use super::Claude;
use crate::Error;
use crate::live::Registry;
use crate::run::{Activity, Flags, Invocation, Observer, Runner, SessionState, Start};

const FLAGS: Flags = Flags {
    switches: "--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief \
               --chrome --dangerously-skip-permissions --disable-slash-commands --ide --no-chrome --restricted \
               --safe-mode --strict-mcp-config --verbose",
    lists: "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --mcp-config \
            --tools",
    first_only: "-c --continue -r --resume --fork-session --session-id --from-pr --teleport -n --name \
                 -w --worktree --tmux --file",
};
const CHOOSE_A_SESSION: [&str; 6] = ["-c", "--continue", "-r", "--resume", "--session-id", "--from-pr"];

impl Runner for Claude {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        let new_id = start.new_headless_id(&CHOOSE_A_SESSION);
        let mut before = Vec::from_iter(start.is_headless.then_some("--print"));
        before.extend(start.session.into_iter().flat_map(|id| ["--resume", id]));
        before.extend(new_id.iter().flat_map(|id| ["--session-id", id]));
        let after = start.typed_prompt().map(|prompt| vec!["--", prompt]).unwrap_or_default();
        let arguments = start.between(&before, &after);
        let known = start.session.map(str::to_owned).or(new_id);
        let last = known.map(|id| SessionState { id, activity: Activity::Working, process: None });
        Ok(Invocation::new(arguments, Registered { env: env.clone(), last }))
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}

struct Registered {
    env: Env,
    last: Option<SessionState>,
}

impl Observer for Registered {
    fn sessions(&mut self, processes: &[Process]) -> Vec<SessionState> {
        let state = |process: &Process| {
            let entry = Registry::of(&super::root(&self.env)).entry(*process)?;
            let activity = match entry["status"].as_str() {
                Some("busy" | "waiting") => Activity::Working,
                Some("shell") => Activity::InBackground,
                _ => Activity::Idle,
            };
            Some(SessionState {
                id: entry["sessionId"].as_str()?.to_owned(),
                activity,
                process: Some(*process),
            })
        };
        // Only ever one process: a Claude Code that this one started is another window.
        let own = self.last.as_ref().and_then(|last| last.process);
        let now = own.as_ref().map_or_else(|| processes.iter().find_map(state), state);
        self.last = now.or(self.last.take());
        self.last.iter().cloned().collect()
    }
}
