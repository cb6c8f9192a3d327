//! What a fold notes of tokens and limits.

use baton_session::{Limit, UsageWindow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Log;
use crate::read::ModelCall;

/// What a session shows of its agent's room, at its end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quota {
    pub limit: Option<Limit>,
    /// When a model last answered.
    pub answered_at: Option<Timestamp>,
    /// Nothing has been asked or done since a request met the limit.
    pub is_stopped: bool,
}

impl Log<'_> {
    /// A copy states the size of its context as input, with no model. That is no call.
    pub fn count(&mut self, model: &str, call: ModelCall) {
        if call.tokens.total() == 0 || (model.is_empty() && call.tokens.output == 0) {
            return;
        }
        let quota = &mut self.state.quota;
        quota.answered_at = call.second.and_then(|it| Timestamp::from_second(it).ok()).or(quota.answered_at);
        quota.limit.take_if(|limit| limit.is_spent);
        quota.is_stopped = false;
        self.calls.push(model, call);
    }

    pub fn saw_windows(&mut self, seen_at: Timestamp, windows: Vec<UsageWindow>) {
        if !windows.is_empty() && !self.state.quota.is_stopped {
            self.state.quota.limit = Some(Limit { seen_at, is_spent: false, resets_at: None, windows });
        }
    }

    /// A limit that has no windows of its own keeps those that were last seen. If one is full, its reset counts.
    pub fn saw_limit(&mut self, mut limit: Limit) {
        let quota = &mut self.state.quota;
        if let Some(earlier) = quota.limit.take().filter(|_| limit.windows.is_empty()) {
            let is_current = |window: &UsageWindow| window.resets_at.is_none_or(|end| end > limit.seen_at);
            limit.windows = earlier.windows.into_iter().filter(is_current).collect();
            limit
                .resets_at
                .take_if(|_| limit.windows.iter().any(|it| it.is_full() && it.resets_at.is_some()));
        }
        (quota.limit, quota.is_stopped) = (Some(limit), true);
    }
}
