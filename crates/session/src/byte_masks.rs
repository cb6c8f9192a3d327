//! Tests 64 bytes of text at once, for work in which a branch for each word would take most of the time.
//!
//! [`dispatch`] picks the processor's best instructions at run time. Only code that is inlined into it gets them.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

/// A mask has a bit for each byte, the lowest for the first.
pub const BYTES: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
pub struct ByteMasks<S: Simd>(pub u8x64<S>);

impl<S: Simd> ByteMasks<S> {
    /// For the start of `text`. Zeros follow a text that is too short.
    #[inline(always)]
    pub fn of(simd: S, text: &[u8]) -> Self {
        Self(match text.first_chunk() {
            Some(bytes) => u8x64::load_array_ref(simd, bytes),
            None => {
                let mut padded = [0; BYTES];
                padded[..text.len()].copy_from_slice(text);
                u8x64::load_array(simd, padded)
            }
        })
    }

    #[inline(always)]
    pub fn within(&self, first: u8, last: u8) -> u64 {
        (self.0 - first).simd_le(last - first).to_bitmask()
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(&self, bytes: &[u8; N]) -> u64 {
        let mut any = self.0.simd_eq(bytes[0]);
        for byte in &bytes[1..] {
            any |= self.0.simd_eq(*byte);
        }
        any.to_bitmask()
    }

    #[inline(always)]
    pub fn same_as(&self, other: &Self) -> u64 {
        self.0.simd_eq(other.0).to_bitmask()
    }

    #[inline(always)]
    pub fn not_ascii(&self) -> u64 {
        self.0.simd_ge(0x80).to_bitmask()
    }

    #[inline(always)]
    fn in_set(&self, ByteSet([ascii, others]): &ByteSet) -> u64 {
        let (simd, low, high) = (self.0.simd, self.0 & 0xf, self.0 >> 4);
        let bits = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
        let row = high.simd_lt(8).select(look_up(simd, ascii, low), look_up(simd, others, low));
        (row & look_up(simd, &bits, high)).simd_ne(0).to_bitmask()
    }
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &[u8; 16], indices: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::load_array_ref(simd, table)).swizzle_dyn_within_blocks(indices)
}

/// The mask of the first `len` bytes.
#[inline]
pub fn first(len: usize) -> u64 {
    u64::MAX.checked_shr(BYTES.saturating_sub(len) as u32).unwrap_or(0)
}

/// A byte's top bit picks a table, its low four bits a row, and the other three a bit in that.
#[derive(Clone, Copy)]
pub(crate) struct ByteSet([[u8; 16]; 2]);

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        match bytes {
            [] => Self([[0; 16]; 2]),
            [byte, rest @ ..] => Self::of(rest).and_range(*byte, *byte),
        }
    }

    pub const fn and_range(mut self, first: u8, last: u8) -> Self {
        let mut byte = first as usize;
        while byte <= last as usize {
            self.0[byte >> 7][byte & 0xf] |= 1 << (byte >> 4 & 7);
            byte += 1;
        }
        self
    }

    pub const fn inverted(self) -> Self {
        let [ascii, others] = self.0;
        Self([(!u128::from_ne_bytes(ascii)).to_ne_bytes(), (!u128::from_ne_bytes(others)).to_ne_bytes()])
    }

    /// Where the first of its bytes is in `text`.
    pub fn position(&self, text: &[u8]) -> Option<usize> {
        dispatch!(Level::new(), simd => self.position_with(simd, text))
    }

    /// Each run of at least `least` of its bytes. `least` is from 1 to [`BYTES`].
    pub fn long_runs(self, text: &[u8], least: usize) -> impl Iterator<Item = Range<usize>> {
        let mut at = 0;
        std::iter::from_fn(move || self.next_run(text, at, least).inspect(|run| at = run.end))
    }

    fn next_run(&self, text: &[u8], mut at: usize, least: usize) -> Option<Range<usize>> {
        dispatch!(Level::new(), simd => {
            while at + least <= text.len() {
                let in_run = ByteMasks::of(simd, &text[at..]).in_set(self) & first(text.len() - at);
                // Each step doubles the length of the runs whose starts are left.
                let doubled = (0..least.ilog2()).fold(in_run, |long, step| long & long >> (1 << step));
                let long = doubled & doubled >> (least - (1 << least.ilog2()));
                if long != 0 {
                    let start = at + long.trailing_zeros() as usize;
                    let len = self.inverted().position_with(simd, &text[start..]);
                    return Some(start..len.map_or(text.len(), |len| start + len));
                }
                // The last run may go on.
                at += BYTES - in_run.leading_ones() as usize;
            }
            None
        })
    }

    #[inline(always)]
    fn position_with(&self, simd: impl Simd, text: &[u8]) -> Option<usize> {
        for (index, bytes) in text.chunks(BYTES).enumerate() {
            let mask = ByteMasks::of(simd, bytes).in_set(self) & first(bytes.len());
            if mask != 0 {
                return Some(index * BYTES + mask.trailing_zeros() as usize);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_its_own_bytes_and_no_other() {
        let all: Vec<u8> = (0..=u8::MAX).collect();
        for byte in 0..=u8::MAX {
            let (set, at) = (ByteSet::of(&[byte]), usize::from(byte));
            assert_eq!((set.position(&all), set.position(&all[at + 1..])), (Some(at), None));
        }
    }

    proptest::proptest! {
        #[test]
        fn long_runs_are_found_wherever_they_stand(
            text in "([a-z\0é语]{0,9}(x{60})?[ =]{1,3}){0,30}[a-z]{0,9}",
            least in 1..=BYTES,
        ) {
            let runs = ByteSet::of(b" =").inverted().long_runs(text.as_bytes(), least).map(|run| &text[run]);
            let plain = text.split([' ', '=']).filter(|run| run.len() >= least);
            assert_eq!(runs.collect::<Vec<_>>(), plain.collect::<Vec<_>>());
        }
    }
}
