use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names one session: its agent, and the id that the agent gave it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct SessionKey {
    pub agent: String,
    pub id: String,
}

impl SessionKey {
    pub fn new(agent: impl Into<String>, id: impl Into<String>) -> Self {
        Self { agent: agent.into(), id: id.into() }
    }

    /// `AGENT:ID`
    pub fn reference(&self) -> String {
        format!("{}:{}", self.agent, self.id)
    }
}
