//! The table of processes on macOS and Windows, from the system's own calls.

use std::path::{Path, PathBuf};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::lookup::{Process, Row};

pub(super) fn row(pid: u32) -> Option<Row> {
    read(Some(pid), ProcessRefreshKind::nothing(), |process| Some(row_of(process))).pop()
}

#[cfg(unix)]
pub(crate) fn group_of(pid: u32) -> Option<u32> {
    let group = rustix::process::getpgid(Some(rustix::process::Pid::from_raw(pid.cast_signed())?)).ok()?;
    Some(group.as_raw_nonzero().get().cast_unsigned())
}

pub(super) fn rows() -> Vec<Row> {
    read(None, ProcessRefreshKind::nothing(), |process| Some(row_of(process)))
}

pub(super) fn working_in(dir: &Path) -> Vec<Process> {
    let details = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    read(None, details, |process| (process.cwd() == Some(dir)).then(|| row_of(process).process))
}

pub(super) fn command_line(pid: u32) -> Option<Vec<String>> {
    let words =
        |process: &sysinfo::Process| process.cmd().iter().map(|word| word.to_string_lossy().into()).collect();
    read(Some(pid), ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always), |it| Some(words(it))).pop()
}

pub(super) fn open_files(pid: u32) -> Option<Vec<PathBuf>> {
    let mut lsof = crate::platform::IS_MACOS.then(|| std::process::Command::new("/usr/sbin/lsof"))?;
    let output = lsof.env_clear().args(["-nP", "-Fn", "-p", &pid.to_string()]).output().ok()?;
    let names = String::from_utf8_lossy(&output.stdout);
    Some(names.lines().filter_map(|line| line.strip_prefix('n')).map(PathBuf::from).collect())
}

/// What `take` makes of one running process, or of each.
fn read<T>(
    pid: Option<u32>,
    details: ProcessRefreshKind,
    take: impl Fn(&sysinfo::Process) -> Option<T>,
) -> Vec<T> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let one = [Pid::from_u32(pid.unwrap_or_default())];
    let which = if pid.is_some() { ProcessesToUpdate::Some(&one) } else { ProcessesToUpdate::All };
    system.refresh_processes_specifics(which, false, details);
    let running = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    running.filter_map(take).collect()
}

fn row_of(found: &sysinfo::Process) -> Row {
    let process = Process { pid: found.pid().as_u32(), started: found.start_time() };
    Row { process, parent: found.parent().map_or(0, Pid::as_u32) }
}
