//! One entry of a `capability-registry.json`, and how it is probed.

use std::collections::HashSet;
use std::path::Path;

use baton_state::Env;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::config::{beside, read_json};
use super::hashing::sha256;
use super::operation::{TIME_LIMIT, command_line};
use crate::Error;
use crate::format::render::inline;
use crate::jobs::{CommandRequest, PolicyVerdict, RequestOrigin, Risk, Runtime, process};

pub(super) const MAX_CAPABILITIES: usize = 1_000;
const EVIDENCE_CHARS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Capability {
    pub id: String,
    #[serde(default)]
    pub kind: String,
    pub target: Option<String>,
    pub command: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    pub required: Option<bool>,
    pub purpose: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Probed {
    pub id: String,
    pub kind: String,
    pub required: bool,
    pub purpose: Option<String>,
    pub status: CapabilityHealth,
    pub evidence: String,
    pub checked_at: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CapabilityHealth {
    Healthy,
    Unhealthy,
    Unknown,
}

pub(super) fn registry(path: &Path) -> Result<Vec<Capability>, Error> {
    #[derive(Deserialize)]
    struct Registry {
        capabilities: Vec<Capability>,
    }
    let Registry { capabilities } = read_json(path)?;
    let mut ids = HashSet::new();
    let reason = match capabilities.iter().find(|it| !ids.insert(&it.id)) {
        Some(twice) => format!("it has the id {:?} twice", twice.id),
        None if capabilities.len() > MAX_CAPABILITIES => {
            format!("it has over {MAX_CAPABILITIES} capabilities")
        }
        None => return Ok(capabilities),
    };
    Err(Error::BadFile { path: path.to_owned(), reason })
}

impl Capability {
    pub fn key(&self, dir: &Path) -> String {
        sha256(serde_json::json!([dir.to_string_lossy(), self]).to_string())
    }

    pub fn unchecked(&self) -> Probed {
        let (id, kind, purpose) = (self.id.clone(), self.kind.clone(), self.purpose.clone());
        let (status, evidence) = (CapabilityHealth::Unknown, "not checked yet".to_owned());
        Probed {
            id,
            kind,
            required: self.required != Some(false),
            purpose,
            status,
            evidence,
            checked_at: None,
        }
    }

    /// agents-handoff writes `<node>` for the Node that runs it.
    fn program(&self) -> Option<&str> {
        self.command.as_deref().map(|program| if program == "<node>" { "node" } else { program })
    }

    /// For one that runs a command.
    pub fn request(&self, env: &Env) -> Option<CommandRequest> {
        let program = self.program().filter(|_| self.kind == "command")?;
        Some(CommandRequest::to_run(env, &command_line(program, &self.args), env.cwd(), RequestOrigin::File))
    }

    pub fn probe(
        &self,
        runtime: &Runtime<'_>,
        dir: &Path,
        is_approved: bool,
    ) -> Result<(CapabilityHealth, String), Error> {
        let env = runtime.store.env;
        let judged = |outcome: Result<String, String>| {
            outcome
                .map_or_else(|why| (CapabilityHealth::Unhealthy, why), |how| (CapabilityHealth::Healthy, how))
        };
        Ok(match (self.kind.as_str(), &self.target, self.program()) {
            (kind @ ("file-exists" | "dir-writable"), Some(target), _) => {
                let (path, action) = (beside(env, dir, Path::new(target)), format!("probe {kind}"));
                let request = CommandRequest {
                    risk: Some(Risk::R0),
                    targets: vec![path.clone()],
                    origin: RequestOrigin::User,
                    action,
                };
                // It reads nothing and leaves nothing, so it is kept only from where nothing may go.
                let mut decision = runtime.decide(&request);
                if !decision.classification.is_closed() {
                    (decision.verdict, decision.reason) =
                        (PolicyVerdict::Allowed, "it only looks".to_owned());
                }
                runtime.log(serde_json::json!(decision))?;
                if decision.verdict != PolicyVerdict::Allowed {
                    return Err(Error::Refused(decision.into()));
                }
                let outcome = match kind {
                    "file-exists" => path.metadata().map(|_| "exists"),
                    _ => would_be_writable(&path),
                };
                judged(
                    outcome
                        .map(|how| format!("{} {how}", path.display()))
                        .map_err(|error| format!("{}: {}", path.display(), error.kind())),
                )
            }
            ("command", _, Some(program)) => {
                runtime.permit(self.request(env).as_slice(), &|_| is_approved)?;
                let run = process::run(env.command_in(program, env.cwd()).args(&self.args), b"", TIME_LIMIT);
                judged(run.map_err(|error| baton_state::describe(&error)).and_then(|exit| {
                    let code = exit
                        .exit_code
                        .ok_or_else(|| format!("no exit code within {} s", TIME_LIMIT.as_secs()))?;
                    let said =
                        format!("exit {code} {}", inline(&exit.output, EVIDENCE_CHARS)).trim_end().to_owned();
                    if code == 0 { Ok(said) } else { Err(said) }
                }))
            }
            ("program", Some(name), _) => {
                let found = env.clone().with_cwd(dir).find_program(name);
                judged(
                    found
                        .map(|path| path.display().to_string())
                        .ok_or_else(|| format!("{name} is not on PATH")),
                )
            }
            ("mcp_server", ..) => {
                (CapabilityHealth::Unknown, "only its agent can tell whether it works".to_owned())
            }
            (kind, ..) => {
                (CapabilityHealth::Unknown, format!("there is no probe for a {kind:?} with these fields"))
            }
        })
    }
}

/// agents-handoff creates a folder that is missing. A probe here leaves nothing, and tries the nearest one above.
fn would_be_writable(folder: &Path) -> std::io::Result<&'static str> {
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    tempfile::tempfile_in(nearest).map(|_| if nearest == folder { "is writable" } else { "can be created" })
}
