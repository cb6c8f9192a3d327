//! The table of processes on Linux, from `/proc`.

use std::fs;
use std::path::{Path, PathBuf};

use super::lookup::{Process, Row};

pub(super) fn row(pid: u32) -> Option<Row> {
    let fields = status(pid)?;
    Some(Row {
        process: Process { pid, started: fields.get(19)?.parse().ok()? },
        parent: fields[1].parse().ok()?,
    })
}

pub(crate) fn group_of(pid: u32) -> Option<u32> {
    status(pid)?.get(2)?.parse().ok()
}

pub(super) fn rows() -> Vec<Row> {
    pids().filter_map(row).collect()
}

pub(super) fn working_in(dir: &Path) -> Vec<Process> {
    let is_there = |pid: &u32| fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|cwd| cwd == dir);
    pids().filter(is_there).filter_map(Process::find).collect()
}

pub(super) fn command_line(pid: u32) -> Option<Vec<String>> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect())
}

pub(super) fn open_files(pid: u32) -> Option<Vec<PathBuf>> {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).ok()?.flatten();
    Some(descriptors.filter_map(|descriptor| descriptor.path().read_link().ok()).collect())
}

fn pids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The fields after the name, which is in brackets and may hold anything. `None` if the process has ended.
fn status(pid: u32) -> Option<Vec<String>> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let rest = std::str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?).ok()?;
    let fields: Vec<String> = rest.split_whitespace().take(20).map(str::to_owned).collect();
    (!["Z", "X"].contains(&fields.first()?.as_str())).then_some(fields)
}
