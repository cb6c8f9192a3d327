//! Each reply has its tokens. A fork copies replies under new ids, which in 2.x are the old ones with a suffix.

use baton_session::Tokens;
use baton_session::text::hash;
use jiff::SignedDuration;

use super::decode::Message;
use crate::read::{Log, ModelCall};
use crate::refusal;

/// That of `msg_` and what OpenCode puts after it.
const ID_LENGTH: usize = 30;

pub(super) fn note_tokens(message: &Message<'_>, log: &mut Log<'_>) {
    let (used, at) = (message.info.get("tokens"), message.info.get("time").time("created"));
    let tokens = Tokens {
        input: used.amount("input"),
        output: used.amount("output").saturating_add(used.amount("reasoning")),
        cache_read: used.get("cache").amount("read"),
        cache_write: used.get("cache").amount("write"),
    };
    let original = message.id.split('_').take(2).collect::<Vec<_>>().join("_");
    let is_older_than_session = at.is_some() && at < log.header().started_at;
    let has_suffix = original.len() >= ID_LENGTH && original != message.id;
    // Nothing ties a copy in 1.x to its original, which counts the call.
    if has_suffix || !is_older_than_session {
        let key = hash(if has_suffix { &original } else { message.id });
        log.count(message.model(), ModelCall { is_inherited: has_suffix, ..ModelCall::new(key, at, tokens) });
    }
}

pub(super) fn note_limit(message: &Message<'_>, log: &mut Log<'_>) {
    let error = message.info.get("error");
    let Some(at) = message.info.get("time").time("created").filter(|_| error.exists()) else { return };
    let seconds = error.get("data").get("responseHeaders").text("retry-after").parse().ok();
    let wait =
        seconds.map(SignedDuration::from_secs).or(error.int("retryAfterMs").map(SignedDuration::from_millis));
    let limit = refusal::limit_in(&error.display(), at, wait.and_then(|wait| at.checked_add(wait).ok()));
    limit.into_iter().for_each(|limit| log.saw_limit(limit));
}
