//! A headless agent prints into files, which its observer can read, and baton passes on what they gain.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use baton_agents::run::{STDERR_FILE, STDOUT_FILE};
use baton_os::{FileError, fs};

#[derive(Default)]
pub(super) struct AgentOutput(Vec<(File, Box<dyn Write>)>);

impl AgentOutput {
    /// Also gives `prompt` to the command, as its standard input.
    pub fn redirect(
        command: &mut Command,
        folder: &Path,
        prompt: &str,
        keeps_stdout: bool,
    ) -> Result<Self, FileError> {
        let [input, stdout, stderr] = ["prompt", STDOUT_FILE, STDERR_FILE].map(|name| folder.join(name));
        let open = |path: &Path| File::open(path).map_err(FileError::at("read", path));
        fs::write_new(&input, prompt.as_bytes())?;
        command.stdin(open(&input)?).stdout(fs::open_private(&stdout)?).stderr(fs::open_private(&stderr)?);
        let sink: Box<dyn Write> = if keeps_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        Ok(Self(vec![(open(&stderr)?, Box::new(io::stderr())), (open(&stdout)?, sink)]))
    }

    /// The agent's work goes on even if nobody reads it.
    pub fn pass_on(&mut self) {
        for (file, sink) in &mut self.0 {
            drop(io::copy(file, sink).and_then(|_| sink.flush()));
        }
    }
}
