//! Each block of a reply repeats that reply's usage, and a fork repeats the records under its own session id.

use baton_session::text::hash;
use baton_session::{Limit, Tokens, UsageWindow};
use jiff::Timestamp;

use crate::read::item::texts;
use crate::read::json::Json;
use crate::read::{Log, ModelCall};
use crate::refusal;

pub(super) fn note(record: Json<'_>, log: &mut Log<'_>) {
    // A subagent whose turns are inside its parent's file is counted with that file.
    if record.text("type") != "assistant" || log.source.part.is_some() {
        return;
    }
    let (message, at) = (record.get("message"), record.time("timestamp"));
    if record.flag("isApiErrorMessage") || message.text("model") == "<synthetic>" {
        return at.and_then(|at| limit(record, at)).into_iter().for_each(|limit| log.saw_limit(limit));
    }
    let usage = message.get("usage");
    let tokens = Tokens {
        input: usage.amount("input_tokens"),
        output: usage.amount("output_tokens"),
        cache_read: usage.amount("cache_read_input_tokens"),
        cache_write: usage.amount("cache_creation_input_tokens"),
    };
    let id = message.get("id").as_str().or(record.first_of(&["requestId", "uuid"]).as_str());
    let call = ModelCall {
        hour_cache_write: usage.get("cache_creation").amount("ephemeral_1h_input_tokens"),
        is_inherited: record.has("forkedFrom"),
        ..ModelCall::new(hash(id.unwrap_or(record.text("timestamp"))), at, tokens)
    };
    log.count(message.text("model"), call);
}

fn limit(record: Json<'_>, at: Timestamp) -> Option<Limit> {
    let quota = record.get("quotaLimits");
    if quota.text("status") == "rejected" {
        let minutes = match quota.text("rateLimitType") {
            "five_hour" => Some(5 * 60),
            kind => kind.starts_with("seven_day").then_some(7 * 24 * 60),
        };
        let resets_at = quota.second("resetsAt");
        let windows = vec![UsageWindow { minutes, used_percent: 100, resets_at }];
        return Some(Limit { windows, ..Limit::spent(at, resets_at) });
    }
    let text = texts(record.get("message").get("content")).join("\n");
    // Old releases end the text with `|` and the time of the reset.
    let resets_at =
        text.rsplit_once('|').and_then(|(_, time)| Timestamp::from_second(time.parse().ok()?).ok());
    match record.text("apiError") {
        "usage_limit_reached" => Some(Limit::spent(at, resets_at)),
        // "API Error" is the server's own throttling, whose text may mention the usage limit to deny it.
        _ if text.starts_with("API Error") => None,
        _ if text.contains("limit") && text.contains("resets") => {
            Some(Limit::spent(at, refusal::clock_time_after("resets ", &text, at)))
        }
        _ => refusal::limit_in(&text, at, resets_at),
    }
}
