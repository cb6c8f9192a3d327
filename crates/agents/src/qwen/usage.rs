//! Telemetry has the tokens of every request, those of subagents and of the memory too. A reply repeats its own.

use baton_session::Tokens;
use baton_session::text::hash;
use serde::{Deserialize, Serialize};

use super::decode;
use crate::read::json::Json;
use crate::read::{Log, ModelCall};
use crate::refusal;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Usage {
    has_telemetry: bool,
}

impl Usage {
    /// A fork keeps the ids of its original's records.
    pub fn note(&mut self, record: Json<'_>, log: &mut Log<'_>) {
        let at = || record.time("timestamp");
        let call = |tokens| ModelCall::new(hash(record.text("uuid")), at(), tokens);
        let reply = record.get("usageMetadata");
        if let Some(event) = decode::telemetry(record, "qwen-code.api_response") {
            self.has_telemetry = true;
            let keys = [
                "input_token_count",
                "cached_content_token_count",
                "output_token_count",
                "total_token_count",
            ];
            log.count(event.text("model"), call(tokens(event, keys)));
        } else if reply.exists() && !self.has_telemetry && !record.flag("isSidechain") {
            let keys =
                ["promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "totalTokenCount"];
            log.count(record.text("model"), call(tokens(reply, keys)));
        } else if let Some((failure, at)) = decode::failure(record).zip(at()) {
            refusal::limit_in(failure.text("error_message"), at, None)
                .into_iter()
                .for_each(|it| log.saw_limit(it));
        }
    }
}

/// Only some providers count thoughts as output, but all have them in the total.
fn tokens(usage: Json<'_>, keys: [&str; 4]) -> Tokens {
    let [input, cache_read, output, total] = keys.map(|key| usage.amount(key));
    let output = output.max(total.saturating_sub(input));
    Tokens { input: input.saturating_sub(cache_read), output, cache_read, cache_write: 0 }
}
