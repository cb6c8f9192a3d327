//! The files of a store, and how an entry is loaded, verified, rendered and saved.

pub(crate) mod catalog;
pub(crate) mod contract;
pub(crate) mod disk;
pub(crate) mod entry;
pub(crate) mod kept_turn;
pub(crate) mod layout;
pub(crate) mod manifest;
pub(crate) mod names;
pub(crate) mod place;
pub(crate) mod render;
pub(crate) mod replay;
mod save;
pub(crate) mod scratch;
pub(crate) mod turn;
pub(crate) mod verify;

pub(crate) const PROJECTS: &str = "projects";
pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const SIGNATURE: &str = "manifest.sig";
pub(crate) const TIMELINE: &str = "timeline.jsonl";
pub(crate) const BRIEF: &str = "HANDOFF.md";
pub(crate) const SUMMARY: &str = "HANDOFF.summary.json";
pub(crate) const PAYLOAD: &str = "HANDOFF.llm.json";
pub(crate) const TOOLS: &str = "TOOLS.md";
