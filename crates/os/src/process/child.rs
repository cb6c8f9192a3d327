//! Starting other programs.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::platform::SHELL;

/// A program that prints more is stopped.
const MAX_OUTPUT: u64 = 1 << 30;
const POLL: Duration = Duration::from_millis(10);

/// How a program ended, and what it printed on both streams.
#[derive(Debug)]
pub struct ChildOutcome {
    /// `None` if it was killed.
    pub exit_code: Option<i32>,
    /// It ran or printed over its limit.
    pub stopped: bool,
    output: File,
}

impl ChildOutcome {
    /// The first `limit` bytes of the output.
    pub fn output_start(&self, limit: u64) -> io::Result<Vec<u8>> {
        self.read(0, limit)
    }

    /// The last `limit` bytes of the output, and whether anything came before them.
    pub fn output_end(&self, limit: u64) -> io::Result<(Vec<u8>, bool)> {
        let start = self.output.metadata()?.len().saturating_sub(limit);
        Ok((self.read(start, limit)?, start > 0))
    }

    fn read(&self, start: u64, limit: u64) -> io::Result<Vec<u8>> {
        let (mut output, mut bytes) = (&self.output, Vec::new());
        output.seek(SeekFrom::Start(start))?;
        output.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Runs a program so that neither it nor its children outlive `limit`, this call or this process.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<ChildOutcome> {
    // Files and not pipes, which a service that it starts could hold open.
    let output = tempfile::tempfile()?;
    command.stdin(stdin_from(input)?).stdout(output.try_clone()?).stderr(output.try_clone()?);
    let mut watcher = spawn_watcher()?;
    let ended = command
        .process_group(watcher.id().cast_signed())
        .spawn()
        .and_then(|mut child| wait_while(&mut child, limit, || Ok(output.metadata()?.len() <= MAX_OUTPUT)));
    // Waiting closes its input first.
    watcher.wait()?;
    let (status, stopped) = ended?;
    tracing::debug!(program = %command.get_program().display(), %status, stopped, "ran a program");
    Ok(ChildOutcome { exit_code: status.code(), stopped, output })
}

/// Waits for a child that the caller started. `None` if it had to be killed after `limit`.
pub fn wait_or_kill(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    wait_while(child, limit, || Ok(true)).map(|(status, stopped)| (!stopped).then_some(status))
}

/// Starts a program that is not waited for, and that a signal to this process's group does not reach.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    command.process_group(0).spawn().map(drop)
}

fn stdin_from(input: &[u8]) -> io::Result<Stdio> {
    if input.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(input).and_then(|()| file.rewind())?;
    Ok(file.into())
}

/// The watcher leads a new process group, and kills that group once its input closes. The input closes
/// however this process ends, even by `kill -9`.
fn spawn_watcher() -> io::Result<Child> {
    let mut watcher = Command::new(SHELL);
    watcher.env_clear().args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
    watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// Returns how `child` ended, and whether it was killed because of `limit` or `may_go_on`.
fn wait_while(
    child: &mut Child,
    limit: Duration,
    may_go_on: impl Fn() -> io::Result<bool>,
) -> io::Result<(ExitStatus, bool)> {
    let began = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok((status, false));
        }
        if began.elapsed() >= limit || !may_go_on()? {
            child.kill()?;
            return Ok((child.wait()?, true));
        }
        std::thread::sleep(POLL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, input: &[u8], limit: Duration) -> ChildOutcome {
        let mut command = Command::new(SHELL);
        run(command.env_clear().env("PATH", "/usr/bin:/bin").args(["-c", script]), input, limit).unwrap()
    }

    #[test]
    fn a_program_is_stopped_at_its_limit_of_time_or_of_output() {
        let finished = shell("sleep 600", b"", Duration::ZERO);
        assert_eq!((finished.exit_code, finished.stopped), (None, true));

        let script = format!("dd if=/dev/zero bs=1 count=1 seek={MAX_OUTPUT} 2>/dev/null; sleep 600");
        assert!(shell(&script, b"", Duration::from_hours(1)).stopped);
    }

    #[test]
    fn either_end_of_the_output_can_be_read() {
        let finished = shell("cat; printf def >&2; exit 3", b"abc", Duration::from_hours(1));
        assert_eq!((finished.exit_code, finished.stopped), (Some(3), false));
        assert_eq!(finished.output_start(4).unwrap(), b"abcd");
        assert_eq!(finished.output_end(4).unwrap(), (b"cdef".to_vec(), true));
    }
}
