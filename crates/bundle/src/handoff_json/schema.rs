//! The parts of `handoff.json`, under the schema's names. What is not known is absent.

use baton_session::CheckStatus;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Origin {
    pub agent: String,
    pub runtime: &'static str,
    pub version: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Target {
    pub recipient: String,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Checkpoint {
    pub checkpoint_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predecessor_checkpoint: Option<String>,
    pub state_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment_fingerprint: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Artifacts {
    pub manifest: Vec<Artifact>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Artifact {
    pub path: String,
    pub purpose: String,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Permissions {
    pub current: Vec<String>,
}

/// All that the state hash covers.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Work {
    pub input_contract: Contract,
    pub state: State,
    pub execution: Execution,
    pub capabilities: Capabilities,
    pub evidence: Evidence,
    pub decisions: Vec<Decision>,
    pub errors: Vec<Problem>,
    pub next_action: NextAction,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Contract {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_request: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct State {
    pub status: Status,
    pub current_action: String,
    pub ended: baton_session::Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_reply: Option<String>,
    pub completed_work: Vec<String>,
    pub pending_work: Vec<String>,
    pub blockers: Vec<Map<String, Value>>,
    pub unknowns: Vec<Unknown>,
}

/// Those of the schema's statuses that a session can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Status {
    Blocked,
    InProgress,
    Completed,
    Active,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Unknown {
    pub unknown: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Execution {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_operation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    pub changed_files: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Capabilities {
    pub required: Vec<Capability>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Capability {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub provider: &'static str,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Evidence {
    pub verified: Vec<Claim>,
    pub observed: Vec<Claim>,
    pub unresolved: Vec<Claim>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Claim {
    pub claim: String,
    /// As `baton show --events` counts.
    pub event: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<CheckStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Decision {
    pub decision: String,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamp: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Problem {
    pub error: String,
    pub timestamp: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved: Option<bool>,
    pub event: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved_by_event: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct NextAction {
    pub objective: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preconditions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required_capabilities: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verification: Vec<String>,
}

impl Decision {
    pub fn in_words(&self) -> String {
        match self.reason.as_str() {
            super::UNKNOWN => self.decision.clone(),
            reason => format!("{} ({reason})", self.decision),
        }
    }
}

pub(super) fn blocker_in_words(fields: &Map<String, Value>) -> String {
    let field = |(key, value): (&String, &Value)| match value.as_str() {
        Some(text) if fields.len() == 1 => text.to_owned(),
        Some(text) => format!("{key}: {text}"),
        None => format!("{key}: {value}"),
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}
