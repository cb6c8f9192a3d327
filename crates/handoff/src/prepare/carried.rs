//! What a copy holds of its session.

use baton_session::text::counts;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Carried {
    pub prompts: usize,
    pub replies: usize,
    pub tool_calls: usize,
    pub tool_results: usize,
    pub images: usize,
    pub notices: usize,
    pub summaries: usize,
    /// An estimate of the whole.
    pub tokens: usize,
}

impl Carried {
    /// `["2 prompts", "1 reply"]`, without the zeros.
    pub fn phrases(&self) -> Vec<String> {
        counts(&[
            (self.prompts, "prompt"),
            (self.replies, "reply"),
            (self.tool_calls, "tool call"),
            (self.images, "image"),
            (self.notices, "notice"),
            (self.summaries, "summary"),
        ])
    }
}
