//! Tests 64 bytes of text at once, for work in which a branch for each word would take most of the time.

use std::ops::Range;

use wide::u8x16;

/// A mask has a bit for each byte, the lowest for the first.
pub const BYTES: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
pub struct ByteMasks([u8x16; 4]);

impl ByteMasks {
    /// For the start of `text`. Zeros follow a text that is too short.
    #[inline]
    pub fn of(text: &[u8]) -> Self {
        let of = |bytes: &[u8; BYTES]| {
            Self(std::array::from_fn(|lane| u8x16::from_array(bytes.as_chunks().0[lane])))
        };
        text.first_chunk().map(of).unwrap_or_else(|| {
            let mut padded = [0; BYTES];
            padded[..text.len()].copy_from_slice(text);
            of(&padded)
        })
    }

    #[inline]
    pub fn within(&self, first: u8, last: u8) -> u64 {
        self.mask(|lane| {
            let above_first = self.0[lane] - u8x16::splat(first);
            above_first.min(u8x16::splat(last - first)).simd_eq(above_first)
        })
    }

    #[inline]
    pub fn any_of<const N: usize>(&self, bytes: &[u8; N]) -> u64 {
        self.mask(|lane| {
            bytes.iter().fold(u8x16::ZERO, |any, byte| any | self.0[lane].simd_eq(u8x16::splat(*byte)))
        })
    }

    #[inline]
    pub fn same_as(&self, other: &Self) -> u64 {
        self.mask(|lane| self.0[lane].simd_eq(other.0[lane]))
    }

    #[inline]
    pub fn not_ascii(&self) -> u64 {
        self.mask(|lane| self.0[lane])
    }

    #[inline]
    fn mask(&self, test: impl Fn(usize) -> u8x16) -> u64 {
        (0..self.0.len()).fold(0, |mask, lane| mask | u64::from(test(lane).to_bitmask()) << (16 * lane))
    }
}

/// The mask of the first `len` bytes.
#[inline]
pub fn first(len: usize) -> u64 {
    u64::MAX.checked_shr(BYTES.saturating_sub(len) as u32).unwrap_or(0)
}

/// The first byte of `text` that `test` has in its mask.
#[inline]
pub fn position(text: &[u8], test: impl Fn(&ByteMasks) -> u64) -> Option<usize> {
    (0..).step_by(BYTES).zip(text.chunks(BYTES)).find_map(|(start, bytes)| {
        let mask = test(&ByteMasks::of(bytes)) & first(bytes.len());
        (mask != 0).then(|| start + mask.trailing_zeros() as usize)
    })
}

/// Each run of at least `least` bytes that `test` has in its mask. `least` is from 1 to [`BYTES`].
#[inline]
pub fn long_runs(
    text: &[u8],
    least: usize,
    test: impl Fn(&ByteMasks) -> u64,
) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at + least <= text.len() {
            let in_run = test(&ByteMasks::of(&text[at..])) & first(text.len() - at);
            // Each step doubles the length of the runs whose starts are left.
            let doubled = (0..least.ilog2()).fold(in_run, |long, step| long & long >> (1 << step));
            let long = doubled & doubled >> (least - (1 << least.ilog2()));
            if long != 0 {
                let start = at + long.trailing_zeros() as usize;
                at = position(&text[start..], |bytes| !test(bytes)).map_or(text.len(), |len| start + len);
                return Some(start..at);
            }
            // The last run may go on.
            at += BYTES - in_run.leading_ones() as usize;
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn long_runs_are_found_wherever_they_stand(
            text in "([a-z\0é语]{0,9}(x{60})?[ =]{1,3}){0,30}[a-z]{0,9}",
            least in 1..=BYTES,
        ) {
            let runs = long_runs(text.as_bytes(), least, |bytes| !bytes.any_of(b" =")).map(|run| &text[run]);
            let plain = text.split([' ', '=']).filter(|run| run.len() >= least);
            assert_eq!(runs.collect::<Vec<_>>(), plain.collect::<Vec<_>>());
        }
    }
}
