//! What came of a tool call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Content;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ToolResult {
    #[serde(flatten)]
    pub content: Content,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    Failed,
    /// Stopped or refused before it finished.
    Interrupted,
    /// Left running in the background.
    Running,
    /// It ran, and its agent kept no record of how it ended.
    Unrecorded,
}

impl ToolResult {
    /// A result that succeeded, unless the agent flagged it or its exit code says otherwise.
    pub fn new(content: Content, is_error: bool, exit_code: Option<i64>) -> Self {
        let failed = is_error || exit_code.is_some_and(|code| code != 0);
        Self { content, outcome: if failed { Outcome::Failed } else { Outcome::Ok }, exit_code }
    }

    pub fn unrecorded() -> Self {
        Self { content: Content::default(), outcome: Outcome::Unrecorded, exit_code: None }
    }

    /// Whether the files of [`Action::edited_files`](crate::Action::edited_files) were changed.
    pub fn confirms_edit(&self, is_of_script: bool) -> bool {
        if is_of_script {
            self.applied_patch()
        } else {
            matches!(self.outcome, Outcome::Ok | Outcome::Unrecorded)
        }
    }

    pub fn is_error(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Interrupted)
    }

    /// Whether the patch in a script was applied. The script's own status may be that of a later command.
    fn applied_patch(&self) -> bool {
        const FAILURES: [&str; 4] =
            ["Failed to ", "Invalid patch", "verification failed", "apply_patch: command not found"];
        let says = |words: &str| self.content.text.contains(words);
        says("Success. Updated the following files")
            || (self.outcome == Outcome::Ok && !FAILURES.into_iter().any(says))
    }
}
