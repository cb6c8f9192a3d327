//! Collects documents in memory until they are written as a segment.

use std::mem::take;

use super::db::IndexFault;
use super::segment::{Encoded, Run, Writer};
use super::term_table::{BATCH, Batch, TermTable};
use crate::search::document::{DocStats, Document, Location};
use crate::search::words::each_term;

#[derive(Default)]
pub(super) struct Builder {
    terms: TermTable,
    batch: Batch,
    /// The numbers of each document's terms, one document after another.
    occurrences: Vec<u32>,
    /// Where each document's part of that ends.
    ends: Vec<u32>,
    stats: Vec<u8>,
    locations: Vec<Location>,
    runs: Vec<Run>,
    /// Used only to finish. Like the rest it is kept, since fresh memory costs a page fault for every 4 KiB.
    documents: Vec<u32>,
}

impl Builder {
    pub fn add(&mut self, source: i64, document: &Document<'_>) {
        let mut held = 0;
        each_term(&document.text, |term| {
            self.terms.queue(&mut self.batch, held, term);
            held += 1;
            if held == BATCH {
                self.note(take(&mut held));
            }
        });
        self.note(held);
        self.ends.push(self.occurrences.len() as u32);
        self.stats.push(DocStats::new(document.field, document.text.len()).0);
        self.locations.push(document.location);
        match self.runs.last_mut() {
            Some(run) if run.source == Some(source) => run.documents.end += 1,
            _ => {
                self.runs.push(Run { source: Some(source), documents: document.number..document.number + 1 })
            }
        }
    }

    /// A term counts once in a document. A branch for that would often be mispredicted.
    fn note(&mut self, held: usize) {
        let (mut new, mut count, started) = ([0; BATCH], 0, self.ends.len() as u32 + 1);
        self.terms.each_slot(&self.batch, held, |slot| {
            let is_new = std::mem::replace(&mut slot.last_seen, started) != started;
            slot.documents += u32::from(is_new);
            new[count % BATCH] = slot.number;
            count += usize::from(is_new);
        });
        self.occurrences.extend_from_slice(&new[..count]);
    }

    /// About the most bytes that it will hold while it finishes.
    pub fn memory(&self) -> usize {
        8 * self.occurrences.len() + 80 * self.terms.len() + 64 * self.ends.len()
    }

    /// It is then empty.
    pub fn finish(&mut self) -> Result<Encoded, IndexFault> {
        let terms = self.terms.take_sorted();

        // A counting sort by term, which leaves each term's documents in order.
        let (mut next, mut total) = (vec![0_u32; terms.len()], 0);
        for slot in &terms {
            next[slot.number as usize] = total;
            total += slot.documents;
        }
        self.documents.resize(self.occurrences.len(), 0);
        let mut start = 0;
        for (document, end) in (0..).zip(self.ends.drain(..)) {
            for number in &self.occurrences[std::mem::replace(&mut start, end as usize)..end as usize] {
                let slot = &mut next[*number as usize];
                self.documents[*slot as usize] = document;
                *slot += 1;
            }
        }
        self.occurrences.clear();

        let (mut writer, mut start) = (Writer::default(), 0);
        for slot in terms {
            let end = start + slot.documents as usize;
            writer.push(slot.term, &self.documents[std::mem::replace(&mut start, end)..end]);
        }
        writer.finish(take(&mut self.runs), take(&mut self.stats), &take(&mut self.locations))
    }
}
