//! Newer releases record each call once. Older ones have only running totals, which they send again and again,
//! and which a fork or a subagent replays from its parent.

use baton_session::text::{fingerprint, hash};
use baton_session::{Limit, Tokens, UsageWindow};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::read::json::Json;
use crate::read::{Log, ModelCall};
use crate::refusal;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Meter {
    /// Tells calls with equal totals apart: the turn's id, or else the thread that the first turns were made in.
    scope: u64,
    total: Tokens,
    /// A call has had a record of its own since the total last moved.
    has_record: bool,
}

impl Meter {
    /// A record that was replayed only moves the total.
    pub fn note(&mut self, record: Json<'_>, is_replayed: bool, log: &mut Log<'_>) {
        let (payload, at) = (record.get("payload"), || record.time("timestamp"));
        match (record.text("type"), payload.text("type")) {
            ("session_meta", _) => {
                self.scope = hash(payload.first_of(&["forked_from_id", "id"]).as_str().unwrap_or_default());
            }
            ("turn_context", _) => self.scope = payload.get("turn_id").as_str().map_or(self.scope, hash),
            ("token_usage_record", _) => {
                self.has_record = true;
                let used = tokens(payload.get("usage"));
                let key = fingerprint(&(payload.text("response_id"), used.all_input()));
                if !is_replayed {
                    count(payload.string("model"), ModelCall::new(key, at(), used), log);
                }
            }
            ("event_msg", "token_count") => {
                let at = at();
                let call = self.moved_total(payload.get("info"), at);
                if let Some(at) = at.filter(|_| !is_replayed) {
                    call.into_iter().for_each(|call| count(None, call, log));
                    log.saw_windows(at, windows(payload.get("rate_limits"), at));
                }
            }
            ("event_msg", "task_complete" | "error") if !is_replayed => {
                let error = if payload.has("error") { payload.get("error") } else { payload };
                let at = error.first_of(&["message", "codex_error_info"]).exists().then(at).flatten();
                at.and_then(|at| limit(error, at)).into_iter().for_each(|limit| log.saw_limit(limit));
            }
            _ => {}
        }
    }

    fn moved_total(&mut self, info: Json<'_>, at: Option<Timestamp>) -> Option<ModelCall> {
        let total = Some(tokens(info.get("total_token_usage"))).filter(|it| it.total() > 0)?;
        if std::mem::replace(&mut self.total, total) == total || std::mem::take(&mut self.has_record) {
            return None;
        }
        let key = fingerprint(&(self.scope, total));
        Some(ModelCall::new(key, at, tokens(info.get("last_token_usage"))))
    }
}

/// Its text has the reset only to the minute, and older releases have nothing but that text.
fn limit(error: Json<'_>, at: Timestamp) -> Option<Limit> {
    let message = error.text("message");
    let resets_at = refusal::clock_time_after("again at ", message, at);
    let resets_at = resets_at.and_then(|minute| minute.checked_add(SignedDuration::from_mins(1)).ok());
    match error.text("codex_error_info") {
        "usage_limit_exceeded" => Some(Limit::spent(at, resets_at)),
        _ => refusal::limit_in(message, at, resets_at),
    }
}

fn count(model: Option<String>, call: ModelCall, log: &mut Log<'_>) {
    let (source, header) = (log.source, log.header());
    let model = model.or_else(|| header.model.clone()).unwrap_or_default();
    // A fork's history starts in its original's file.
    let is_inherited = source.id.as_ref().zip(header.id.as_ref()).is_some_and(|(own, file)| own != file);
    log.count(&model, ModelCall { is_inherited, ..call });
}

/// Codex counts the cache inside the input.
fn tokens(usage: Json<'_>) -> Tokens {
    let (cache_read, cache_write) =
        (usage.amount("cached_input_tokens"), usage.amount("cache_write_input_tokens"));
    let input = usage.amount("input_tokens").saturating_sub(cache_read).saturating_sub(cache_write);
    Tokens { input, output: usage.amount("output_tokens"), cache_read, cache_write }
}

fn windows(limits: Json<'_>, at: Timestamp) -> Vec<UsageWindow> {
    let read = |window: Json<'_>| {
        let from_now = || at.checked_add(SignedDuration::from_secs(window.int("resets_in_seconds")?)).ok();
        Some(UsageWindow {
            minutes: window.count("window_minutes"),
            used_percent: window.number("used_percent")?.min(100.0) as u8,
            resets_at: window.second("resets_at").or_else(from_now),
        })
    };
    ["primary", "secondary"].into_iter().filter_map(|name| read(limits.get(name))).collect()
}
