//! How many tokens a text takes, estimated with no vocabulary.
//!
//! Tokenizers first cut text into words, numbers, punctuation and blanks, and a token seldom spans such a
//! cut. So each of those runs is priced by its kind and shape. The prices were fitted to o200k on code,
//! prose, logs, tables, hashes and sixteen languages, and then raised so that the estimate is seldom low.

use serde_json::Value;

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
    while let Some(&first) = rest.first() {
        let run = |from: usize, is_same: fn(&u8) -> bool| {
            from + rest[from..].iter().take_while(|byte| is_same(byte)).count()
        };
        let (len, cost) = match first {
            b'a'..=b'z' | b'A'..=b'Z' => {
                let capitals = run(0, u8::is_ascii_uppercase);
                let len = run(capitals, u8::is_ascii_lowercase);
                (len, word(&rest[..len]) + 22 * capitals.saturating_sub(1))
            }
            b'0'..=b'9' => {
                let len = run(0, u8::is_ascii_digit);
                (len, 120 * len.div_ceil(3))
            }
            // One blank joins the word after it, but never a number.
            b' ' | b'\t' => {
                let len = run(0, |byte| matches!(byte, b' ' | b'\t'));
                let before_number = rest.get(len).is_some_and(u8::is_ascii_digit);
                (len, 40 * usize::from(len > 1) + 100 * usize::from(before_number) + len)
            }
            b'\r' | b'\n' => {
                let len = run(0, |byte| matches!(byte, b'\r' | b'\n'));
                (len, 165 + 6 * len)
            }
            _ if first.is_ascii_punctuation() => {
                let len = run(0, u8::is_ascii_punctuation);
                let joins_word = len == 1 && rest.get(1).is_some_and(u8::is_ascii_alphabetic);
                let more = rest[..len].windows(2).map(|pair| if pair[0] == pair[1] { 3 } else { 25 });
                (len, if joins_word { 40 } else { 85 + more.sum::<usize>() })
            }
            // Any other character is priced by its first byte.
            0x80..=0xbf => (1, 0),
            0xc0..=0xc9 => (1, 60),
            0xca..=0xdf => (1, 35),
            0xe0..=0xe1 => (1, 42),
            0xe3..=0xef => (1, 85),
            0xf0.. => (1, 250),
            _ => (1, 100),
        };
        total += cost;
        rest = &rest[len..];
    }
    total
}

/// A long word is seldom one token, and neither is one that cannot be pronounced.
fn word(letters: &[u8]) -> usize {
    let is_vowel = |letter: &u8| matches!(letter | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
    let awkward: usize = letters.split(is_vowel).map(|consonants| consonants.len().saturating_sub(2)).sum();
    88 + 40 * letters.len().saturating_sub(8) + 90 * awkward
}

#[cfg(test)]
mod tests {
    use super::*;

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
