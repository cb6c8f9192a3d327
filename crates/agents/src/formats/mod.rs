//! Formats that are no agent's: baton's own in bundles, JSON with roles, `user:` / `assistant:` text, and
//! another tool's `handoff.json`. Such a session can be shown and copied, but only by naming its file.

mod detect;
mod fences;
mod handoff_json;
mod json_log;
pub mod neutral;
mod text_log;

use baton_session::text::one_line;
use serde::{Deserialize, Serialize};

use crate::read::json::Json;
use crate::read::{DecodedItem, Fold, Format, ItemValue, Log};

pub(crate) const FOREIGN_HANDOFF_JSON: &dyn Format = &handoff_json::ForeignHandoffJson;

const NAME: &str = "generic";
const LABEL: &str = "a log file";

/// Every record counts, in the order of the file.
#[derive(Default, Serialize, Deserialize)]
struct InOrder {
    has_unreadable_time: bool,
}

impl Fold for InOrder {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>) {
        if let Some(time) = json_log::unreadable_time(record).filter(|_| !self.has_unreadable_time) {
            self.has_unreadable_time = true;
            log.warn(
                format!("times such as {:?} cannot be read, and are left out", one_line(&time, 40)),
                true,
            );
        }
        let header = log.header();
        let field = |keys| record.first_of(keys).as_str().map(str::to_owned);
        header.id = header.id.take().or_else(|| field(&["session", "session_id"]));
        header.cwd = header.cwd.take().or_else(|| field(&["cwd"]));
        header.title = header.title.take().or_else(|| field(&["title"]));
        for item in items {
            log.header().saw_time(item.at);
            match item.value {
                ItemValue::Result(_) if log.awaits_result(item.call) => log.add(item),
                ItemValue::Result(_) | ItemValue::Event(_) => log.add_event(item),
            }
        }
    }
}
