//! `store policy`: the policy itself, its verdict on a risk, and the two operations that it can run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use baton_bundle::Sha256Writer;
use baton_os::FileError;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::jobs::{
    Approve, CommandPolicy, CommandRequest, Decision, Exit, RequestOrigin, Risk, Runtime, process,
};
use crate::{Error, Store};

/// For a spawn, and for a probe.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub enum Operation {
    /// A file's size and hash.
    Read(PathBuf),
    /// Node, with these arguments.
    Spawn { arguments: Vec<String>, directory: Option<PathBuf> },
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Performed {
    Read {
        #[serde(flatten)]
        decision: Decision,
        bytes: u64,
        sha256: String,
    },
    Spawned {
        #[serde(flatten)]
        decision: Decision,
        #[serde(flatten)]
        exit: Exit,
    },
}

impl Store<'_> {
    /// The user's, and then those that can only make it stricter.
    pub fn policies(&self, named: Option<&Path>) -> Result<Vec<CommandPolicy>, Error> {
        CommandPolicy::in_force(self, named, self.env.cwd())
    }

    pub fn evaluate(
        &self,
        policy: Option<&Path>,
        risk: &str,
        target: Option<&Path>,
    ) -> Result<Decision, Error> {
        let runtime = Runtime::new(self, policy, self.env.cwd())?;
        let targets = target.into_iter().map(|path| self.env.resolve(path)).collect();
        let request = CommandRequest {
            risk: Risk::named(risk),
            targets,
            origin: RequestOrigin::User,
            action: "evaluate".to_owned(),
        };
        let decision = runtime.decide(&request);
        runtime.log(json!(decision))?;
        Ok(decision)
    }

    /// The declared `risk` can raise the operation's own, and never lowers it.
    pub fn perform(
        &self,
        policy: Option<&Path>,
        risk: &str,
        operation: &Operation,
        approve: Approve<'_>,
    ) -> Result<Performed, Error> {
        let (env, runtime) = (self.env, Runtime::new(self, policy, self.env.cwd())?);
        let permit = |request: CommandRequest| {
            let risk = Risk::named(risk).map(|declared| declared.max(request.risk.unwrap_or(declared)));
            Ok::<_, Error>(runtime.permit(&[CommandRequest { risk, ..request }], approve)?.remove(0))
        };
        match operation {
            Operation::Read(path) => {
                let (path, action) = (env.resolve(path), "read".to_owned());
                let decision = permit(CommandRequest {
                    risk: None,
                    targets: vec![path.clone()],
                    origin: RequestOrigin::User,
                    action,
                })?;
                if path.metadata().is_ok_and(|found| !found.is_file()) {
                    return Err(FileError::at("read", path)(std::io::Error::other(
                        "it is not a regular file",
                    ))
                    .into());
                }
                let mut hasher = Sha256Writer::default();
                let bytes =
                    std::fs::File::open(&path).and_then(|mut file| std::io::copy(&mut file, &mut hasher));
                Ok(Performed::Read {
                    decision,
                    bytes: bytes.map_err(FileError::at("read", path))?,
                    sha256: hasher.finish(),
                })
            }
            Operation::Spawn { arguments, directory } => {
                let directory = env.resolve(directory.as_deref().unwrap_or(env.cwd()));
                let line = command_line("node", arguments);
                let decision = permit(CommandRequest::to_run(env, &line, &directory, RequestOrigin::User))?;
                let exit = process::run(env.command_in("node", &directory).args(arguments), b"", TIME_LIMIT)?;
                runtime.log(json!({ "action": line, "exit_code": exit.exit_code }))?;
                Ok(Performed::Spawned { decision, exit })
            }
        }
    }
}

/// As a shell would take it.
pub(super) fn command_line(program: &str, arguments: &[String]) -> String {
    let words = || [program].into_iter().chain(arguments.iter().map(String::as_str));
    shlex::try_join(words()).unwrap_or_else(|_| words().collect::<Vec<_>>().join(" "))
}
