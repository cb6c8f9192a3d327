//! Running an agent's own commands: never through a shell, and never without a time limit.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Error;

/// Generous, because an agent's first start may migrate its database.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_OUTPUT: u64 = 16 << 20;

/// Runs `command` to its end and returns what it printed on both streams.
pub(crate) fn run(command: &mut Command) -> Result<String, Error> {
    // A file and not a pipe, which a background service that it starts could hold open.
    let mut run = || -> io::Result<(bool, String)> {
        let mut output = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let succeeded = wait(&mut command.spawn()?, TIME_LIMIT)?;
        let mut bytes = Vec::new();
        output.rewind()?;
        output.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
        Ok((succeeded, String::from_utf8_lossy(&bytes).into_owned()))
    };
    match run() {
        Ok((true, output)) => Ok(output),
        Ok((false, output)) => Err(failure(command, &output)),
        Err(error) => Err(failure(command, &error.to_string())),
    }
}

/// Runs a command that prints its version.
pub(crate) fn version(command: &mut Command) -> Result<String, Error> {
    let output = run(command)?;
    let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    let words = output.lines().rev().flat_map(str::split_whitespace);
    let version = words.map(|word| word.trim_start_matches('v')).find(is_version).map(str::to_owned);
    version.ok_or_else(|| failure(command, &format!("it printed no version: {output}")))
}

/// Returns whether `child` succeeded. It is killed if it is still running after `limit`.
pub(crate) fn wait(child: &mut Child, limit: Duration) -> io::Result<bool> {
    let deadline = Instant::now() + limit;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(status.success());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {} s", limit.as_secs())))
}

pub(crate) fn failure(command: &Command, output: &str) -> Error {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> =
        std::iter::once(program).chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    let mut reason = if output.trim().is_empty() { "it printed nothing" } else { output.trim() }.to_owned();
    baton_session::text::clip_middle(&mut reason, 600);
    Error::Command { command: words.join(" "), reason }
}
