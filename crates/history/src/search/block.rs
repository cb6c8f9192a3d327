//! Finds the terms of plain ASCII text 64 bytes at a time, with no branch for each word.
//!
//! That is most text, and finding terms is most of the cost of indexing.

use baton_session::byte_masks::{self, BYTES, ByteMasks};

pub(super) struct Block {
    /// Where the terms start.
    starts: u64,
    /// The letters and digits.
    in_word: u64,
    /// How many bytes it accounts for. It ends before a word that is cut off, long, after a backslash or not ASCII.
    pub len: usize,
    /// Whether it ended for one of the last three reasons.
    pub met_special: bool,
}

impl Block {
    /// `text` does not start inside a word.
    #[inline]
    pub fn at(text: &[u8]) -> Self {
        let bytes = ByteMasks::of(text);
        let (lower, upper, digits) =
            (bytes.within(b'a', b'z'), bytes.within(b'A', b'Z'), bytes.within(b'0', b'9'));
        let in_word = lower | upper | digits;
        let word_starts = in_word & !(in_word << 1);
        let humps = upper & (!(upper << 1) | lower >> 1);
        // The carry runs through the letters that start a word.
        let first_digits = (lower | upper).wrapping_add(word_starts & !digits) & digits;

        let longer_than_a_term = [1, 2, 4, 8, 1].into_iter().fold(in_word, |run, step| run & run >> step);
        let special = longer_than_a_term | bytes.any_of(b"\\") | bytes.not_ascii();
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
