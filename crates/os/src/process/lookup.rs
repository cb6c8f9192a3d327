//! A process, told from a later one that has the same id.

use std::path::PathBuf;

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

struct Description {
    process: Process,
    parent: u32,
    /// 0 in a container, if the group's leader is outside it.
    group: u32,
}

impl Process {
    /// `None` if it has ended.
    pub fn find(pid: u32) -> Option<Self> {
        describe(pid).map(|it| it.process)
    }

    /// This process's parent, and then its parents.
    pub fn ancestors() -> Vec<Self> {
        let first = describe(std::os::unix::process::parent_id());
        let chain = std::iter::successors(first, |child| describe(child.parent));
        chain.map(|it| it.process).take(MAX_ANCESTORS).collect()
    }

    /// The nearest of `ancestors` that is not a shell running a `-c` command.
    pub fn first_non_shell(ancestors: &[Self]) -> Option<Self> {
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
    pub fn all_in(dir: &std::path::Path) -> Option<Vec<Self>> {
        let all = std::fs::read_dir("/proc").ok()?.flatten();
        let here = all.filter(|entry| entry.path().join("cwd").read_link().is_ok_and(|cwd| cwd == dir));
        Some(here.filter_map(|entry| Self::find(entry.file_name().to_str()?.parse().ok()?)).collect())
    }

    /// This process, its children, their children and so on.
    pub fn with_descendants(self) -> Vec<Self> {
        let (parents, mut found, mut next) = (parents(), vec![self.pid], 0);
        while let Some(&parent) = found.get(next).filter(|_| next < parents.len()) {
            found.extend(parents.iter().filter(|(_, own)| *own == parent).map(|(pid, _)| *pid));
            next += 1;
        }
        found.into_iter().filter_map(Self::find).collect()
    }

    /// Empty if they cannot be told.
    pub fn open_files(self) -> Vec<PathBuf> {
        open_files(self.pid).unwrap_or_default()
    }

    /// Empty if it cannot be told.
    pub fn command_line(self) -> Vec<String> {
        command_line(self.pid).unwrap_or_default()
    }

    /// Whether it is in this process's group, which a shell treats as one job.
    pub(super) fn is_in_own_job(self) -> bool {
        describe(self.pid).zip(describe(std::process::id())).is_some_and(|(its, own)| its.group == own.group)
    }

    pub fn is_alive(self) -> bool {
        Self::find(self.pid) == Some(self)
    }
}

#[cfg(target_os = "linux")]
fn describe(pid: u32) -> Option<Description> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name comes second, in brackets, and may hold anything.
    let fields: Vec<&str> =
        std::str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?).ok()?.split_whitespace().collect();
    let process = Process { pid, started: fields.get(19)?.parse().ok()? };
    (!["Z", "X"].contains(&fields[0])).then_some(Description {
        process,
        parent: fields[1].parse().ok()?,
        group: fields[2].parse().ok()?,
    })
}

#[cfg(not(target_os = "linux"))]
fn describe(pid: u32) -> Option<Description> {
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps.env_clear().args(["-o", "ppid=,pgid=,lstart=", "-p", &pid.to_string()]).output().ok()?;
    let (parent, rest) = std::str::from_utf8(&output.stdout).ok()?.trim().split_once(' ')?;
    let (group, started) = rest.trim().split_once(' ')?;
    let process = Process { pid, started: twox_hash::XxHash3_64::oneshot(started.trim().as_bytes()) };
    Some(Description { process, parent: parent.parse().ok()?, group: group.parse().ok()? })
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

/// The id of every process, with its parent's.
#[cfg(target_os = "linux")]
fn parents() -> Vec<(u32, u32)> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let described = entries.filter_map(|entry| describe(entry.file_name().to_str()?.parse().ok()?));
    described.map(|it| (it.process.pid, it.parent)).collect()
}

#[cfg(not(target_os = "linux"))]
fn parents() -> Vec<(u32, u32)> {
    let output = std::process::Command::new("/bin/ps").env_clear().args(["-axo", "pid=,ppid="]).output();
    let pair = |line: &str| {
        let (pid, parent) = line.trim().split_once(' ')?;
        pid.parse().ok().zip(parent.trim().parse().ok())
    };
    String::from_utf8_lossy(&output.map(|it| it.stdout).unwrap_or_default())
        .lines()
        .filter_map(pair)
        .collect()
}

#[cfg(target_os = "linux")]
fn open_files(pid: u32) -> Option<Vec<PathBuf>> {
    let descriptors = std::fs::read_dir(format!("/proc/{pid}/fd")).ok()?.flatten();
    Some(descriptors.filter_map(|descriptor| descriptor.path().read_link().ok()).collect())
}

#[cfg(not(target_os = "linux"))]
fn open_files(pid: u32) -> Option<Vec<PathBuf>> {
    let mut lsof = std::process::Command::new("/usr/sbin/lsof");
    let output = lsof.env_clear().args(["-nP", "-Fn", "-p", &pid.to_string()]).output().ok()?;
    let names = String::from_utf8_lossy(&output.stdout);
    Some(names.lines().filter_map(|line| line.strip_prefix('n')).map(PathBuf::from).collect())
}
