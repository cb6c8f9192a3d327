//! A store entry's verification steps: the commands of its contract, and its session's last test or build.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_os::FileError;
use baton_session::{CheckStatus, CommandRun, ToolResult};
use baton_state::Env;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::risk::words;
use super::{CommandRequest, RequestOrigin, Risk, RunOptions, Runtime, Step, process};
use crate::format::entry::StoreEntry;
use crate::format::render::inline;
use crate::gate::evidence::{COMMAND_CHARS, LastCheck};
use crate::{Error, Store};

const TIME_LIMIT: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StepOutcome {
    pub command: String,
    pub status: CheckStatus,
    pub exit_code: Option<i32>,
    pub output: String,
}

pub(crate) struct Runner<'a> {
    runtime: Runtime<'a>,
    how: &'a RunOptions<'a>,
    pub cwd: PathBuf,
    pub steps: Vec<Step>,
}

impl StepOutcome {
    /// Of one that did not pass.
    pub fn describe(&self) -> String {
        let what = match (self.status, self.exit_code) {
            (CheckStatus::Failed, Some(code @ 1..)) => format!("failed with exit code {code}"),
            (CheckStatus::Failed, _) => "failed".to_owned(),
            (CheckStatus::Interrupted, _) => "was stopped".to_owned(),
            (CheckStatus::Unknown | CheckStatus::Passed, _) => {
                "hid its exit code, and had no clear result".to_owned()
            }
        };
        format!("`{}` {what}", inline(&self.command, COMMAND_CHARS))
    }
}

impl<'a> Runner<'a> {
    pub fn new(
        store: &'a Store<'a>,
        entry: &StoreEntry,
        last: Option<&LastCheck>,
        how: &'a RunOptions<'a>,
    ) -> Result<Self, Error> {
        let step = |command| Step { command, directory: None };
        let mut steps: Vec<Step> = entry.contract.commands().into_iter().map(step).collect();
        if let Some(LastCheck { step: last, .. }) = last {
            let ran = |step: &Step| CommandRun::of_command(&step.command, None, None);
            let earlier = ran(last);
            let repeats =
                |step: &Step| ran(step).zip(earlier.as_ref()).is_some_and(|(new, old)| new.repeats(old));
            match steps.iter_mut().find(|step| repeats(step)) {
                Some(step) => step.directory.clone_from(&last.directory),
                None => steps.push(last.clone()),
            }
        }
        if steps.is_empty() {
            return Err(Error::NoSteps { place: entry.place.to_string() });
        }
        let cwd = store.working_directory(entry, how.cwd.as_deref())?;
        Ok(Self { runtime: Runtime::new(store, how.policy.as_deref(), &cwd)?, how, cwd, steps })
    }

    pub fn permit(&self, steps: &[Step]) -> Result<(), Error> {
        let env = self.runtime.store.env;
        let request = |step: &Step| {
            CommandRequest::to_run(env, &step.command, &self.directory(step), RequestOrigin::File)
        };
        self.runtime.permit(&steps.iter().map(request).collect::<Vec<_>>(), self.how.approve).map(drop)
    }

    /// For a step that has been permitted.
    pub fn run(&self, step: &Step) -> Result<StepOutcome, Error> {
        let env = self.runtime.store.env;
        (self.how.announce)(&format!("`{}`", inline(&step.command, COMMAND_CHARS)));
        // Agents write their commands for bash.
        let shell = env.posix_shell().ok_or_else(|| {
            let missing = io::Error::new(
                io::ErrorKind::NotFound,
                "it comes with Git for Windows, which is not on PATH",
            );
            FileError::at("run", "bash")(missing)
        })?;
        let mut command = env.command_in(shell, &self.directory(step));
        let exit = process::run(command.args(["-c", "--", &step.command]), b"", TIME_LIMIT)?;
        let result = ToolResult::new(exit.unclipped.into(), false, exit.exit_code.map(i64::from));
        let status = match (exit.exit_code, CommandRun::of_command(&step.command, None, Some(&result))) {
            (None, _) => CheckStatus::Interrupted,
            (Some(0), ran) => ran.map_or(CheckStatus::Passed, |ran| ran.status),
            (Some(_), _) => CheckStatus::Failed,
        };
        self.runtime.log(json!({ "action": step.command, "status": status, "exit_code": exit.exit_code }))?;
        Ok(StepOutcome {
            command: step.command.clone(),
            status,
            exit_code: exit.exit_code,
            output: exit.output,
        })
    }

    fn directory(&self, step: &Step) -> PathBuf {
        step.directory.as_ref().map_or_else(|| self.cwd.clone(), |directory| self.cwd.join(directory))
    }
}

impl CommandRequest {
    /// The risk is judged from the command, whatever its source says.
    pub(crate) fn to_run(env: &Env, command: &str, dir: &Path, origin: RequestOrigin) -> Self {
        let path = |word: String| {
            let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home));
            in_home.map_or_else(|| dir.join(&word), |rest| env.home().join(rest))
        };
        let targets = [dir.to_owned()].into_iter().chain(words(command).into_iter().map(path)).collect();
        Self { risk: Some(Risk::of(command)), targets, origin, action: command.to_owned() }
    }
}
