//! An inverted index of some documents, which never changes once it is written.
//!
//! Its parts are, in order: blocks of terms, blocks of locations, one byte of stats for each
//! document, and the first term of each block. A term in a block is a byte with the lengths of what
//! it shares with the term before and of the rest, that rest, and its documents as a varint of their
//! size followed by varints of their gaps. There are no positions: a phrase is checked in the source.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::db::{IndexDb, IndexFault, Table};
use crate::search::document::Location;
use crate::search::words::{TERM_BYTES, Term};

/// A little more than a page of the database, which packs what is left over from several blocks into one.
const BLOCK_BYTES: usize = 9 << 10;
pub(super) const LOCATIONS_IN_BLOCK: u32 = 256;
/// Far more than a worker's memory or a merge can put in one.
const MAX_DOCUMENTS: usize = 1 << 24;
/// The most that a `u32` takes.
const VARINT_BYTES: usize = 5;

/// Documents of one source that follow each other in a segment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Run {
    /// `None` once the source is gone or was read again from its start.
    pub source: Option<i64>,
    /// The numbers that the source's tracker gave them.
    pub documents: Range<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Segment {
    pub first_part: i64,
    term_blocks: u32,
    location_blocks: u32,
    pub bytes: usize,
    pub runs: Vec<Run>,
}

/// A segment that is ready to be stored.
pub(super) struct Encoded {
    pub segment: Segment,
    pub parts: Vec<Vec<u8>>,
}

/// The encoded documents of one term.
#[derive(Clone, Copy)]
pub(super) struct Postings<'a>(&'a [u8]);

impl Segment {
    /// Each run with the numbers that its documents have in this segment.
    pub fn placed_runs(&self) -> impl Iterator<Item = (&Run, Range<u32>)> {
        self.runs.iter().scan(0, |next, run| {
            let start = std::mem::replace(next, *next + run.documents.len() as u32);
            Some((run, start..*next))
        })
    }

    pub fn documents(&self) -> usize {
        self.runs.iter().map(|run| run.documents.len()).sum()
    }

    /// Whether its numbers agree with each other, which all that follows relies on.
    pub fn is_sound(&self) -> bool {
        self.runs.iter().all(|run| !run.documents.is_empty())
            && self.documents() <= MAX_DOCUMENTS
            && self.documents().div_ceil(LOCATIONS_IN_BLOCK as usize) == self.location_blocks as usize
    }

    pub fn parts(&self) -> Range<i64> {
        self.first_part..self.stats_part() + 2
    }

    pub fn first_terms(&self, db: &IndexDb) -> Result<Vec<Term>, IndexFault> {
        let bytes = db.required_bytes(Table::Parts, self.stats_part() + 1)?;
        Ok(bytes.as_chunks().0.iter().copied().map(Term::from_be_bytes).collect())
    }

    /// The blocks that hold any term in `range`.
    pub fn blocks(
        &self,
        db: &IndexDb,
        first_terms: &[Term],
        range: &RangeInclusive<Term>,
    ) -> impl Iterator<Item = Result<Vec<u8>, IndexFault>> {
        let start = first_terms.partition_point(|first| first <= range.start()).saturating_sub(1);
        let end = first_terms.partition_point(|first| first <= range.end());
        (start..end).map(move |block| db.required_bytes(Table::Parts, self.first_part + block as i64))
    }

    pub fn stats(&self, db: &IndexDb) -> Result<Vec<u8>, IndexFault> {
        of_length(db.required_bytes(Table::Parts, self.stats_part())?, self.documents())
    }

    pub fn locations(&self, db: &IndexDb, block: u32) -> Result<Vec<Location>, IndexFault> {
        let from_here = self.documents() - (block * LOCATIONS_IN_BLOCK) as usize;
        let locations = db.get(Table::Parts, self.locations_part(block))?;
        of_length(locations, from_here.min(LOCATIONS_IN_BLOCK as usize))
    }

    pub fn all_locations(&self, db: &IndexDb) -> Result<Vec<Location>, IndexFault> {
        let blocks: Result<Vec<_>, _> =
            (0..self.location_blocks).map(|block| self.locations(db, block)).collect();
        Ok(blocks?.concat())
    }

    fn locations_part(&self, block: u32) -> i64 {
        self.first_part + i64::from(self.term_blocks) + i64::from(block)
    }

    fn stats_part(&self) -> i64 {
        self.locations_part(self.location_blocks)
    }
}

