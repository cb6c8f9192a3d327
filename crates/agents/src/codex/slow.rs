//! A command that outlives its call. Some releases record its end only in the later call that asks after it.

use std::collections::HashMap;

use baton_session::{Body, Outcome};
use serde::{Deserialize, Serialize};

use super::decode;
use crate::json::Json;
use crate::read::{DecodedItem, Item};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SlowCommands {
    /// The call that started each process.
    started: HashMap<i64, u64>,
    /// The process that each call asks after.
    polls: HashMap<u64, i64>,
}

impl SlowCommands {
    /// Returns the final result of an earlier call, if this piece holds one.
    pub fn see(&mut self, payload: Json<'_>, piece: &DecodedItem) -> Option<DecodedItem> {
        let call = piece.call?;
        match &piece.item {
            Item::Event(Body::Tool(tool)) if tool.name == "write_stdin" => {
                self.polls.insert(call, tool.input["session_id"].as_i64()?);
            }
            Item::Result(result) => match self.polls.remove(&call) {
                Some(process) if result.exit_code.is_some() => {
                    return Some(DecodedItem { call: Some(self.started.remove(&process)?), ..piece.clone() });
                }
                None if result.outcome == Outcome::Running => {
                    self.started.insert(decode::process_id(payload.get("output"))?, call);
                }
                Some(_) | None => {}
            },
            Item::Event(_) => {}
        }
        None
    }
}
