//! How many tokens a text takes, estimated with no vocabulary.
//!
//! Tokenizers first cut text into words, numbers, punctuation and blanks, and a token seldom spans such a
//! cut. So each of those runs is priced by its kind and shape. The prices were fitted to o200k on code,
//! prose, logs, tables, hashes and sixteen languages, and then raised so that the estimate is seldom low.

use fearless_simd::{Level, Simd, dispatch};
use serde_json::Value;

use crate::byte_masks::{self, BYTES, ByteMasks};

/// Prices are in hundredths of a token.
pub const TOKEN: usize = 100;

/// How much of a long text is looked at to find its [`Density`].
const MAX_SAMPLES: usize = 8;
const SAMPLE_BYTES: usize = 64;
const BYTES_FOR_A_SAMPLE: usize = 2_048;

/// The price of a byte of some text, by which any part of that text can be priced unseen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Density(u8);

impl Density {
    pub fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let samples = bytes.len().div_ceil(BYTES_FOR_A_SAMPLE).clamp(1, MAX_SAMPLES);
        let sample_bytes = bytes.len().min(SAMPLE_BYTES);
        let parts = bytes.chunks_exact((bytes.len() / samples).max(1)).take(samples);
        let cost: usize =
            parts.map(|part| cost_of_bytes(&part[(part.len() - sample_bytes) / 2..][..sample_bytes])).sum();
        let len = samples * sample_bytes;
        Self(u8::try_from(cost.div_ceil(len.max(1))).unwrap_or(u8::MAX))
    }

    /// That of its longest string.
    pub fn of_json(value: &Value) -> Self {
        fn longest(value: &Value) -> &str {
            let inner = match value {
                Value::Array(items) => items.iter().map(longest).max_by_key(|text| text.len()),
                Value::Object(fields) => fields.values().map(longest).max_by_key(|text| text.len()),
                other => other.as_str(),
            };
            inner.unwrap_or_default()
        }
        Self::of(longest(value))
    }

    pub fn cost(self, bytes: usize) -> usize {
        bytes * usize::from(self.0)
    }
}

pub fn cost(text: &str) -> usize {
    cost_of_bytes(text.as_bytes())
}

fn cost_of_bytes(mut rest: &[u8]) -> usize {
    let mut total = 0;
    dispatch!(Level::new(), simd => while !rest.is_empty() {
        let (len, cost) = first_runs(simd, rest);
        (rest, total) = (&rest[len..], total + cost);
    });
    total
}

/// The length and the price of the whole runs among the first [`BYTES`]. A longer run is priced in parts.
#[inline(always)]
fn first_runs(simd: impl Simd, text: &[u8]) -> (usize, usize) {
    let bytes = ByteMasks::of(simd, text);
    let (lower, upper, digits) =
        (bytes.within(b'a', b'z'), bytes.within(b'A', b'Z'), bytes.within(b'0', b'9'));
    let (letters, blanks, breaks) = (lower | upper, bytes.any_of(b" \t"), bytes.any_of(b"\r\n"));
    let signs = bytes.within(b'!', b'~') & !letters & !digits;
    let others = !(letters | digits | blanks | breaks | signs);
    let starts = |run: u64| run & !(run << 1);
    let words = starts(upper) | lower & !(letters << 1);

    let cuts = words | starts(digits) | starts(blanks) | starts(breaks) | starts(signs) | others;
    let len = if text.len() > BYTES && cuts > 1 { cuts.ilog2() as usize } else { text.len().min(BYTES) };
    let count = |mask: u64| (mask & byte_masks::first(len)).count_ones() as usize;

    // A long word is seldom one token, and neither is one that cannot be pronounced.
    let later = letters & !words;
    let after_eighth = [1, 2, 4].into_iter().fold(later, |run, step| run & run << step);
    let consonants = letters & !bytes.any_of(b"aeiouyAEIOUY");
    let after_consonant = consonants & consonants << 1 & later;
    let mut cost = 88 * count(words) + 22 * count(upper & later);
    cost += 40 * count(after_eighth) + 90 * count(after_consonant & after_consonant << 1);

    let mut threes = starts(digits);
    while threes != 0 {
        cost += 120 * count(threes);
        threes = threes << 3 & digits & digits << 1 & digits << 2;
    }
    // One blank joins the word after it, but never a number.
    cost += count(blanks) + 40 * count(starts(blanks) << 1 & blanks) + 100 * count(blanks & digits >> 1);
    cost += 165 * count(starts(breaks)) + 6 * count(breaks);

    // So does one sign.
    let (joining, more) = (starts(signs) & letters >> 1, signs & signs << 1);
    let repeated = bytes.same_as(&ByteMasks::of(simd, &text[1..])) << 1;
    cost += 40 * count(joining) + 85 * count(starts(signs) & !joining);
    cost += 3 * count(more & repeated) + 25 * count(more & !repeated);

    let mut others = others & byte_masks::first(len);
    while others != 0 {
        cost += by_first_byte(text[others.trailing_zeros() as usize]);
        others &= others - 1;
    }
    (len, cost)
}

/// The price of any other character.
fn by_first_byte(byte: u8) -> usize {
    match byte {
        0x80..=0xbf => 0,
        0xc0..=0xc9 => 60,
        0xca..=0xdf => 35,
        0xe0..=0xe1 => 42,
        0xe3..=0xef => 85,
        0xf0.. => 250,
        _ => 100,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_run_has_its_price_wherever_it_stands() {
        let priced = [
            ("kiln", 88),
            ("HTTPServer", 88 + 4 * 22 + 2 * 40 + 3 * 90),
            ("aB", 2 * 88),
            ("1234567", 3 * 120),
            ("   4", 43 + 100 + 120),
            ("\r\n", 177),
            (".a", 40 + 88),
            ("((;", 85 + 3 + 25),
            ("窑\0", 185),
        ];
        for ((text, price), before) in
            priced.into_iter().flat_map(|case| (0..40).map(move |count| (case, count)))
        {
            assert_eq!(cost(&format!("{}{text}é", "é".repeat(before))), 60 * before + price + 60, "{text}");
        }
    }

    #[test]
    fn the_estimate_is_close_to_o200k_and_never_far_below() {
        let counted = [
            (
                "fn total(items: &[Item]) -> Money {\n    items.iter().filter(|item| !item.is_free()).map(Item::price).sum()\n}\n",
                31,
            ),
            ("The kiln overshoots by about forty degrees, so slow the ramp and keep the tests green.\n", 20),
            ("窑炉在升温的最后阶段会超出设定温度，请放慢升温速度，并保证所有测试仍然通过。\n", 30),
            ("2026-03-04,1042,17.38,0.0021,-4.5,88213\n", 26),
            ("2026-03-04T10:02:17.482Z WARN worker[3121] retry 3/5 for 10.0.4.17:5432 after 250ms\n", 43),
            ("checksum = \"9f2c4e7a1b8d03f56c7e9a2b4d6f8103a5c7e9b1d3f5072c4e6a8b0d2f416385\"\n", 58),
            (
                "\"integrity\": \"sha512-Qm4kZ7xT0pVb9LwY2cRf8HnJ5sGd3aUeK6oXi1tNyB+vM/qWzC7rEh0jDl4gFu8P==\",\n",
                66,
            ),
        ];
        for (text, tokens) in counted {
            let percent = cost(text) / tokens;
            assert!((85..=140).contains(&percent), "{percent}% for {text}");
        }
    }
}
