//! An agent's own to-do list, as its calls change it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum PlanChange {
    /// The whole list.
    Set {
        items: Vec<PlanItem>,
    },
    /// One more item. Its id is in the result, as `#3`.
    Add {
        text: String,
    },
    Update {
        id: String,
        text: Option<String>,
        status: Option<PlanStatus>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PlanItem {
    pub text: String,
    pub status: PlanStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PlanStatus {
    Pending,
    InProgress,
    Completed,
    Cancelled,
}

impl PlanStatus {
    /// Reads the words that agents use. An unknown one counts as still to do.
    pub fn parse(word: &str) -> Self {
        match word {
            "in_progress" | "in-progress" => Self::InProgress,
            "completed" | "done" => Self::Completed,
            "cancelled" | "canceled" | "deleted" => Self::Cancelled,
            _ => Self::Pending,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}
