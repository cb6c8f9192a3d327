//! The terms of a segment that is being built.
//!
//! Each word of the history is looked up here, and the time goes on waiting for memory. A `HashMap` waits for two
//! reads in turn. Here a term takes one, and the reads of a batch are all under way at once.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::RandomState;

use crate::search::words::Term;

pub(super) const BATCH: usize = 256;
const GROUP: usize = u64::BITS as usize;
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

impl Default for TermTable {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); FIRST_SLOTS], len: 0, hasher: RandomState::default() }
    }
}

impl TermTable {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Visits the slot of each of at most [`BATCH`] terms, in order.
    #[inline]
    pub fn each_slot(&mut self, terms: &[Term], mut visit: impl FnMut(usize, &mut Slot)) {
        if 4 * (self.len + terms.len()) > 3 * self.slots.len() {
            self.grow();
        }
        let places = &mut [0; BATCH][..terms.len()];
        places.iter_mut().zip(terms).for_each(|(place, term)| *place = self.own_slot(*term));
        black_box(places.iter().fold(0, |all, place| all ^ self.slots[*place].number));
        for (places, terms) in places.chunks_mut(GROUP).zip(terms.chunks(GROUP)) {
            // A bit for each term that is new or is not in its own slot. A branch for that would be mispredicted.
            let is_other = places.iter().zip(terms).map(|(place, term)| self.slots[*place].term != *term);
            let mut others = is_other.rev().fold(0, |bits, is_other| bits << 1 | u64::from(is_other));
            while others != 0 {
                let index = others.trailing_zeros() as usize;
                places[index] = self.find_or_add(places[index], terms[index]);
                others &= others - 1;
            }
        }
        places.iter().enumerate().for_each(|(index, place)| visit(index, &mut self.slots[*place]));
    }

    /// In ascending order. It is then empty, and keeps its memory.
    pub fn take_sorted(&mut self) -> Vec<Slot> {
        let mut used = Vec::with_capacity(std::mem::take(&mut self.len));
        used.extend(self.slots.iter_mut().map(std::mem::take).filter(|slot| slot.term != 0));
        used.sort_unstable_by_key(|slot| slot.term);
        used
    }

    #[inline]
    fn own_slot(&self, term: Term) -> usize {
        self.hasher.hash_one(term) as usize & (self.slots.len() - 1)
    }

    #[inline]
    fn find_or_add(&mut self, mut place: usize, term: Term) -> usize {
        while self.slots[place].term != term {
            if self.slots[place].term == 0 {
                self.slots[place] = Slot { term, number: self.len as u32, ..Slot::default() };
                self.len += 1;
            } else {
                place = (place + 1) & (self.slots.len() - 1);
            }
        }
        place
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
            let place = self.find_or_add(self.own_slot(slot.term), slot.term);
            self.slots[place] = slot;
        }
    }
}
