//! Running an agent's own commands: never through a shell, and never without a time limit.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use baton_os::process;

use crate::Error;

/// Generous, because an agent's first start may migrate its database.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_OUTPUT: u64 = 16 << 20;

/// Runs `command` to its end and returns what it printed on both streams.
pub(crate) fn run(command: &mut Command) -> Result<String, Error> {
    let started = Instant::now();
    let ran = process::run(command, b"", TIME_LIMIT).and_then(|it| Ok((it.output_start(MAX_OUTPUT)?, it)));
    let (output, finished) = ran.map_err(|error| failure(command, &error.to_string()))?;
    let (program, exit_code) = (command.get_program(), finished.exit_code);
    tracing::debug!(?program, ?exit_code, elapsed = ?started.elapsed(), "ran an agent's program");
    let output = String::from_utf8_lossy(&output);
    match exit_code {
        _ if finished.stopped => {
            Err(failure(command, &format!("no answer within {} s", TIME_LIMIT.as_secs())))
        }
        Some(0) => Ok(output.into_owned()),
        _ => Err(failure(command, &output)),
    }
}

/// Runs a command that prints its version.
pub(crate) fn version(command: &mut Command) -> Result<String, Error> {
    let output = run(command)?;
    let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    let words = output.lines().rev().flat_map(str::split_whitespace);
    let version = words
        .map(|word| word.trim_start_matches('v').trim_end_matches('.'))
        .find(is_version)
        .map(str::to_owned);
    version.ok_or_else(|| failure(command, &format!("it printed no version: {output}")))
}

pub(crate) fn failure(command: &Command, output: &str) -> Error {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> =
        std::iter::once(program).chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    let mut reason = if output.trim().is_empty() { "it printed nothing" } else { output.trim() }.to_owned();
    baton_session::text::clip_middle(&mut reason, 600);
    Error::Command { command: words.join(" "), reason }
}
