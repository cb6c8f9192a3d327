//! Finds the terms of plain ASCII text 64 bytes at a time, with no branch for each word.
//!
//! That is most text, and finding terms is most of the cost of indexing.

use baton_session::byte_masks::{self, BYTES, ByteMasks};
use fearless_simd::Simd;

pub(super) struct Block {
    /// Where the terms start.
    starts: u64,
    /// The letters and digits.
    in_word: u64,
    /// How many bytes it accounts for. It ends before a word that is cut off or special.
    pub len: usize,
    /// Whether that word may have other terms: it follows a backslash, is not ASCII, or is long and no plain name.
    pub met_special: bool,
}

impl Block {
    /// `text` does not start inside a word.
    #[inline(always)]
    pub fn at(simd: impl Simd, text: &[u8]) -> Self {
        let bytes = ByteMasks::of(simd, text);
        let (lower, upper, digits) =
            (bytes.within(b'a', b'z'), bytes.within(b'A', b'Z'), bytes.within(b'0', b'9'));
        let in_word = lower | upper | digits;
        let word_starts = in_word & !(in_word << 1);
        let humps = upper & (!(upper << 1) | lower >> 1);
        // The carry runs through the letters that start a word.
        let first_digits = (lower | upper).wrapping_add(word_starts & !digits) & digits;

        // A long name of short parts has the usual terms. One with a digit may be Base64.
        let long_parts = run_starts(in_word & !word_starts & !humps, [1, 2, 4, 6]);
        let longer_than_a_term = run_starts(in_word, [1, 2, 4, 8, 1]);
        let in_long_word =
            [1, 2, 4, 8, 1].into_iter().fold(longer_than_a_term, |run, step| run | run << step);
        let fills_block = u64::from(in_word == u64::MAX);
        let special =
            long_parts | in_long_word & digits | fills_block | bytes.any_of(b"\\") | bytes.not_ascii();
        let before_special = special.wrapping_sub(1) & !special;
        let len = BYTES - (!in_word & before_special).leading_zeros() as usize;
        Self {
            starts: (word_starts | humps | first_digits) & byte_masks::first(len),
            in_word,
            len,
            met_special: special != 0,
        }
    }

    /// The start and the length of each term.
    #[inline]
    pub fn terms(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut starts = self.starts;
        std::iter::from_fn(move || {
            let start = (starts != 0).then(|| starts.trailing_zeros())?;
            starts &= starts - 1;
            Some((start as usize, (self.in_word >> start).trailing_ones() as usize))
        })
    }
}

/// Where `mask` has a run that is one longer than the sum of `steps`. No step is longer than the run so far.
#[inline]
fn run_starts<const N: usize>(mask: u64, steps: [u32; N]) -> u64 {
    steps.into_iter().fold(mask, |run, step| run & run >> step)
}
