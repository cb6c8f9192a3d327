//! What is signed. Bundles keep this format for ever, so fields are only added.

use baton_git::CodeState;
use baton_identity::{Card, Contact};
use baton_session::SubagentChange;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{BundleDefect, BundleRefusal, FORMAT, MAX_BYTES};

/// Keeps a signature that was made for anything else from passing for a bundle's.
pub(crate) const NAMESPACE: &str = "baton-bundle";

pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const SIGNATURE: &str = "manifest.json.sig";
pub(crate) const HANDOFF_MD: &str = "HANDOFF.md";
pub(crate) const HANDOFF_JSON: &str = "handoff.json";
pub(crate) const NOTE: &str = "note.txt";
pub(crate) const SESSION: &str = "session.jsonl";
pub(crate) const CODE: &str = "code";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub format: u64,
    pub id: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    /// What the sender says of themselves. `None` only in a dry run before there is a key.
    pub sender: Option<Sender>,
    pub recipient: Option<Recipient>,
    /// The agent's own files, as they were before redaction. They are not in the bundle.
    pub source: Vec<Digest>,
    pub parts: Vec<Digest>,
    pub contents: SessionContents,
    pub subagent_changes: Vec<SubagentChange>,
    pub code: Option<CodeState>,
    /// Set on the copy that a receiver keeps of a share link. It counts only under their own signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

/// A share link, and what GitHub said of the commit that brought it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub url: String,
    pub login: String,
    pub signature_verified: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sender {
    pub name: String,
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Recipient {
    /// The sender's name for them.
    pub name: String,
    pub fingerprint: String,
    pub encryption_key: Option<String>,
    /// Of their further keys, to which it is encrypted as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_fingerprints: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Digest {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

/// What the session holds, and what was kept out of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SessionContents {
    pub prompts: usize,
    pub replies: usize,
    pub tool_calls: usize,
    pub notices: usize,
    pub summaries: usize,
    pub images: usize,
    /// Distinct secrets.
    pub redactions: usize,
    pub reasoning_left_out: usize,
    pub subagents_left_out: usize,
}

impl Recipient {
    /// Given all of one contact's keys.
    pub fn of(keys: &[Contact]) -> Option<Self> {
        let (Contact { name, card, .. }, others) = keys.split_first()?;
        Some(Self {
            name: name.clone(),
            fingerprint: card.fingerprint(),
            encryption_key: card.encryption_key().map(str::to_owned),
            other_fingerprints: others.iter().map(|other| other.card.fingerprint()).collect(),
        })
    }

    pub(crate) fn fingerprints(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.fingerprint).chain(&self.other_fingerprints)
    }
}

impl Sender {
    pub(crate) fn of(card: &Card) -> Self {
        Self { name: card.name.clone(), fingerprint: card.fingerprint() }
    }
}

impl Manifest {
    /// The version is read before anything else, since a later format may differ in all the rest.
    pub(crate) fn check_format(bytes: &[u8]) -> Result<(), BundleRefusal> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        match serde_json::from_slice(bytes) {
            Ok(Version { format }) if format > FORMAT => Err(BundleRefusal::Newer(format)),
            _ => Ok(()),
        }
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, BundleRefusal> {
        let invalid = |reason: String| {
            BundleRefusal::Invalid(BundleDefect::unreadable(&format!("{MANIFEST}: {reason}")))
        };
        let manifest: Self = serde_json::from_slice(bytes).map_err(|error| invalid(error.to_string()))?;
        let code = manifest.code.iter().flat_map(CodeState::parts).map(|part| format!("{CODE}/{part}"));
        let mut required = [HANDOFF_MD, HANDOFF_JSON, SESSION].map(str::to_owned).into_iter().chain(code);
        if let Some(name) = required.find(|name| manifest.part(name).is_none()) {
            return Err(invalid(format!("it does not list {name}")));
        }
        manifest.code.iter().try_for_each(CodeState::validate).map_err(|error| invalid(error.to_string()))?;
        Ok(manifest)
    }

    pub(crate) fn part(&self, name: &str) -> Option<&Digest> {
        self.parts.iter().find(|part| part.name == name)
    }
}

/// The most bytes that a file of this name may have. `None` if no bundle has one.
pub(crate) fn limit(name: &str) -> Option<u64> {
    match name.split_once('/') {
        None if name == SESSION => Some(MAX_BYTES),
        None if name == SIGNATURE || name == NOTE => Some(1 << 20),
        None if [MANIFEST, HANDOFF_MD, HANDOFF_JSON].contains(&name) => Some(16 << 20),
        Some((CODE, part)) if baton_git::PARTS.contains(&part) => Some(baton_git::MAX_PART_BYTES),
        _ => None,
    }
}
