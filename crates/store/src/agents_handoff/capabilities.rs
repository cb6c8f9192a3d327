//! `capabilities`: whether this machine has what a registry lists, or what a store entry needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baton_bundle::handoff_json::Needs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::read_json;
use super::probe::{Capability, CapabilityHealth, MAX_CAPABILITIES, Probed, registry};
use crate::format::disk;
use crate::format::render::EntryView;
use crate::jobs::{Approve, Decision, PolicyVerdict, Runtime};
use crate::{Error, Store};

const REGISTRY: &str = "capability-registry.json";
const STATE: &str = "capability-state.json";
const FORMAT: u32 = 1;

/// Whose capabilities.
#[derive(Clone, Debug)]
pub enum Subject {
    /// With none named, that of this directory, the store or the user.
    Registry(Option<PathBuf>),
    /// A store entry, or a `handoff.json`.
    Handoff(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Capabilities {
    /// Whether every required one is healthy.
    pub ok: bool,
    pub capabilities: Vec<Probed>,
}

/// The last result of each, by a hash of what was probed, so that a changed entry is unknown again.
#[derive(Default, Serialize, Deserialize)]
struct CapabilityState {
    format: u32,
    results: BTreeMap<String, Probed>,
}

impl Store<'_> {
    /// Probes them all, or the one with this `id`, and saves the results.
    pub fn check_capabilities(
        &self,
        subject: &Subject,
        id: Option<&str>,
        policy: Option<&Path>,
        approve: Approve<'_>,
    ) -> Result<Capabilities, Error> {
        let (dir, mut all) = self.capabilities_of(subject)?;
        all.retain(|capability| id.is_none_or(|id| id == capability.id));
        if let Some(id) = id.filter(|_| all.is_empty()) {
            return Err(Error::NoCapability { id: id.to_owned() });
        }
        let runtime = Runtime::new(self, policy, self.env.cwd())?;
        // One question for them all. One that is denied does not hold up the rest.
        let decisions = all.iter().filter_map(|it| it.request(self.env)).map(|it| runtime.decide(&it));
        let open: Vec<Decision> = decisions.filter(|it| it.verdict == PolicyVerdict::NeedsAuth).collect();
        let is_approved = !open.is_empty() && approve(&open);
        let probe = |capability: &Capability| {
            let (status, evidence) = match capability.probe(&runtime, &dir, is_approved) {
                Err(refusal @ Error::Refused(_)) => {
                    (CapabilityHealth::Unknown, format!("not probed: {refusal}"))
                }
                other => other?,
            };
            Ok(Probed { status, evidence, checked_at: Some(self.now()), ..capability.unchecked() })
        };
        let probed: Vec<Probed> = all.iter().map(probe).collect::<Result<_, Error>>()?;

        let _lock = self.lock_for_writing()?;
        let mut state = self.capability_state()?;
        if state.results.len() > MAX_CAPABILITIES * 10 {
            state.results.clear();
        }
        state.results.extend(all.iter().map(|capability| capability.key(&dir)).zip(probed.clone()));
        disk::replace_json(
            &self.state_folder(&[])?.join(STATE),
            &CapabilityState { format: FORMAT, ..state },
        )?;
        Ok(Capabilities::of(probed))
    }

    /// The last result of each. Nothing is probed.
    pub fn list_capabilities(&self, subject: &Subject) -> Result<Capabilities, Error> {
        let ((dir, all), mut state) = (self.capabilities_of(subject)?, self.capability_state()?);
        Ok(Capabilities::of(
            all.iter()
                .map(|it| state.results.remove(&it.key(&dir)).unwrap_or_else(|| it.unchecked()))
                .collect(),
        ))
    }

    /// One that cannot be read has no results, and the next check replaces it.
    fn capability_state(&self) -> Result<CapabilityState, Error> {
        let path = self.state_dir().join(STATE);
        let state: Value =
            disk::read(&path)?.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Error::unless_known(state.get("format"), FORMAT, &path)?;
        Ok(serde_json::from_value(state).unwrap_or_default())
    }

    /// With the directory that their paths start from.
    fn capabilities_of(&self, subject: &Subject) -> Result<(PathBuf, Vec<Capability>), Error> {
        let env = self.env;
        let needs = match subject {
            Subject::Registry(named) => {
                let usual = [
                    env.cwd().join(REGISTRY),
                    self.root().join(REGISTRY),
                    env.config_file().with_file_name(REGISTRY),
                ];
                let found = named.as_ref().or(usual.iter().find(|path| path.exists()));
                let path = env.resolve(found.ok_or(Error::NoRegistry)?);
                return Ok((path.parent().unwrap_or(&path).to_owned(), registry(&path)?));
            }
            Subject::Handoff(name) if env.resolve(Path::new(name)).is_file() => {
                Needs::of(&read_json(&env.resolve(Path::new(name)))?)
            }
            Subject::Handoff(prefix) => {
                let (entry, report) = self.load_prefix(&self.lock_for_reading()?, prefix)?;
                report.require_record()?;
                let mut needs = EntryView::of(&entry, 0)?.needs;
                for command in entry.contract.commands() {
                    needs.programs.extend(baton_session::programs(&baton_session::as_posix(&command)));
                }
                needs.programs.sort();
                needs.programs.dedup();
                needs
            }
        };
        let need = |kind: &'static str| {
            move |name: String| Capability {
                id: format!("{kind}:{name}"),
                kind: kind.to_owned(),
                target: Some(name),
                ..Capability::default()
            }
        };
        let programs = needs.programs.into_iter().map(need("program"));
        Ok((
            env.cwd().to_owned(),
            programs.chain(needs.mcp_servers.into_iter().map(need("mcp_server"))).collect(),
        ))
    }
}

impl Capabilities {
    fn of(capabilities: Vec<Probed>) -> Self {
        Self {
            ok: capabilities.iter().all(|it| !it.required || it.status == CapabilityHealth::Healthy),
            capabilities,
        }
    }
}
