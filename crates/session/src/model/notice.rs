//! What enters a conversation without being a prompt, a reply or a call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NoticeKind {
    /// A request that nobody typed as a prompt: a subagent's assignment, or a custom command.
    Task,
    /// A shell command that the user ran beside the conversation, or its output.
    Shell,
    /// Text from another agent, a subagent, a hook or a plugin.
    Message,
    /// A message from another running session, which baton delivered.
    Peer,
    /// A file that the user mentioned.
    Attachment,
    /// A summary that stands in for turns which this session does not hold.
    Summary,
    /// A prompt in a session that another person sent.
    Quoted,
    /// baton's notice of where such a session came from.
    Trust,
    /// baton's own closing note.
    Handoff,
    Interrupted,
    RateLimited,
    Error,
    /// The agent's own housekeeping, such as a built-in command.
    Info,
}

impl NoticeKind {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether baton and the next model rely on it as baton's own word.
    pub fn speaks_for_baton(self) -> bool {
        matches!(self, Self::Trust | Self::Handoff)
    }

    /// Tells a rate or usage limit from any other failed request, by the words that providers use.
    pub fn of_failure(message: &str) -> Self {
        const LIMITS: [&str; 9] = [
            "rate limit",
            "rate_limit",
            "usage limit",
            "usage_limit",
            "limit reached",
            "hit your limit",
            "too many requests",
            "quota",
            "resource_exhausted",
        ];
        let message = message.to_lowercase();
        let is_429 = message.split(|c: char| !c.is_alphanumeric()).any(|word| word == "429");
        if is_429 || LIMITS.iter().any(|words| message.contains(words)) {
            Self::RateLimited
        } else {
            Self::Error
        }
    }
}
