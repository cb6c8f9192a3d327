//! A process, told from a later one that has the same id.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::table;
use crate::platform::IS_LINUX;

/// No agent starts a server or a hook through more layers than this.
const MAX_ANCESTORS: usize = 8;
const SHELLS: [&str; 10] = ["sh", "ash", "bash", "cmd", "dash", "fish", "ksh", "powershell", "pwsh", "zsh"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// In clock ticks since the machine started on Linux, and in seconds since 1970 elsewhere.
    pub started: u64,
}

/// A line of the system's table of processes.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub process: Process,
    pub parent: u32,
}

impl Row {
    /// Windows keeps the id of a parent that has ended, and gives that id out again.
    fn is_child_of(self, parent: Process) -> bool {
        self.parent == parent.pid && self.process != parent && self.process.started >= parent.started
    }
}

impl Process {
    /// `None` if it has ended.
    pub fn find(pid: u32) -> Option<Self> {
        table::row(pid).map(|row| row.process)
    }

    /// This process's parent, and then its parents.
    pub fn ancestors() -> Vec<Self> {
        let parent =
            |child: &Row| table::row(child.parent).filter(|parent| child.is_child_of(parent.process));
        let chain = std::iter::successors(table::row(std::process::id()), parent);
        chain.skip(1).map(|row| row.process).take(MAX_ANCESTORS).collect()
    }

    /// The nearest of `ancestors` that is not a shell running one command.
    pub fn first_non_shell(ancestors: &[Self]) -> Option<Self> {
        ancestors.iter().copied().find(|process| !runs_one_command(&process.command_line()))
    }

    /// The user's processes that work in `dir`.
    pub fn all_in(dir: &Path) -> Vec<Self> {
        table::working_in(dir)
    }

    /// This process, its children, their children and so on.
    pub fn with_descendants(self) -> Vec<Self> {
        let (rows, mut found, mut next) = (table::rows(), vec![self], 0);
        while let Some(&parent) = found.get(next).filter(|_| next < rows.len()) {
            found.extend(rows.iter().filter(|row| row.is_child_of(parent)).map(|row| row.process));
            next += 1;
        }
        found
    }

    /// Empty if they cannot be told, as on Windows.
    pub fn open_files(self) -> Vec<PathBuf> {
        table::open_files(self.pid).unwrap_or_default()
    }

    /// Empty if it cannot be told.
    pub fn command_line(self) -> Vec<String> {
        table::command_line(self.pid).unwrap_or_default()
    }

    pub fn is_alive(self) -> bool {
        Self::find(self.pid) == Some(self)
    }

    /// Whether it can have written a record of itself at `written`. On Linux such a record has the process's
    /// `start`, which is exact.
    pub fn can_have_written(self, start: Option<u64>, written: SystemTime) -> bool {
        match IS_LINUX {
            true => start.is_none_or(|start| start == self.started),
            false => written.duration_since(UNIX_EPOCH).is_ok_and(|time| time.as_secs() + 1 >= self.started),
        }
    }
}

fn runs_one_command(words: &[String]) -> bool {
    let [program, flags, ..] = words else { return false };
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let name = name.trim_end_matches(".exe");
    SHELLS.contains(&name) && flags.starts_with(if name == "cmd" { '/' } else { '-' })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_counts_only_while_it_runs_one_command() {
        let runs = |line: &str| runs_one_command(&line.split(' ').map(str::to_owned).collect::<Vec<_>>());
        assert!(
            runs("/bin/sh -c baton")
                && runs(r"C:\Windows\CMD.EXE /d /c baton")
                && runs("pwsh.exe -Command x")
        );
        assert!(!runs("bash") && !runs("bash /usr/bin/agent") && !runs("node -e x"));
    }

    #[test]
    fn a_child_is_found_until_it_has_ended() {
        let shell = if cfg!(windows) { "cmd" } else { "sh" };
        let piped = std::process::Stdio::piped;
        let mut child = std::process::Command::new(shell).stdin(piped()).stdout(piped()).spawn().unwrap();
        let (own, found) = (Process::find(std::process::id()).unwrap(), Process::find(child.id()).unwrap());
        assert!(own.with_descendants().contains(&found) && found.is_alive());
        assert!(found.can_have_written(Some(found.started), SystemTime::now()));
        assert!(!found.can_have_written(Some(found.started + 1), UNIX_EPOCH));
        child.wait().unwrap();
        assert!(!found.is_alive());
    }
}
