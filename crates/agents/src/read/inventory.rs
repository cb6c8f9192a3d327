//! What a copy of a session's records holds, on every branch, and which other files it needs.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use baton_session::text::fingerprint;
use baton_session::{Body, Span};
use parking_lot::Mutex;

use super::archived::ArchivedRecords;
use super::storage::{ArchivedLog, Storage};
use super::{ItemValue, Records, Visitor};
use crate::read::json::Json;
use crate::{Error, Source};

#[derive(Debug, Default)]
pub struct LogInventory {
    /// External tool output: what the records call each file, and where it is.
    pub external_outputs: BTreeMap<String, PathBuf>,
    /// How many records could not be read.
    pub damaged: usize,
    /// Whether the live store edits its records, so that having fewer bytes means nothing.
    pub is_edited_in_place: bool,
    /// How often each message, call and result occurs.
    said: HashMap<u64, u32>,
}

impl LogInventory {
    /// Whether it has a message, call or result that `other` lacks.
    pub fn has_more_than(&self, other: &Self) -> bool {
        self.said.iter().any(|(print, times)| other.said.get(print).is_none_or(|other| times > other))
    }

    fn saw(&mut self, print: u64) {
        *self.said.entry(print).or_default() += 1;
    }
}

impl Source {
    /// Reads `logs`, which are a copy of this live session as it is or once was.
    pub fn inventory(&self, logs: Vec<ArchivedLog>) -> Result<LogInventory, Error> {
        let external_outputs = Arc::new(Mutex::default());
        let source = Self { storage: Storage::Noting(Arc::clone(&external_outputs)), ..self.clone() };
        let is_edited_in_place = self.records()?.rewrites_in_place();
        let mut builder = InventoryBuilder {
            source,
            inventory: LogInventory { is_edited_in_place, ..LogInventory::default() },
        };
        ArchivedRecords::new(logs)?.scan(&mut Vec::new(), &mut builder)?;
        let external_outputs = std::mem::take(&mut *external_outputs.lock());
        Ok(LogInventory { external_outputs, ..builder.inventory })
    }
}

struct InventoryBuilder {
    source: Source,
    inventory: LogInventory,
}

impl Visitor for InventoryBuilder {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        for item in self.source.format.decode(record, &self.source) {
            let result = fingerprint(&("result", item.call));
            // A reply grows while it streams, and a call gets its input late, so neither is told by its text.
            let print = match &item.value {
                ItemValue::Result(_) => result,
                ItemValue::Event(Body::Tool(call)) => {
                    call.result.iter().for_each(|_| self.inventory.saw(result));
                    fingerprint(&("call", item.call))
                }
                ItemValue::Event(body) if item.at.is_none() || matches!(body, Body::Prompt(_)) => {
                    fingerprint(&(body.kind(), body.text()))
                }
                ItemValue::Event(body) => fingerprint(&(body.kind(), item.at)),
            };
            self.inventory.saw(print);
        }
    }

    fn damage(&mut self, _message: String, _is_provisional: bool) {
        self.inventory.damaged += 1;
    }
}
