use std::collections::BTreeMap;

use baton_session::text::fingerprint;
use baton_session::{Body, EventId, Tokens};
use serde::{Deserialize, Serialize};

use crate::read::item::element;
use crate::read::json::Json;
use crate::read::{DecodedItem, Fold, ItemValue, Log, ModelCall};
use crate::refusal;

/// A rewind leaves the old steps in the file, and the next prompt takes a number that one of them had.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Steps {
    /// The first event of each live step that has any.
    starts: BTreeMap<u64, EventId>,
    /// Each call that has no result yet, by the number of the step that would answer it.
    calls: BTreeMap<u64, EventId>,
}

impl Fold for Steps {
    fn record(&mut self, step: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        let Some(number) = step.count("step_index") else { return };
        if step.text("type") == "USER_INPUT" {
            self.start_turn(number, log);
        }
        describe(step, log);
        let mut answers = number.saturating_add(1)..u64::MAX;
        for item in items {
            match &item.value {
                ItemValue::Result(_) if let Some(call) = self.calls.remove(&number) => {
                    return log.replace_result(call, item);
                }
                ItemValue::Result(_) => continue,
                ItemValue::Event(Body::Tool(_)) => {
                    self.calls.extend(answers.next().map(|answer| (answer, log.next_id())));
                }
                ItemValue::Event(Body::Notice { content, .. }) => {
                    let limit = item.at.and_then(|at| refusal::limit_in(&content.text, at, None));
                    limit.into_iter().for_each(|limit| log.saw_limit(limit));
                }
                ItemValue::Event(_) => {}
            }
            self.starts.entry(number).or_insert(log.next_id());
            log.add(item);
        }
    }
}

impl Steps {
    fn start_turn(&mut self, number: u64, log: &mut Log<'_>) {
        if number > 1 && log.next_id() == 0 {
            log.warn(
                format!(
                    "antigravity:{} is a fork, and its transcript lacks the turns that it began with",
                    log.source.key
                ),
                false,
            );
        }
        self.calls.split_off(&number);
        if let Some(first) = self.starts.split_off(&number).into_values().min() {
            log.set_live(first..log.next_id(), false);
        }
    }
}

fn describe(step: Json<'_>, log: &mut Log<'_>) {
    let (source, at, header) = (log.source, step.time("created_at"), log.header());
    header.saw_time(at);
    let chosen =
        element(step.text("content"), "USER_SETTINGS_CHANGE").filter(|_| step.text("type") == "USER_INPUT");
    let chosen = chosen
        .and_then(|text| text.split_once("`Model Selection`")?.1.split_once(" to ")?.1.split(". ").next());
    header.saw_model(step.get("model").as_str().or(chosen).unwrap_or_default());
    let [input, output, cache_read] =
        ["input_tokens", "output_tokens", "cache_read_tokens"].map(|key| step.amount(key));
    let key = fingerprint(&(&source.key, step.count("step_index"), at));
    log.count(
        step.text("model"),
        ModelCall::new(key, at, Tokens { input, output, cache_read, cache_write: 0 }),
    );
}
