//! What a session's subagents did to files.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::is_default;
use crate::{EventLoader, Outline, path};

/// A file that a subagent changed, and when it last did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SubagentChange {
    pub path: String,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// It is known only from the words of a shell command.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_command: bool,
}

impl SubagentChange {
    /// Those of one subagent, from its own transcript.
    pub fn all<B: EventLoader>(
        outline: &Outline,
        cwd: Option<&str>,
        bodies: &mut B,
    ) -> Result<Vec<Self>, B::Error> {
        let mut last_change = HashMap::new();
        for (index, entry) in outline.entries.iter().enumerate() {
            last_change.extend(entry.untested(cwd).into_iter().map(|path| (path, index)));
            last_change.extend(entry.changed_paths().map(|path| (path::absolute(cwd, path), index)));
        }
        let mut changes: Vec<(usize, String)> =
            last_change.into_iter().map(|(path, index)| (index, path)).collect();
        changes.sort_unstable();
        let edited: HashSet<String> = outline.files_changed(cwd).into_iter().collect();
        let timed = |(index, path): (usize, String)| {
            Ok(Self {
                by_command: !edited.contains(&path),
                path,
                at: bodies.load(&outline.entries[index])?.at,
            })
        };
        changes.into_iter().map(timed).collect()
    }
}
