//! Secrets that were found once, so that they are found again where nothing gives them away.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Bound;

use percent_encoding::percent_decode_str;

use super::rule::starts_word;
use super::{Find, MARKER, values};

pub(super) const MAX_VALUE_BYTES: usize = 1_024;
/// A value this long is no accident even inside a word.
const FOUND_INSIDE_WORDS: usize = 16;
/// Enough that most openings are still free with tens of thousands of values.
const OPENING_BITS: u32 = 20;

#[derive(Clone, Default)]
pub(super) struct Known {
    kinds: BTreeMap<Vec<u8>, &'static str>,
    /// A bit for the [`opening`] of each value, so that most of a text needs no look-up.
    openings: Vec<u64>,
}

impl Known {
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    pub fn learn(&mut self, value: &str, kind: &'static str) {
        self.add(value, kind);
        // A URL has its password's signs in percent form, and everywhere else they stand as they are.
        if let Ok(Cow::Owned(decoded)) = percent_decode_str(value).decode_utf8() {
            self.add(&decoded, kind);
        }
    }

    fn add(&mut self, value: &str, kind: &'static str) {
        let is_path = ["/", "./", "~/"].iter().any(|start| value.starts_with(start)) && value.contains('.');
        if value.len() <= MAX_VALUE_BYTES
            && !is_path
            && !value.contains(MARKER)
            && values::is_unmistakable(value)
            && let Some((word, bit)) = opening(value.as_bytes())
        {
            self.openings.resize((1 << OPENING_BITS) / 64, 0);
            self.openings[word] |= bit;
            self.kinds.entry(value.into()).or_insert(kind);
        }
    }

    pub fn find(&self, text: &str) -> Vec<Find> {
        let mut found = Vec::new();
        let (bytes, mut at) = (text.as_bytes(), 0);
        while !self.is_empty()
            && let Some((word, bit)) = opening(&bytes[at..])
        {
            let value = (self.openings[word] & bit != 0).then(|| self.longest_at(&bytes[at..])).flatten();
            let stands_alone = |(len, _): &(usize, _)| {
                *len >= FOUND_INSIDE_WORDS
                    || starts_word(text, at) && !bytes.get(at + len).is_some_and(u8::is_ascii_alphanumeric)
            };
            if let Some((len, kind)) = value.filter(stands_alone) {
                found.push((at..at + len, kind));
                at += len;
            } else {
                at += 1;
            }
        }
        found
    }

    /// The length and kind of the longest value that `text` starts with.
    fn longest_at(&self, mut text: &[u8]) -> Option<(usize, &'static str)> {
        loop {
            let (value, kind) =
                self.kinds.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            let shared = value.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == value.len() {
                return Some((shared, kind));
            }
            // Any value that starts the text sorts before this one, and so starts it too.
            text = &text[..shared];
        }
    }
}

/// Shows no secret.
impl std::fmt::Debug for Known {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Known").field("values", &self.kinds.len()).finish()
    }
}

/// Where a hash of the first four bytes has its bit. No secret that is remembered is shorter.
fn opening(bytes: &[u8]) -> Option<(usize, u64)> {
    let hash = u32::from_le_bytes(*bytes.first_chunk()?).wrapping_mul(0x9e37_79b1) >> (32 - OPENING_BITS);
    Some((hash as usize / 64, 1 << (hash % 64)))
}
