//! Finds hundreds of short words in one pass, whatever the case of their ASCII letters.
//!
//! Most of a session holds none of them, so what counts is how fast text is ruled out. An automaton waits for
//! a look-up at each byte, and a SIMD search has room for too few words. This takes two bytes at a step, and no
//! look-up waits for another: the words are dealt into groups, and a table says which groups may have a pair
//! of bytes as their first, second or third. Only where three pairs in a row agree on a group are words compared.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u16x8, u32x4};

const PAIRS: usize = 3;
/// For the words at the first byte of a pair. Those at the second have as many again.
const GROUPS: usize = 16;
const SLOTS: usize = 1 << 12;
/// So many pairs are ruled out with one branch.
const BLOCK: usize = 16;
/// So many pairs have their slots worked out together, which the compiler does with SIMD.
const SPAN: usize = 16 * BLOCK;

/// For each slot, three numbers and a zero. Each has a bit for every group that cannot have the slot's pair in that
/// place. Zeros come before the first slot too, so a read that starts one number early moves the three up a lane.
type Excluded = [u8; (SLOTS + 2) * ENTRY];
const ENTRY: usize = size_of::<[u32; 4]>();

pub(super) struct Keywords<T> {
    excluded: Box<Excluded>,
    /// By the slot of their first pair, the longest first.
    words: Vec<Word<T>>,
    /// Where those of each slot start.
    first_word: Vec<u16>,
}

struct Word<T> {
    text: &'static str,
    meaning: T,
    /// Its [`opening`], and the bits of that which it fills.
    opening: (u64, u64),
}

impl<T> Keywords<T> {
    /// Each word has two bytes or more, and comes with what it means to the caller.
    pub fn new(listed: impl Iterator<Item = (&'static str, T)>) -> Self {
        let (mut allowed, mut any_pair, mut words) = (vec![[0_u32; PAIRS]; SLOTS], [0; PAIRS], Vec::new());
        for (word, meaning) in listed {
            // A word may start at either byte of a pair.
            for offset in 0..2 {
                let group = 1 << (offset * GROUPS + group_of(word));
                let byte = |at: usize| word.as_bytes().get(at.checked_sub(offset)?).copied();
                for (place, any_pair) in any_pair.iter_mut().enumerate() {
                    let mut allow = |pair| allowed[slot(pair)][place] |= group;
                    match (byte(place * 2), byte(place * 2 + 1)) {
                        (Some(first), Some(second)) => allow([first, second]),
                        (Some(first), None) => (0x20..0x60).for_each(|second| allow([first, second])),
                        (None, Some(second)) => (0x20..0x60).for_each(|first| allow([first, second])),
                        (None, None) => *any_pair |= group,
                    }
                }
            }
            let filled = u64::MAX >> (8 * (8 - word.len().min(8)));
            words.push(Word { text: word, meaning, opening: (opening(word.as_bytes()) & filled, filled) });
        }
        let first_slot = |word: &Word<T>| slot([0, 1].map(|at| word.text.as_bytes()[at]));
        words.sort_by_key(|word| (first_slot(word), std::cmp::Reverse(word.text.len())));
        let mut first_word = Vec::with_capacity(SLOTS + 1);
        for (index, word) in (0..).zip(&words) {
            first_word.resize(first_slot(word) + 1, index);
        }
        first_word.resize(SLOTS + 1, words.len() as u16);
        let mut excluded = Box::new([0; _]);
        for (entry, allowed) in excluded[ENTRY..].chunks_mut(ENTRY).zip(allowed) {
            let numbers = entry.as_chunks_mut().0.iter_mut().zip(allowed).zip(any_pair);
            numbers.for_each(|((bytes, own), any)| *bytes = (!(own | any)).to_le_bytes());
        }
        Self { excluded, words, first_word }
    }

    /// Each word with where it starts, in order, also where they overlap. Of two at one place the longer is first.
    pub fn find(&self, text: &str) -> Vec<(usize, &'static str, &T)> {
        dispatch!(Level::new(), simd => self.find_with(simd, text.as_bytes()))
    }

    #[inline(always)]
    fn find_with(&self, simd: impl Simd, bytes: &[u8]) -> Vec<(usize, &'static str, &T)> {
        let (mut before, mut entries) = (u32x4::splat(simd, u32::MAX), [0; SPAN + 2 * BLOCK]);
        let mut found = Vec::new();
        for (start, span) in (0..).step_by(2 * SPAN).zip(bytes.chunks(2 * SPAN)) {
            let (pairs, odd) = span.as_chunks();
            entries.iter_mut().zip(pairs).for_each(|(entry, pair)| *entry = (slot(*pair) * ENTRY) as u16);
            let mut len = pairs.len();
            if start + span.len() == bytes.len() {
                // A short word at the very end is seen only with the pairs after it. What those hold does not matter.
                entries[len] = (slot([odd.first().copied().unwrap_or_default(), 0]) * ENTRY) as u16;
                len = (len + PAIRS).next_multiple_of(BLOCK);
            }
            for (index, block) in entries[..len].as_chunks().0.iter().enumerate() {
                let starts = possible_starts(&self.excluded, block, &mut before);
                if starts != 0 {
                    self.compare(bytes, start + index * 2 * BLOCK, starts, &mut found);
                }
            }
        }
        found
    }

    /// Compares the words where the block at `offset` may have one.
    #[inline(never)]
    fn compare<'a>(
        &'a self,
        text: &[u8],
        offset: usize,
        mut starts: u32,
        found: &mut Vec<(usize, &'static str, &'a T)>,
    ) {
        while starts != 0 {
            let start = offset + starts.trailing_zeros() as usize - 2 * (PAIRS - 1);
            starts &= starts - 1;
            let Some(rest @ [first, second, ..]) = text.get(start..) else { return };
            let (slot, there) = (slot([*first, *second]), opening(rest));
            for Word { text: word, meaning, opening } in
                &self.words[usize::from(self.first_word[slot])..usize::from(self.first_word[slot + 1])]
            {
                if there & opening.1 == opening.0
                    && rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
                {
                    found.push((start, word, meaning));
                }
            }
        }
    }
}

