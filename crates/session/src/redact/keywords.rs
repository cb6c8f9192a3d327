//! Finds hundreds of short words in one pass, whatever the case of their ASCII letters.
//!
//! Most of a session holds none of them, so what counts is how fast text is ruled out. An automaton waits for
//! a look-up at each byte, and a SIMD search has room for too few words. This takes two bytes at a step, and no
//! look-up waits for another: the words are dealt into groups, and a table says which groups may have a pair
//! of bytes as their first, second or third. Only where three pairs in a row agree on a group are words compared.

const PAIRS: usize = 3;
/// For the words at the first byte of a pair. Those at the second have as many again.
const GROUPS: usize = 16;
const SLOT_BITS: u32 = 12;

pub(super) struct Keywords<T> {
    /// For the slot of a pair and each of its places, a bit for each group.
    groups: Vec<[u32; PAIRS]>,
    /// By their first byte in lower case, the longest first.
    words: Vec<Vec<Word<T>>>,
}

struct Word<T> {
    text: &'static str,
    meaning: T,
    /// Its [`opening`], and the bits of that which it fills.
    opening: (u64, u64),
}

impl<T> Keywords<T> {
    /// Each word has two bytes or more, and comes with what it means to the caller.
    pub fn new(words: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut all = Self { groups: vec![[0; PAIRS]; 1 << SLOT_BITS], words: Vec::new() };
        all.words.resize_with(256, Vec::new);
        let mut any_pair = [0; PAIRS];
        for (index, (word, meaning)) in words.enumerate() {
            // A word may start at either byte of a pair.
            for offset in 0..2 {
                let group = 1 << (offset * GROUPS + group_of(word, index));
                let byte = |at: usize| word.as_bytes().get(at.checked_sub(offset)?).copied();
                for (place, any_pair) in any_pair.iter_mut().enumerate() {
                    let mut allow = |pair| all.groups[slot(pair)][place] |= group;
                    match (byte(place * 2), byte(place * 2 + 1)) {
                        (Some(first), Some(second)) => allow([first, second]),
                        (Some(first), None) => (0..0x60).for_each(|second| allow([first, second])),
                        (None, Some(second)) => (0..0x60).for_each(|first| allow([first, second])),
                        (None, None) => *any_pair |= group,
                    }
                }
            }
            let filled = u64::MAX >> (8 * (8 - word.len().min(8)));
            let entry = Word { text: word, meaning, opening: (opening(word.as_bytes()) & filled, filled) };
            all.words[usize::from(word.as_bytes()[0].to_ascii_lowercase())].push(entry);
        }
        all.groups
            .iter_mut()
            .flat_map(|slot| slot.iter_mut().zip(any_pair))
            .for_each(|(own, any)| *own |= any);
        all.words.iter_mut().for_each(|words| words.sort_by_key(|word| std::cmp::Reverse(word.text.len())));
        all
    }

    /// Each word with where it starts, in order, also where they overlap. Of two at one place the longer is first.
    pub fn find(&self, text: &str) -> Vec<(usize, &'static str, &T)> {
        let (bytes, mut found) = (text.as_bytes(), Vec::new());
        let groups = &self.groups[..1 << SLOT_BITS];
        let (mut after_one, mut after_two) = (0, 0);
        let mut step = |index: usize, pair: [u8; 2]| {
            let [first, second, third] = groups[slot(pair)];
            if after_two & third != 0 {
                let start = (index + 1 - PAIRS) * 2;
                self.compare(bytes, start..start + 2, &mut found);
            }
            (after_one, after_two) = (first, after_one & second);
        };
        // The compiler unrolls a loop of eight, which saves a quarter of the time.
        let (blocks, rest) = bytes.as_chunks::<2>().0.as_chunks::<8>();
        for (index, block) in blocks.iter().enumerate() {
            for (within, pair) in block.iter().enumerate() {
                step(index * 8 + within, *pair);
            }
        }
        for (within, pair) in rest.iter().enumerate() {
            step(blocks.len() * 8 + within, *pair);
        }
        self.compare(bytes, (bytes.len() / 2).saturating_sub(PAIRS - 1) * 2..bytes.len(), &mut found);
        found
    }

    #[cold]
    fn compare<'a>(
        &'a self,
        text: &[u8],
        starts: std::ops::Range<usize>,
        found: &mut Vec<(usize, &'static str, &'a T)>,
    ) {
        for start in starts {
            let (rest, there) = (&text[start..], opening(&text[start..]));
            for Word { text: word, meaning, opening } in
                &self.words[usize::from(rest[0].to_ascii_lowercase())]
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

/// The first eight bytes, each with the bit for case set. Comparing that rules out most words.
fn opening(bytes: &[u8]) -> u64 {
    let short = || bytes.iter().rev().fold(0, |all, byte| all << 8 | u64::from(*byte));
    bytes.first_chunk().map_or_else(short, |eight| u64::from_le_bytes(*eight)) | u64::from_le_bytes([0x20; 8])
}

/// A short word lets any pair follow it, and so would spoil a group of longer ones.
fn group_of(word: &str, index: usize) -> usize {
    match word.len() {
        2 => 0,
        3 => 1 + index % 4,
        4 => 5 + index % 3,
        _ => 8 + index % 8,
    }
}

/// A hash that leaves out the bit for case and the top bit, so every byte counts as one below `0x60`.
fn slot(pair: [u8; 2]) -> usize {
    (u32::from(u16::from_le_bytes(pair) & 0x5f5f).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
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
            for text in [format!("{}{text}{}", ".".repeat(11), ".".repeat(24)), format!(".{text}"), text] {
                let lower = text.to_ascii_lowercase().into_bytes();
                let expected = (0..text.len())
                    .flat_map(|at| words.map(|word| (at, word, &())))
                    .filter(|(at, word, ())| lower[*at..].starts_with(word.to_ascii_lowercase().as_bytes()));
                assert_eq!(keywords.find(&text), expected.collect::<Vec<_>>(), "{text}");
            }
        }
    }
}
