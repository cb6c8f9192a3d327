//! Logs from tools that baton has no reader for: JSON with roles, `user:` / `assistant:` text, and a
//! plain `handoff.json`. They can be shown and handed over, but only by naming the file.

mod fences;
mod handoff_file;
mod json_log;
mod label;
mod text_log;

use baton_session::text::one_line;
use serde::{Deserialize, Serialize};

pub(crate) use handoff_file::ForeignHandoffJson;
pub(crate) use json_log::JsonLog;
pub use label::{LogKind, TurnLabel};
pub(crate) use text_log::TextLog;

use crate::json::Json;
use crate::read::{DecodedItem, Fold, Item, Log};

const NAME: &str = "generic";
const LABEL: &str = "a log file";

/// Every record counts, in the order of the file.
#[derive(Default, Serialize, Deserialize)]
struct InOrder {
    has_unreadable_time: bool,
}

impl Fold for InOrder {
    fn record(&mut self, record: Json<'_>, pieces: Vec<DecodedItem>, log: &mut Log<'_>) {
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
        for piece in pieces {
            log.header().saw_time(piece.at);
            match piece.item {
                Item::Result(_) if log.awaits_result(piece.call) => log.add(piece),
                Item::Result(_) | Item::Event(_) => log.add_event(piece),
            }
        }
    }
}
