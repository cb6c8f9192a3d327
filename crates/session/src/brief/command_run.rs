//! One shell call, judged as the brief judges it, for those who see events one at a time.

use super::{CheckStatus, status};
use crate::model::outcome_of;
use crate::shell::{Command, Key, Purpose};
use crate::{Action, ToolCall, ToolResult};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandRun {
    command: Command,
    pub status: CheckStatus,
}

impl CommandRun {
    /// `None` for any other call, and for a command that only looks.
    pub fn of(call: &ToolCall) -> Option<Self> {
        let Action::Shell { command, workdir } = &call.action else { return None };
        Self::of_command(command, workdir.as_deref(), call.result.as_ref())
    }

    /// `None` for a command that only looks.
    pub fn of_command(command: &str, workdir: Option<&str>, result: Option<&ToolResult>) -> Option<Self> {
        let command = Command::of(command, workdir);
        let (exit_code, output) =
            result.map_or((None, ""), |result| (result.exit_code, &result.content.text));
        (command.purpose != Purpose::Look).then(|| Self {
            status: status::of(&command, result.map(outcome_of), exit_code, output),
            command,
        })
    }

    /// Whether it tests, builds, lints or type-checks.
    pub fn is_check(&self) -> bool {
        self.command.purpose == Purpose::Check
    }

    /// Whether it runs all of `earlier` again. A run that names no directory may be in any.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let is_same = |old: &Key, new: &Key| {
            old.words == new.words && old.directory.zip(new.directory).is_none_or(|(old, new)| old == new)
        };
        earlier.command.keys.iter().all(|old| self.command.keys.iter().any(|new| is_same(old, new)))
    }
}