pub(super) fn unsound() -> IndexFault {
    IndexFault::Damaged("the parts of a segment do not agree".to_owned())
}

fn of_length<T>(part: Vec<T>, len: usize) -> Result<Vec<T>, IndexFault> {
    if part.len() == len { Ok(part) } else { Err(unsound()) }
}

/// The terms of a block, in order.
pub(super) fn terms(mut block: &[u8]) -> impl Iterator<Item = (Term, Postings<'_>)> {
    let mut term = [0; TERM_BYTES];
    std::iter::from_fn(move || {
        let lengths = block.split_off_first()?;
        let (shared, own) = (usize::from(lengths >> 4), usize::from(lengths & 15) + 1);
        term[shared..].fill(0);
        term.get_mut(shared..shared + own)?.copy_from_slice(block.split_off(..own)?);
        let size = read_varint(&mut block)? as usize;
        Some((Term::from_be_bytes(term), Postings(block.split_off(..size)?)))
    })
}

impl Postings<'_> {
    /// In bytes, which is about their number.
    pub fn size(self) -> usize {
        self.0.len()
    }

    /// Visits them in order. The segment has `count`.
    #[inline]
    pub fn each(mut self, count: usize, mut visit: impl FnMut(usize)) -> Result<(), IndexFault> {
        let mut document = 0;
        while let Some(gap) = read_varint(&mut self.0) {
            document += gap as usize;
            if document >= count {
                return Err(unsound());
            }
            visit(document);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Writer {
    blocks: Vec<Vec<u8>>,
    first_terms: Vec<u8>,
    previous: Term,
    gaps: Vec<u8>,
}

impl Writer {
    /// Terms ascend, and so do the documents of each.
    pub fn push(&mut self, term: Term, documents: &[u32]) {
        if self.blocks.last().is_none_or(|block| block.len() >= BLOCK_BYTES) {
            self.blocks.push(Vec::with_capacity(BLOCK_BYTES + 256));
            self.first_terms.extend(term.to_be_bytes());
            self.previous = 0;
        }
        if self.gaps.len() < documents.len() * VARINT_BYTES {
            self.gaps.resize(documents.len() * VARINT_BYTES, 0);
        }
        let (gaps, mut size, mut last) = (&mut self.gaps[..], 0, 0);
        for &document in documents {
            size += write_varint(&mut gaps[size..], document - std::mem::replace(&mut last, document));
        }
        let shared = (term ^ std::mem::replace(&mut self.previous, term)).leading_zeros() as usize / 8;
        let len = TERM_BYTES - term.trailing_zeros() as usize / 8;
        if let Some(block) = self.blocks.last_mut() {
            let mut head = [0; 1 + TERM_BYTES + VARINT_BYTES];
            head[0] = (shared << 4 | (len - shared - 1)) as u8;
            head[1..=TERM_BYTES].copy_from_slice(&(term << (8 * shared)).to_be_bytes());
            let before_size = 1 + len - shared;
            let head_len = before_size + write_varint(&mut head[before_size..], size as u32);
            block.extend_from_slice(&head[..head_len]);
            block.extend_from_slice(&gaps[..size]);
        }
    }

    pub fn finish(
        self,
        runs: Vec<Run>,
        stats: Vec<u8>,
        locations: &[Location],
    ) -> Result<Encoded, IndexFault> {
        let mut parts = self.blocks;
        let term_blocks = parts.len() as u32;
        for block in locations.chunks(LOCATIONS_IN_BLOCK as usize) {
            parts.push(postcard::to_stdvec(block)?);
        }
        let location_blocks = parts.len() as u32 - term_blocks;
        parts.extend([stats, self.first_terms]);
        let bytes = parts.iter().map(Vec::len).sum();
        Ok(Encoded { segment: Segment { first_part: 0, term_blocks, location_blocks, bytes, runs }, parts })
    }
}

/// Returns how many bytes it takes. `room` has at least [`VARINT_BYTES`].
#[inline]
fn write_varint(room: &mut [u8], mut value: u32) -> usize {
    let mut len = 0;
    while value >= 1 << 14 {
        room[len] = value as u8 | 0x80;
        (len, value) = (len + 1, value >> 7);
    }
    // Most gaps take one byte or two, and a branch between those would often be mispredicted.
    let takes_two = value >= 0x80;
    room[len..len + 2].copy_from_slice(&[value as u8 | u8::from(takes_two) << 7, (value >> 7) as u8]);
    len + 1 + usize::from(takes_two)
}

fn read_varint(bytes: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in (0..u32::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
