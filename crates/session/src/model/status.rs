//! How a test or build ended, and how a session did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    Interrupted,
    /// A pipe or a later command hid the exit status, and the output does not settle it.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// The last turn has no answer: it was stopped or killed, or is still running.
    Interrupted,
    RateLimited,
    /// A request to the model failed for another reason.
    Failed,
    /// There is only an account of the turns.
    Unknown,
}
