//! A process, told from a later one that has the same id.

use serde::{Deserialize, Serialize};

/// No agent starts a server or a hook through more layers than this.
const MAX_ANCESTORS: usize = 8;
const SHELLS: [&str; 7] = ["sh", "ash", "bash", "dash", "fish", "ksh", "zsh"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// In the system's own unit.
    pub started: u64,
}

impl Process {
    /// `None` if it has ended.
    pub fn find(pid: u32) -> Option<Self> {
        describe(pid).map(|(process, _)| process)
    }

    /// This process's parent, and then its parents.
    pub fn ancestors() -> Vec<Self> {
        let first = describe(std::os::unix::process::parent_id());
        let chain = std::iter::successors(first, |(_, parent)| describe(*parent));
        chain.map(|(process, _)| process).take(MAX_ANCESTORS).collect()
    }

    /// The agent that runs a hook or a server: the nearest of its ancestors that is not a shell's `-c`.
    pub fn agent_among(ancestors: &[Self]) -> Option<Self> {
        let is_shell = |words: &[String]| match words {
            [program, flags, ..] => {
                let name = program.rsplit('/').next().unwrap_or_default();
                SHELLS.contains(&name) && flags.starts_with('-')
            }
            _ => false,
        };
        ancestors.iter().copied().find(|process| !is_shell(&process.command_line()))
    }

    /// The user's processes that work in `dir`. `None` on a system that does not say.
    pub(crate) fn all_in(dir: &std::path::Path) -> Option<Vec<Self>> {
        let all = std::fs::read_dir("/proc").ok()?.flatten();
        let here = all.filter(|entry| entry.path().join("cwd").read_link().is_ok_and(|cwd| cwd == dir));
        Some(here.filter_map(|entry| Self::find(entry.file_name().to_str()?.parse().ok()?)).collect())
    }

    /// Empty if it cannot be told.
    pub(crate) fn command_line(self) -> Vec<String> {
        command_line(self.pid).unwrap_or_default()
    }

    pub fn is_alive(self) -> bool {
        Self::find(self.pid) == Some(self)
    }
}

/// The process, and its parent's id.
#[cfg(target_os = "linux")]
fn describe(pid: u32) -> Option<(Process, u32)> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name comes second, in brackets, and may hold anything.
    let fields: Vec<&str> =
        std::str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?).ok()?.split_whitespace().collect();
    let process = Process { pid, started: fields.get(19)?.parse().ok()? };
    (!["Z", "X"].contains(&fields[0])).then_some((process, fields[1].parse().ok()?))
}

#[cfg(not(target_os = "linux"))]
fn describe(pid: u32) -> Option<(Process, u32)> {
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps.env_clear().args(["-o", "ppid=,lstart=", "-p", &pid.to_string()]).output().ok()?;
    let (parent, started) = std::str::from_utf8(&output.stdout).ok()?.trim().split_once(' ')?;
    Some((Process { pid, started: baton_session::text::hash(started.trim()) }, parent.parse().ok()?))
}

#[cfg(target_os = "linux")]
fn command_line(pid: u32) -> Option<Vec<String>> {
    let line = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect())
}

#[cfg(not(target_os = "linux"))]
fn command_line(pid: u32) -> Option<Vec<String>> {
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps.env_clear().args(["-ww", "-o", "args=", "-p", &pid.to_string()]).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).split_whitespace().map(str::to_owned).collect())
}
