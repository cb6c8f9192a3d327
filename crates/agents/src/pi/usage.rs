//! Replies and summaries each have their usage. A fork copies them with their ids and times.

use baton_session::Tokens;
use baton_session::text::fingerprint;

use crate::read::json::Json;
use crate::read::{Log, ModelCall};
use crate::refusal;

pub(super) fn note(entry: Json<'_>, is_fork: bool, log: &mut Log<'_>) {
    let (message, at) = (entry.get("message"), entry.time("timestamp"));
    let usage = if message.text("role") == "assistant" { message.get("usage") } else { entry.get("usage") };
    if usage.exists() {
        let tokens = Tokens {
            input: usage.amount("input"),
            output: usage.amount("output"),
            cache_read: usage.amount("cacheRead"),
            cache_write: usage.amount("cacheWrite"),
        };
        // A local server may give many replies one id.
        let id = message.get("responseId").as_str();
        let key = fingerprint(&(id.ok_or((entry.text("id"), at)), tokens.all_input()));
        let header = log.header();
        let is_inherited = is_fork && at < header.started_at;
        let model = message.string("model").or_else(|| header.model.clone()).unwrap_or_default();
        log.count(&model, ModelCall { is_inherited, ..ModelCall::new(key, at, tokens) });
    }
    let limit = at.and_then(|at| refusal::limit_in(message.get("errorMessage").as_str()?, at, None));
    limit.into_iter().for_each(|limit| log.saw_limit(limit));
}
