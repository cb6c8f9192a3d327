//! The terms of a segment that is being built.
//!
//! Each word of the history is looked up here, and the time goes on waiting for memory. A `HashMap` waits for two
//! reads in turn. Here a term takes one, which is under way while the next terms are found.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use prefetch_index::prefetch_index;

use crate::search::words::Term;

pub(super) const BATCH: usize = 256;
const FIRST_SLOTS: usize = 1 << 12;

pub(super) struct TermTable {
    /// A power of two of them. A term is in its own slot or the next free one.
    slots: Vec<Slot>,
    len: usize,
    hasher: RandomState,
}

/// It never spans two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Slot {
    /// 0 in a free slot.
    pub term: Term,
    /// Terms are numbered in the order in which they first occur.
    pub number: u32,
    /// How many documents have it.
    pub documents: u32,
    /// How many documents had been started when it was last seen.
    pub last_seen: u32,
}

/// Terms that wait to be looked up, each with its hash.
pub(super) struct Batch {
    terms: [Term; BATCH],
    hashes: [u32; BATCH],
}

impl Default for Batch {
    fn default() -> Self {
        Self { terms: [0; BATCH], hashes: [0; BATCH] }
    }
}

impl Default for TermTable {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); FIRST_SLOTS], len: 0, hasher: RandomState::default() }
    }
}

impl TermTable {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Puts `term` at `index`, and starts to fetch its slot.
    #[inline]
    pub fn queue(&self, batch: &mut Batch, index: usize, term: Term) {
        let hash = self.hasher.hash_one(term) as u32;
        prefetch_index(&self.slots, own_slot(&self.slots, hash));
        (batch.terms[index], batch.hashes[index]) = (term, hash);
    }

    /// Visits the slot of each of the first `count` terms, in order.
    #[inline]
    pub fn each_slot(&mut self, batch: &Batch, count: usize, mut visit: impl FnMut(&mut Slot)) {
        if 4 * (self.len + count) > 3 * self.slots.len() {
            self.grow();
        }
        let slots = &mut self.slots[..];
        for (term, hash) in batch.terms[..count].iter().zip(&batch.hashes) {
            let place = find_or_add(slots, &mut self.len, *hash, *term);
            visit(&mut slots[place]);
        }
    }

    /// In ascending order. It is then empty, and keeps its memory.
    pub fn take_sorted(&mut self) -> Vec<Slot> {
        let mut used = Vec::with_capacity(std::mem::take(&mut self.len));
        used.extend(self.slots.iter_mut().map(std::mem::take).filter(|slot| slot.term != 0));
        used.sort_unstable_by_key(|slot| slot.term);
        used
    }

    /// The terms go back in their old order, so that the common ones keep their own slots.
    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        let mut old = std::mem::replace(&mut self.slots, larger);
        old.retain(|slot| slot.term != 0);
        old.sort_unstable_by_key(|slot| slot.number);
        self.len = 0;
        for slot in old {
            let place = find_or_add(
                &mut self.slots,
                &mut self.len,
                self.hasher.hash_one(slot.term) as u32,
                slot.term,
            );
            self.slots[place] = slot;
        }
    }
}

#[inline]
fn own_slot(slots: &[Slot], hash: u32) -> usize {
    hash as usize & (slots.len() - 1)
}

/// `used` counts the slots that are not free.
#[inline]
fn find_or_add(slots: &mut [Slot], used: &mut usize, hash: u32, term: Term) -> usize {
    let mut place = own_slot(slots, hash);
    while slots[place].term != term {
        if slots[place].term == 0 {
            slots[place] = Slot { term, number: *used as u32, ..Slot::default() };
            *used += 1;
        } else {
            place = (place + 1) & (slots.len() - 1);
        }
    }
    place
}
