//! What the index has seen, indexed and skipped.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::snapshot::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct IndexReport {
    /// Sessions in the agents' folders and the archive, subagents included.
    pub seen: usize,
    /// Those that a search covers.
    pub indexed: usize,
    pub indexed_by_agent: BTreeMap<&'static str, usize>,
    /// How many were new or had changed, and so were read in this run.
    pub read: usize,
    /// Those that another process has still to index.
    pub unindexed: usize,
    pub skipped: Vec<Skipped>,
    /// Damage in sessions that were indexed, and folders that could not be listed.
    pub warnings: Vec<String>,
    /// Of the sessions that have files of their own.
    pub history_bytes: u64,
    pub index_bytes: u64,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Skipped {
    pub agent: &'static str,
    pub path: String,
    /// False for a file with nothing in it to find.
    pub is_unreadable: bool,
    pub reason: String,
}

impl IndexReport {
    pub(super) fn of(snapshot: &Snapshot<'_>) -> Self {
        let mut report = Self { seen: snapshot.entries.len(), ..Self::default() };
        for entry in &snapshot.entries {
            let (agent, path) = (entry.source.format_name(), entry.source.path());
            let skipped = |is_unreadable, reason: &str| Skipped {
                agent,
                path: path.to_string_lossy().into_owned(),
                is_unreadable,
                reason: reason.to_owned(),
            };
            match (entry.summary(), entry.failure()) {
                _ if entry.is_behind() => report.unindexed += 1,
                (Some(summary), _) if summary.has_conversation => {
                    report.indexed += 1;
                    *report.indexed_by_agent.entry(agent).or_default() += 1;
                    report.warnings.extend(summary.warnings.iter().cloned());
                }
                (_, Some(failure)) => report.skipped.push(skipped(true, failure)),
                (_, None) => report.skipped.push(skipped(false, "it holds no conversation")),
            }
        }
        report
    }
}