/// A bit for each byte at which a word may start whose third pair is in `block`.
#[inline(always)]
fn possible_starts<S: Simd>(excluded: &Excluded, block: &[u16; BLOCK], before: &mut u32x4<S>) -> u32 {
    let simd = before.simd;
    // For each two pairs, the groups that are ruled out: for a word that has so far one pair, for one that has two,
    // for one whose third is the second of these pairs, and for one whose third is the first.
    let (mut steps, mut all) = ([*before; BLOCK / 2], u32x4::splat(simd, u32::MAX));
    for (step, [first, second]) in steps.iter_mut().zip(block.as_chunks().0) {
        let first =
            u8x16::from_slice(simd, &excluded[ENTRY + usize::from(*first) - size_of::<u32>()..][..ENTRY]);
        let second = u8x16::from_slice(simd, &excluded[ENTRY + usize::from(*second)..][..ENTRY]);
        let own = (first | second).bitcast();
        // Only what these two pairs say is handed on, so that no step waits for the one before it.
        *step = std::mem::replace(before, own).shift_elements_right::<2>(0) | own;
        all &= *step;
    }
    let mut starts = 0;
    if all[2] & all[3] != u32::MAX {
        for (index, step) in steps.into_iter().enumerate() {
            let is_possible = step.bitcast::<u16x8<S>>().simd_ne(u16::MAX).to_bitmask() as u32;
            starts |= (is_possible >> 2 & 0b1100 | is_possible >> 6) << (4 * index);
        }
    }
    starts
}

/// The first eight bytes, each with the bit for case set. Comparing that rules out most words.
fn opening(bytes: &[u8]) -> u64 {
    let short = || bytes.iter().rev().fold(0, |all, byte| all << 8 | u64::from(*byte));
    bytes.first_chunk().map_or_else(short, |eight| u64::from_le_bytes(*eight)) | u64::from_le_bytes([0x20; 8])
}

/// A group also lets through the start of one of its words with the rest of another, so words that start alike share
/// one. A short word lets any pair follow it, and so would spoil a group of longer ones.
fn group_of(word: &str) -> usize {
    let first = usize::from(word.as_bytes()[0]);
    match word.len() {
        2 => 0,
        3 => 1 + first % 4,
        4 => 5 + first % 5,
        _ => 10 + first % 6,
    }
}

/// Six bits of each byte: all but the one for case and the top one.
#[inline]
fn slot(pair: [u8; 2]) -> usize {
    let pair = u16::from_le_bytes(pair);
    usize::from(pair & 0x1f | pair >> 1 & 0x20 | pair >> 2 & 0x7c0 | pair >> 3 & 0x800)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_plain_search_finds() {
        let words = ["password", "passw", "pass", "密码", "sword", " -p", "key", "pw", "SK"];
        let keywords = Keywords::new(words.into_iter().map(|word| (word, ())));
        let parts = ["", "x", "é", "\0~", "PassWord", "pas", "密码", " -P", "kEy", "pw", "sk"];
        for text in
            parts.iter().flat_map(|a| parts.iter().flat_map(move |b| parts.map(|c| [a, b, c].concat())))
        {
            let padded = |(before, after)| [".".repeat(before), text.clone(), ".".repeat(after)].concat();
            for text in
                [(0, 0), (1, 0), (11, 24), (24, 0), (27, 0), (28, 40), (29, 0), (30, 0), (504, 0), (509, 9)]
                    .map(padded)
            {
                let lower = text.to_ascii_lowercase().into_bytes();
                let expected = (0..text.len())
                    .flat_map(|at| words.map(|word| (at, word, &())))
                    .filter(|(at, word, ())| lower[*at..].starts_with(word.to_ascii_lowercase().as_bytes()));
                assert_eq!(keywords.find(&text), expected.collect::<Vec<_>>(), "{text}");
            }
        }
    }
}
