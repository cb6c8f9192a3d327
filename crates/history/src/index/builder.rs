//! Collects documents in memory until they are written as a segment.

use foldhash::HashMap;

use super::db::IndexFault;
use super::segment::{Encoded, Run, Writer};
use crate::search::document::{DocStats, Document, Location};
use crate::search::words::{Term, each_term};

const BATCH: usize = 128;

#[derive(Default)]
pub(super) struct Builder {
    /// Each term's number, and the last document that had it. A `Term` itself would be aligned to
    /// 16 bytes, and make the table a third larger.
    terms: HashMap<(u64, u64), (u32, u32)>,
    /// The numbers of each document's terms, one document after another.
    occurrences: Vec<u32>,
    /// Where each document's part of that ends.
    ends: Vec<u32>,
    stats: Vec<u8>,
    locations: Vec<Location>,
    runs: Vec<Run>,
}

impl Builder {
    pub fn add(&mut self, source: i64, document: &Document<'_>) {
        let (mut batch, mut held) = ([0; BATCH], 0);
        each_term(&document.text, |term| {
            batch[held] = term;
            held += 1;
            if held == BATCH {
                self.note(&batch);
                held = 0;
            }
        });
        self.note(&batch[..held]);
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

    /// Most terms miss the processor's cache. With no branch between one and the next, it waits for
    /// several at a time.
    fn note(&mut self, terms: &[Term]) {
        let (this, mut end) = (self.ends.len() as u32, self.occurrences.len());
        self.occurrences.resize(end + terms.len(), 0);
        for &term in terms {
            let (halves, next) = (((term >> 64) as u64, term as u64), self.terms.len() as u32);
            let (number, last) = self.terms.entry(halves).or_insert((next, u32::MAX));
            self.occurrences[end] = *number;
            end += usize::from(std::mem::replace(last, this) != this);
        }
        self.occurrences.truncate(end);
    }

    /// About the most bytes that it will hold while it finishes.
    pub fn memory(&self) -> usize {
        8 * self.occurrences.len() + 80 * self.terms.len() + 64 * self.ends.len()
    }

    pub fn finish(self) -> Result<Encoded, IndexFault> {
        let term = |(high, low): (u64, u64)| Term::from(high) << 64 | Term::from(low);
        let mut terms: Vec<_> =
            self.terms.into_iter().map(|(halves, (number, _))| (halves, number)).collect();
        terms.sort_unstable_by_key(|(halves, _)| term(*halves));

        // A counting sort by term, which leaves each term's documents in order.
        let mut next = vec![0_u32; terms.len()];
        self.occurrences.iter().for_each(|number| next[*number as usize] += 1);
        let mut total = 0;
        for (_, number) in &terms {
            total += std::mem::replace(&mut next[*number as usize], total);
        }
        let mut documents = vec![0_u32; self.occurrences.len()];
        let mut start = 0;
        for (document, end) in (0..).zip(self.ends) {
            for number in &self.occurrences[std::mem::replace(&mut start, end as usize)..end as usize] {
                let slot = &mut next[*number as usize];
                documents[*slot as usize] = document;
                *slot += 1;
            }
        }
        drop(self.occurrences);

        let (mut writer, mut start) = (Writer::default(), 0);
        for (halves, number) in terms {
            let end = next[number as usize] as usize;
            writer.push(term(halves), &documents[std::mem::replace(&mut start, end)..end]);
        }
        writer.finish(self.runs, self.stats, &self.locations)
    }
}
