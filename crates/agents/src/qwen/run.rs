//! `sessions/<pid>.json` follows a window through `/clear` and `/resume`. A headless run has no such file.

use baton_state::Env;

use super::Qwen;
use super::live::open_sessions;
use crate::Error;
use crate::run::{Flags, Invocation, OpenSessions, Runner, Start};

const FLAGS: Flags = Flags {
    switches: "-y --yolo -s --sandbox -d --debug --bare --safe-mode --insecure --chat-recording --experimental-lsp \
               --openai-logging --screen-reader --telemetry --telemetry-log-prompts --include-partial-messages \
               --restore-ask-user-question",
    lists: "--allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --core-tools \
            --exclude-tools --disabled-slash-commands --fallback-model",
    first_only: "-p --prompt -i --prompt-interactive -c --continue -r --resume --session-id --fork-session --worktree",
};
const CHOOSE_A_SESSION: [&str; 5] = ["-c", "--continue", "-r", "--resume", "--session-id"];

impl Runner for Qwen {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        Ok(OpenSessions::invocation(env, start, &CHOOSE_A_SESSION, "--prompt-interactive", open_sessions))
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}
