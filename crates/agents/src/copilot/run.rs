//! The lock files say which sessions a process has open, and their events say whether a turn is running.

use baton_state::Env;

use super::Copilot;
use super::live::open_sessions;
use crate::Error;
use crate::run::{Flags, Invocation, OpenSessions, Runner, Start};

const FLAGS: Flags = Flags {
    switches: "--allow-all --allow-all-tools --allow-all-paths --allow-all-urls --allow-all-mcp-server-instructions \
               --yolo --autopilot --plan --fleet --experimental --assisted-approval --banner --screen-reader \
               --plain-diff -s --silent --trust-folder --enable-memory --disallow-temp-dir --disable-builtin-mcps \
               --disable-client-telemetry --enable-all-github-mcp-tools --remote --remote-export --share-gist \
               --no-ask-user --no-auto-update --no-bash-env --no-color --no-custom-instructions --no-experimental \
               --no-mouse --no-remote --no-remote-export",
    lists: "--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url --deny-url",
    first_only: "-i --interactive -p --prompt -r --resume --continue --session-id --connect -n --name --attachment",
};
const CHOOSE_A_SESSION: [&str; 5] = ["-r", "--resume", "--continue", "--session-id", "--connect"];

impl Runner for Copilot {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        Ok(OpenSessions::invocation(env, start, &CHOOSE_A_SESSION, "--interactive", open_sessions))
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}
