//! A process, told from a later one that has the same id.

use serde::{Deserialize, Serialize};

/// No agent starts a server or a hook through more layers than this.
const MOST_ANCESTORS: usize = 8;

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
        chain.map(|(process, _)| process).take(MOST_ANCESTORS).collect()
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
