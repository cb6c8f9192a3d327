//! All that the store runs goes through here: the policy decides, the user approves, and both are logged.

mod checkpoint;
mod decision;
mod paths;
mod policy;
pub(crate) mod process;
mod risk;
mod steps;

use std::io::Write;
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::RealPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::format::disk;
use crate::format::entry::StoreEntry;
use crate::{Error, Store};

pub use checkpoint::{Checkpoint, Job, JobStatus};
pub use decision::{Classification, Decision, PolicyVerdict};
pub(crate) use paths::real;
pub use policy::CommandPolicy;
pub use process::Exit;
pub use risk::Risk;
pub(crate) use steps::Runner;
pub use steps::StepOutcome;

/// The log is then moved aside, in place of the one before it.
const MAX_LOG: u64 = 16 << 20;

/// Asks the user about everything that needs their approval, at once.
pub type Approve<'a> = &'a dyn Fn(&[Decision]) -> bool;

/// How a store entry's commands, or its next agent, are to run.
pub struct RunOptions<'a> {
    pub policy: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub approve: Approve<'a>,
    /// Is told what starts, since it may take long and its output is kept back.
    pub announce: &'a dyn Fn(&str),
}

/// One command that verifies the work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub command: String,
    /// Where it runs, if not in the working directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RequestOrigin {
    /// Typed on the command line.
    User,
    /// From a store entry, a transcript or a project's files. No policy allows it without the user.
    File,
}

pub(crate) struct CommandRequest {
    /// `None` is a risk that nobody knows.
    pub risk: Option<Risk>,
    /// The first is where it acts, and the rest are paths that it names.
    pub targets: Vec<PathBuf>,
    pub origin: RequestOrigin,
    pub action: String,
}

pub(crate) struct Runtime<'a> {
    pub(crate) store: &'a Store<'a>,
    /// The user's, and then any that a project brings. The strictest decides.
    policies: Vec<CommandPolicy>,
}

impl<'a> Runtime<'a> {
    /// `workspace` is the directory that the default policy approves.
    pub fn new(store: &'a Store<'a>, named: Option<&Path>, workspace: &Path) -> Result<Self, Error> {
        Ok(Self { store, policies: CommandPolicy::in_force(store, named, workspace)? })
    }

    pub(crate) fn decide(&self, request: &CommandRequest) -> Decision {
        let state = self.store.state_dir();
        let mut decisions = self.policies.iter().map(|policy| policy.decide(request, &state));
        let first = decisions.next().unwrap_or_else(|| CommandPolicy::default().decide(request, &state));
        let rank = |it: &Decision| (it.verdict, it.classification.is_closed());
        let mut decision =
            decisions.fold(first, |worst, next| if rank(&next) > rank(&worst) { next } else { worst });
        if decision.verdict == PolicyVerdict::Allowed && request.origin == RequestOrigin::File {
            decision.verdict = PolicyVerdict::NeedsAuth;
            decision.reason = "a command from a file needs your approval".to_owned();
        }
        decision
    }

    /// Fails unless every request is allowed or approved. Nothing is asked if one is denied.
    pub fn permit(&self, requests: &[CommandRequest], approve: Approve<'_>) -> Result<Vec<Decision>, Error> {
        let mut decisions: Vec<Decision> = requests.iter().map(|request| self.decide(request)).collect();
        let having =
            |verdict| decisions.iter().filter(|it| it.verdict == verdict).cloned().collect::<Vec<_>>();
        let open = having(PolicyVerdict::NeedsAuth);
        if having(PolicyVerdict::Denied).is_empty() && !open.is_empty() && approve(&open) {
            for decision in decisions.iter_mut().filter(|it| it.verdict == PolicyVerdict::NeedsAuth) {
                (decision.verdict, decision.reason) = (PolicyVerdict::Allowed, "you approved it".to_owned());
            }
        }
        tracing::debug!(verdicts = ?Vec::from_iter(decisions.iter().map(|it| it.verdict)), "applied the policy");
        decisions.iter().try_for_each(|decision| self.log(json!(decision)))?;
        match decisions
            .iter()
            .rev()
            .max_by_key(|it| it.verdict)
            .filter(|it| it.verdict != PolicyVerdict::Allowed)
        {
            Some(refused) => Err(Error::Refused(Box::new(refused.clone()))),
            None => Ok(decisions),
        }
    }

    pub(crate) fn log(&self, mut line: serde_json::Value) -> Result<(), Error> {
        let path = self.store.state_folder(&["executions"])?.join("log.jsonl");
        if path.metadata().is_ok_and(|log| log.len() > MAX_LOG) {
            disk::rename(&path, &path.with_extension("1.jsonl"))?;
        }
        if let Some(serde_json::Value::String(action)) = line.get_mut("action") {
            baton_session::Redactor::default().text(action);
        }
        line["at"] = self.store.now().into();
        Ok(disk::append(&path)?
            .write_all(format!("{line}\n").as_bytes())
            .map_err(FileError::at("write", path))?)
    }
}

impl Store<'_> {
    const STATE: &'static str = ".agents-handoff";

    pub(crate) fn state_dir(&self) -> PathBuf {
        self.env.path_var("AGENT_HANDOFF_STATE_DIR").unwrap_or_else(|| self.root().join(Self::STATE))
    }

    /// A folder in the state directory, which is created.
    pub(crate) fn state_folder(&self, names: &[&str]) -> Result<PathBuf, Error> {
        let dir = self.state_dir();
        if dir.parent() == Some(self.root()) {
            self.check_writable()?;
            disk::folder(self.root(), &[Self::STATE])?;
        }
        disk::folder(&dir, names)
    }

    /// Where a store entry's work goes on. Only an entry that the user signed has a say in that.
    pub(crate) fn working_directory(
        &self,
        entry: &StoreEntry,
        named: Option<&Path>,
    ) -> Result<PathBuf, Error> {
        let recorded = entry.details.cwd.as_deref().filter(|_| !entry.details.adopted).map(Path::new);
        let path = self.env.resolve(named.or(recorded.filter(|dir| dir.is_dir())).unwrap_or(self.env.cwd()));
        let real = path.real_path().ok().filter(|real| real.is_dir());
        Ok(real.ok_or(baton_handoff::Error::NoDirectory { path, is_recorded: false })?)
    }
}
