//! Starting other programs.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::system::process::{Group, kill};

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
    let (group, mut child) = Group::spawn(command)?;
    let (status, stopped) = wait_while(&mut child, limit, || Ok(output.metadata()?.len() <= MAX_OUTPUT))?;
    drop(group);
    tracing::debug!(program = %command.get_program().display(), %status, stopped, "ran a program");
    Ok(ChildOutcome { exit_code: status.code().filter(|_| !stopped), stopped, output })
}

/// Waits for a child that the caller started. `None` if it had to be killed after `limit`.
pub fn wait_or_kill(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    wait_while(child, limit, || Ok(true)).map(|(status, stopped)| (!stopped).then_some(status))
}

fn stdin_from(input: &[u8]) -> io::Result<Stdio> {
    if input.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(input).and_then(|()| file.rewind())?;
    Ok(file.into())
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
            kill(child)?;
            return Ok((child.wait()?, true));
        }
        std::thread::sleep(POLL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs whichever script suits this system.
    fn shell(posix: &str, batch: &str, input: &[u8], limit: Duration) -> ChildOutcome {
        let (shell, arguments) = if cfg!(windows) { ("cmd", ["/c", batch]) } else { ("sh", ["-c", posix]) };
        run(Command::new(shell).args(arguments), input, limit).unwrap()
    }

    #[test]
    fn a_program_is_stopped_at_its_limit_of_time() {
        let finished = shell("sleep 600", "ping -n 600 127.0.0.1", b"", Duration::ZERO);
        assert_eq!((finished.exit_code, finished.stopped), (None, true));
    }

    #[test]
    #[cfg(unix)]
    fn a_program_is_stopped_at_its_limit_of_output() {
        let script = format!("dd if=/dev/zero bs=1 count=1 seek={MAX_OUTPUT} 2>/dev/null; sleep 600");
        assert!(shell(&script, "", b"", Duration::from_hours(1)).stopped);
    }

    #[test]
    fn either_end_of_the_output_can_be_read() {
        let (posix, batch) = (r"cat; printf 'def\r\n' >&2; exit 3", "echo abc& echo def>&2& exit 3");
        let finished = shell(posix, batch, b"abc\r\n", Duration::from_hours(1));
        assert_eq!((finished.exit_code, finished.stopped), (Some(3), false));
        assert_eq!(finished.output_start(6).unwrap(), b"abc\r\nd");
        assert_eq!(finished.output_end(6).unwrap(), (b"\ndef\r\n".to_vec(), true));
    }
}
