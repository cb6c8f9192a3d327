//! Each request has a record of its tokens. Older releases give only the totals so far, whenever they close.

use baton_session::text::{fingerprint, hash};
use baton_session::{Limit, Tokens};
use serde::{Deserialize, Serialize};

use crate::read::json::Json;
use crate::read::{Log, ModelCall};
use crate::refusal;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Usage {
    has_records: bool,
}

impl Usage {
    pub fn note(&mut self, event: Json<'_>, log: &mut Log<'_>) {
        let (data, at) = (event.get("data"), || event.time("timestamp"));
        match event.text("type") {
            "session.usage_record" => {
                self.has_records = true;
                let usage = data.get("usage");
                log.count(usage.text("model"), ModelCall::new(hash(event.text("id")), at(), tokens(usage)));
            }
            "session.shutdown" if !self.has_records => {
                for (model, metrics) in data.get("modelMetrics").fields() {
                    let key = fingerprint(&(&log.source.key, model));
                    log.count(model, ModelCall::new(key, at(), tokens(metrics.get("usage"))));
                }
            }
            "session.error" if !event.has("agentId") => {
                let Some(at) = at() else { return };
                // It retries, and says so, unless it was told to wait for more than a few minutes.
                let has_given_up_at_once = data.text("message").starts_with("429");
                let is_spent = has_given_up_at_once
                    || data.text("errorType") == "quota"
                    || data.text("errorCode").contains("weekly");
                let limit = refusal::limit_in(data.text("message"), at, None);
                limit
                    .or(is_spent.then(|| Limit::spent(at, None)))
                    .into_iter()
                    .for_each(|it| log.saw_limit(it));
            }
            _ => {}
        }
    }
}

/// Its input includes what was read from the cache and written to it.
fn tokens(usage: Json<'_>) -> Tokens {
    let (cache_read, cache_write) = (usage.amount("cacheReadTokens"), usage.amount("cacheWriteTokens"));
    let input = usage.amount("inputTokens").saturating_sub(cache_read).saturating_sub(cache_write);
    Tokens { input, output: usage.amount("outputTokens"), cache_read, cache_write }
}
