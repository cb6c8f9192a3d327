//! `manifest.json`. Its keys keep their order, and those of other tools are kept.

use std::collections::BTreeMap;
use std::path::Path;

use baton_agents::lenient_json;
use baton_session::SubagentChange;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{MANIFEST, disk};
use crate::Error;
use crate::agents_handoff::hashing::self_hash;

pub(crate) const FORMAT: u32 = 1;
pub(crate) const HASH: &str = "manifest_sha256";
pub(crate) const CONTRACT_HASH: &str = "evidence_contract_sha256";
pub(crate) const UNKNOWN: &str = "unknown";
const OWN: &str = "baton";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Manifest(Map<String, Value>);

/// What baton adds, under one key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    pub format: u32,
    /// The hash of each other file.
    pub files: BTreeMap<String, String>,
    /// Whose session it was built from. None for a log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// One that was given, and not found among the turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceMark>,
    /// Its turns, watermark and `raw_sha256` are still those of a build by agents-handoff.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub built_by_old_tool: bool,
    /// The keys of a session's turns that agents-handoff has already recorded in its own words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covered: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subagent_changes: Vec<SubagentChange>,
    /// Some of it was unsigned, or another person's, when this signer took it over.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub adopted: bool,
}

/// The source as the last build saw it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SourceMark {
    /// `AGENT:ID`, or an absolute path.
    pub reference: String,
    pub bytes: u64,
    pub turns: usize,
    /// A hash of the keys of all its turns but the last, and the key of the last.
    pub settled: String,
    pub last: String,
    /// It ended before the timeline does, so what it gains may be stored already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_behind: bool,
    /// While a source has this stamp, it need not be read again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
}

impl Manifest {
    /// In the order of agents-handoff's first build.
    pub fn new(session: &str, harness: &str, now: &str) -> Self {
        Self::of(json!({
            "session": session, "project": "", "harness": harness, "model": "", "created_at": now,
            "source_paths": [], "watermark": -1, "raw_sha256": "", "revisions": 0, "updated_at": now,
            "turn_count": 0, "counts": {}, HASH: "",
        }))
    }

    /// Empty if it is not a JSON object.
    pub fn parse(bytes: &[u8]) -> Self {
        lenient_json(bytes).map(Self::of).unwrap_or_default()
    }

    /// Empty if it cannot be read, which verifying reports.
    pub fn peek(dir: &Path) -> Self {
        disk::read(&dir.join(MANIFEST)).ok().flatten().map(|bytes| Self::parse(&bytes)).unwrap_or_default()
    }

    fn of(value: Value) -> Self {
        if let Value::Object(fields) = value { Self(fields) } else { Self::default() }
    }

    pub fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    pub fn text(&self, key: &str) -> &str {
        self.get(key).as_str().unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> i64 {
        self.get(key).as_i64().unwrap_or_default()
    }

    pub fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    pub fn updated(&self) -> Option<Timestamp> {
        self.text("updated_at").parse().ok()
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.to_owned(), value.into());
    }

    /// Adds to a list, once.
    pub fn add(&mut self, key: &str, item: &str) {
        let list = self.list(key);
        if !list.contains(&item) {
            self.set(key, Value::from_iter(list.into_iter().chain([item])));
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.0.shift_remove(key);
    }

    pub fn is_promoted(&self) -> bool {
        self.0.contains_key("promoted_gate")
    }

    /// A promotion holds only for the turns and the contract that were judged.
    pub fn demote(&mut self) {
        ["promoted_at", "promoted_by", "promoted_gate"].into_iter().for_each(|key| self.remove(key));
    }

    pub fn revise(&mut self, now: &str) {
        self.set("revisions", self.number("revisions").saturating_add(1));
        self.set("updated_at", now);
    }

    pub fn computed_hash(&self) -> String {
        self_hash(&self.0, HASH)
    }

    /// `None` if baton has never written it.
    pub fn details(&self, dir: &Path) -> Result<Option<Details>, Error> {
        let Some(details) = self.0.get(OWN) else { return Ok(None) };
        Error::unless_known(details.get("format"), FORMAT, &dir.join(MANIFEST))?;
        Ok(Some(Details::deserialize(details).unwrap_or_default()))
    }

    /// Returns the file's text.
    pub fn seal(&mut self, details: &Details) -> String {
        self.set(OWN, json!(details));
        self.set(HASH, self.computed_hash());
        format!("{:#}\n", json!(self.0))
    }
}
