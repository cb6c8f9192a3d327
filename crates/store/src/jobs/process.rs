//! Runs a program with a time limit, and redacts what it printed.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use baton_os::FileError;
use baton_session::Redactor;
use baton_session::text::clip_middle;
use schemars::JsonSchema;
use serde::Serialize;

/// How much of the output's end is redacted and judged, and how much of that is reported.
const READ: u64 = 1 << 20;
const REPORTED: usize = 4_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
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

pub(crate) fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Exit, FileError> {
    let (program, began) = (PathBuf::from(command.get_program()), Instant::now());
    let finished = baton_os::process::run(command, input, limit).map_err(FileError::at("run", &program))?;
    let (bytes, is_cut) = finished.output_end(READ).map_err(FileError::at("run", &program))?;
    let (exit_code, stopped) = (finished.exit_code, finished.stopped);
    tracing::debug!(program = %program.display(), exit_code, stopped, elapsed = ?began.elapsed(), "ran a program");
    // Part of a secret may not look like one.
    let whole_lines = bytes.iter().position(|byte| *byte == b'\n').filter(|_| is_cut).unwrap_or(0);
    let mut unclipped = String::from_utf8_lossy(&bytes[whole_lines..]).into_owned();
    Redactor::default().text(&mut unclipped);
    let mut output = unclipped.clone();
    clip_middle(&mut output, REPORTED);
    Ok(Exit { exit_code, stopped, output, unclipped })
}
