//! What a copy of a session's records holds, on every branch, and which other files it needs.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use baton_session::text::fingerprint;
use baton_session::{Body, Span};
use parking_lot::Mutex;

use super::kept::{ArchivedLog, KeptRecords, Storage};
use super::{Item, Records, Visitor};
use crate::json::Json;
use crate::{Error, Source};

#[derive(Debug, Default)]
pub struct LogInventory {
    /// Spilled tool output: what the records call each file, and where it is.
    pub spills: BTreeMap<String, PathBuf>,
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
    pub fn survey(&self, logs: Vec<ArchivedLog>) -> Result<LogInventory, Error> {
        let spills = Arc::new(Mutex::default());
        let source = Self { storage: Storage::Noting(Arc::clone(&spills)), ..self.clone() };
        let is_edited_in_place = self.records()?.rewrites_in_place();
        let mut surveyor =
            Surveyor { source, survey: LogInventory { is_edited_in_place, ..LogInventory::default() } };
        KeptRecords::new(logs)?.scan(&mut Vec::new(), &mut surveyor)?;
        let spills = std::mem::take(&mut *spills.lock());
        Ok(LogInventory { spills, ..surveyor.survey })
    }
}

struct Surveyor {
    source: Source,
    survey: LogInventory,
}

impl Visitor for Surveyor {
    fn record(&mut self, _span: Span, record: Json<'_>) {
        for piece in self.source.format.decode(record, &self.source) {
            let result = fingerprint(&("result", piece.call));
            // A reply grows while it streams, and a call gets its input late, so neither is told by its text.
            let print = match &piece.item {
                Item::Result(_) => result,
                Item::Event(Body::Tool(call)) => {
                    call.result.iter().for_each(|_| self.survey.saw(result));
                    fingerprint(&("call", piece.call))
                }
                Item::Event(body) if piece.at.is_none() || matches!(body, Body::Prompt(_)) => {
                    fingerprint(&(body.kind(), body.text()))
                }
                Item::Event(body) => fingerprint(&(body.kind(), piece.at)),
            };
            self.survey.saw(print);
        }
    }

    fn damage(&mut self, _message: String, _is_provisional: bool) {
        self.survey.damaged += 1;
    }
}
