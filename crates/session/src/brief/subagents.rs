//! What a session's subagents did to files.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::absolute_path;
use crate::{Bodies, Outline};

/// A file that a subagent changed, and when it last did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubagentChange {
    pub path: String,
    pub at: Option<Timestamp>,
}

impl SubagentChange {
    /// Those of one subagent, from its own transcript.
    pub fn all<B: Bodies>(
        outline: &Outline,
        cwd: Option<&str>,
        bodies: &mut B,
    ) -> Result<Vec<Self>, B::Error> {
        let mut last_change = HashMap::new();
        for (index, entry) in outline.entries.iter().enumerate() {
            last_change.extend(entry.changed_paths().map(|path| (absolute_path(cwd, path), index)));
        }
        let mut changes: Vec<(usize, String)> =
            last_change.into_iter().map(|(path, index)| (index, path)).collect();
        changes.sort_unstable();
        let timed =
            |(index, path): (usize, String)| Ok(Self { path, at: bodies.load(&outline.entries[index])?.at });
        changes.into_iter().map(timed).collect()
    }
}
