//! The daemon's log, which is its standard error. It has ids and reasons, and no text.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

const MAX_LOG_BYTES: u64 = 1 << 20;

pub(super) fn empty_if_long(log: &Path) -> io::Result<()> {
    let is_long = log.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES);
    if is_long { File::options().write(true).open(log)?.set_len(0) } else { Ok(()) }
}

/// Writes a line to the daemon's log.
pub fn log(what: std::fmt::Arguments<'_>) {
    // With the log gone there is nowhere left to say so.
    drop(writeln!(io::stderr(), "{:.0} {what}", jiff::Timestamp::now()));
}

/// For work that nobody waits for: a failure is logged, and the work is tried again in its time.
pub(super) fn report<T>(what: &str, result: Result<T, impl std::fmt::Display>) -> Option<T> {
    result.inspect_err(|error| log(format_args!("cannot {what}: {error}"))).ok()
}
