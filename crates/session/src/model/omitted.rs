//! What a handoff left out. Nothing is left out without being counted here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{count, counts};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Omitted {
    pub prompts: usize,
    pub replies: usize,
    /// Left out with their results.
    pub tool_calls: usize,
    /// Of calls that were carried.
    pub tool_results: usize,
    pub images: usize,
    pub notices: usize,
    pub summaries: usize,
    pub reasoning: usize,
    /// Events that were carried without their middle.
    pub clipped: usize,
    /// Distinct secrets that were redacted.
    pub secrets: usize,
}

impl Omitted {
    /// It saturates, because the counts of an earlier handoff are read from a transcript.
    pub fn plus(&self, other: &Self) -> Self {
        let sum = |field: fn(&Self) -> usize| field(self).saturating_add(field(other));
        Self {
            prompts: sum(|each| each.prompts),
            replies: sum(|each| each.replies),
            tool_calls: sum(|each| each.tool_calls),
            tool_results: sum(|each| each.tool_results),
            images: sum(|each| each.images),
            notices: sum(|each| each.notices),
            summaries: sum(|each| each.summaries),
            reasoning: sum(|each| each.reasoning),
            clipped: sum(|each| each.clipped),
            secrets: sum(|each| each.secrets),
        }
    }

    pub fn phrases(&self) -> Vec<String> {
        let mut phrases = counts(&[
            (self.prompts, "older prompt"),
            (self.replies, "older reply"),
            (self.tool_calls, "older tool call"),
            (self.tool_results, "older tool result"),
            (self.images, "image"),
            (self.notices, "notice"),
            (self.summaries, "compaction summary"),
            (self.reasoning, "reasoning block"),
            (self.secrets, "redacted secret"),
        ]);
        if self.clipped > 0 {
            phrases.push(format!("the middle of {}", count(self.clipped, "long event")));
        }
        phrases
    }
}
