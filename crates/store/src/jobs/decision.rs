//! What a policy has decided about one request.

use schemars::JsonSchema;
use serde::Serialize;

use super::Risk;

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum PolicyVerdict {
    Allowed,
    NeedsAuth,
    Denied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Classification {
    /// There is no target.
    None,
    Denied,
    ApprovedWorkspace,
    PersonalData,
    SystemReadOnly,
    External,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Decision {
    pub verdict: PolicyVerdict,
    pub reason: String,
    pub risk: Option<Risk>,
    pub level: Option<String>,
    pub classification: Classification,
    /// With its links resolved.
    pub target: Option<String>,
    pub action: String,
    /// The file that decided.
    pub policy: Option<String>,
}

impl Classification {
    /// Whether nothing may go there, not even to look.
    pub(crate) fn is_closed(self) -> bool {
        matches!(self, Self::Denied | Self::PersonalData)
    }
}

impl PolicyVerdict {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
