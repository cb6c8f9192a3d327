//! A command that outlives its call. Some releases record its end only in the later call that asks after it.

use std::collections::HashMap;

use baton_session::{Body, Outcome};
use serde::{Deserialize, Serialize};

use super::decode;
use crate::read::json::Json;
use crate::read::{DecodedItem, ItemValue};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SlowCommands {
    /// The call that started each process.
    started: HashMap<i64, u64>,
    /// The process that each call asks after.
    polls: HashMap<u64, i64>,
}

impl SlowCommands {
    /// Returns the final result of an earlier call, if this item holds one.
    pub fn see(&mut self, payload: Json<'_>, item: &DecodedItem) -> Option<DecodedItem> {
        let call = item.call?;
        match &item.value {
            ItemValue::Event(Body::Tool(tool)) if tool.name == "write_stdin" => {
                self.polls.insert(call, tool.input["session_id"].as_i64()?);
            }
            ItemValue::Result(result) => match self.polls.remove(&call) {
                Some(process) if result.exit_code.is_some() => {
                    return Some(DecodedItem { call: Some(self.started.remove(&process)?), ..item.clone() });
                }
                None if result.outcome == Outcome::Running => {
                    self.started.insert(decode::process_id(payload.get("output"))?, call);
                }
                Some(_) | None => {}
            },
            ItemValue::Event(_) => {}
        }
        None
    }
}
