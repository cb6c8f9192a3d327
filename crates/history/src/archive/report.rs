use schemars::JsonSchema;
use serde::Serialize;

/// What became of the sessions, subagents included.
#[derive(Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ArchiveReport {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// The source has less than its copy, which was left as it is.
    pub kept: usize,
    /// Passed over, since they were forgotten.
    pub forgotten: usize,
    pub failed: usize,
    /// Bytes that were compressed.
    pub source_bytes: u64,
    /// What they came to.
    pub bytes: u64,
    pub warnings: Vec<String>,
}
