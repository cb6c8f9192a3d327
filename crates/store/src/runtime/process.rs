//! Runs a program so that neither it nor its children outlive their time limit, or baton.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use baton_session::Redactor;
use baton_session::text::clip_middle;
use baton_state::Env;
use serde::Serialize;

use crate::Error;

/// How much of the output's end is redacted and judged, and how much of that is reported.
const READ: u64 = 1 << 20;
const REPORTED: usize = 4_000;
/// A program that prints more is stopped.
const MAX_OUTPUT: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Exit {
    /// `None` if it was killed.
    pub exit_code: Option<i32>,
    /// It ran or printed over its limit.
    pub stopped: bool,
    /// Both streams, redacted and clipped.
    pub output: String,
    #[serde(skip)]
    pub(super) unclipped: String,
}

pub(crate) fn run(env: &Env, command: &mut Command, input: &[u8], limit: Duration) -> Result<Exit, Error> {
    let program = command.get_program().to_owned();
    supervise(env, command, input, limit).map_err(Error::io("run", program))
}

fn supervise(env: &Env, command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Exit> {
    // Files and not pipes, which a service that it starts could hold open.
    let (mut stdin, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    // It leads the group, and ends it once its input closes. That happens however baton ends.
    let mut watcher = env.command("/bin/sh");
    watcher.args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
    let mut watcher = watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(watcher.id().cast_signed());
    let spawned = command.stdin(stdin).stdout(output.try_clone()?).stderr(output.try_clone()?).spawn();
    let (deadline, mut stopped) = (Instant::now() + limit, false);
    let child = spawned.and_then(|mut child| {
        while child.try_wait()?.is_none() {
            if Instant::now() >= deadline || output.metadata()?.len() > MAX_OUTPUT {
                stopped = true;
                child.kill()?;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        child.wait()
    });
    // Waiting closes its input first.
    watcher.wait()?;
    let exit_code = child?.code();

    let (start, mut bytes) = (output.metadata()?.len().saturating_sub(READ), Vec::new());
    output.seek(SeekFrom::Start(start))?;
    output.take(READ).read_to_end(&mut bytes)?;
    // Part of a secret may not look like one.
    let whole_lines = bytes.iter().position(|byte| *byte == b'\n').filter(|_| start > 0).unwrap_or(0);
    let mut unclipped = String::from_utf8_lossy(&bytes[whole_lines..]).into_owned();
    Redactor::default().text(&mut unclipped);
    let mut output = unclipped.clone();
    clip_middle(&mut output, REPORTED);
    Ok(Exit { exit_code, stopped, output, unclipped })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_stopped_at_its_limit_of_time_or_of_output() {
        let env = Env::isolated(std::path::Path::new("/")).with_var("PATH", "/usr/bin:/bin");
        let exit = run(&env, env.command("/bin/sh").args(["-c", "sleep 600"]), b"", Duration::ZERO).unwrap();
        assert_eq!((exit.exit_code, exit.stopped), (None, true));

        let script = format!("dd if=/dev/zero bs=1 count=1 seek={MAX_OUTPUT} 2>/dev/null; sleep 600");
        let exit = run(&env, env.command("/bin/sh").args(["-c", &script]), b"", Duration::from_hours(1));
        assert!(exit.unwrap().stopped);
    }
}
