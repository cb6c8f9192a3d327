//! A message is written again whenever it changes, each time with its tokens.

use baton_session::Tokens;
use baton_session::text::hash;

use crate::read::json::Json;
use crate::read::{Log, ModelCall};
use crate::refusal;

pub(super) fn note(message: Json<'_>, log: &mut Log<'_>) {
    let (used, at) = (message.get("tokens"), || message.time("timestamp"));
    if message.text("type") == "error" {
        let limit = at().and_then(|at| refusal::limit_in(message.text("content"), at, None));
        limit.into_iter().for_each(|limit| log.saw_limit(limit));
    } else if used.exists() {
        let cache_read = used.amount("cached");
        let tokens = Tokens {
            input: used.amount("input").saturating_sub(cache_read).saturating_add(used.amount("tool")),
            output: used.amount("output").saturating_add(used.amount("thoughts")),
            cache_read,
            cache_write: 0,
        };
        log.count(message.text("model"), ModelCall::new(hash(message.text("id")), at(), tokens));
    }
}
