//! The strings in the text of a record. Long ones are most of a session's bytes.

use std::ops::Range;

use baton_session::byte_masks::{self, BYTES, ByteMasks};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};
use simd_json::Node;

/// The length of `\u0000`.
pub(super) const ESCAPE: usize = 6;
/// A string of this many bytes is long. None is looked for in so little of a record as [`SHORT_REST`].
const LONG_STRING: usize = 256;
const SHORT_REST: usize = 1_500;

/// The long strings of a record, decoded in one pass. The parser would take two, and hold each string twice more.
#[derive(Default)]
pub(super) struct LongStrings {
    text: Vec<u8>,
    /// Which of the record's keys and strings each one is, and its part of `text`.
    places: Vec<(usize, Range<usize>)>,
}

impl LongStrings {
    /// Makes `rest` the record with its long strings empty. `None` if one of them is damaged.
    pub fn take_from(&mut self, record: &[u8], rest: &mut Vec<u8>) -> Option<()> {
        self.text.clear();
        self.places.clear();
        rest.clear();
        let (mut copied, mut at, mut index) = (0, 0, 0);
        while record.len() - at > SHORT_REST
            && let Some(before) = memchr::memchr(b'"', &record[at..])
        {
            let start = at + before + 1;
            if let Some(len) = closing_quote(&record[start..record.len().min(start + LONG_STRING)]) {
                at = start + len + 1;
            } else {
                let first = self.text.len();
                rest.extend_from_slice(&record[copied..start]);
                copied = start + decode(&record[start..], &mut self.text)?;
                self.places.push((index, first..self.text.len()));
                at = copied + 1;
            }
            index += 1;
        }
        rest.extend_from_slice(&record[copied..]);
        Some(())
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// `nodes` are those of the rest of the record. `None` if a string is not UTF-8.
    pub fn put_into<'a>(&'a self, nodes: &mut [Node<'a>]) -> Option<()> {
        let mut strings = nodes.iter_mut().filter(|node| matches!(node, Node::String(_))).enumerate();
        for (index, range) in &self.places {
            let (_, node) = strings.find(|(at, _)| at == index)?;
            *node = Node::String(simdutf8::basic::from_utf8(&self.text[range.clone()]).ok()?);
        }
        Some(())
    }
}

/// Adds to `text` the string whose opening quote came before `json`, and returns where its closing one is.
fn decode(json: &[u8], text: &mut Vec<u8>) -> Option<usize> {
    text.reserve(json.len() + BYTES);
    let mut at = 0;
    dispatch!(Level::new(), simd => loop {
        let len = decode_block(simd, &json[at..], text);
        if len == BYTES {
            at += BYTES;
            continue;
        }
        at += len;
        // Some writers escape every letter that is not ASCII, so rare escapes come in runs.
        while *json.get(at)? == b'\\' {
            let (letter, len) = escaped_letter(&json[at..])?;
            text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
            at += len;
        }
        match json[at] {
            b'"' => return Some(at),
            ..=0x1f => return None,
            _ => {}
        }
    })
}

/// Decodes up to [`BYTES`] with no branch for each escape, and returns how many that was. It stops at the closing
/// quote, at a rare escape and at damage.
#[inline(always)]
fn decode_block<S: Simd>(simd: S, json: &[u8], text: &mut Vec<u8>) -> usize {
    const EVEN: u64 = u64::MAX / 3;
    let bytes = ByteMasks::of(simd, json);
    let (backslashes, quotes) = (bytes.any_of(b"\\"), bytes.any_of(b"\""));
    // Every other backslash of a run starts an escape. The carry clears the runs that start at an even place.
    let even_starts = backslashes & !(backslashes << 1) & EVEN;
    let escapes = backslashes & (backslashes.wrapping_add(even_starts) ^ EVEN);
    let is_escaped = mask8x64::from_bitmask(simd, escapes << 1);
    let mut decoded = bytes.0;
    for (sign, byte) in [(b'n', b'\n'), (b't', b'\t'), (b'r', b'\r')] {
        decoded = (is_escaped & bytes.0.simd_eq(sign)).select(u8x64::splat(simd, byte), decoded);
    }
    let common = bytes.any_of(b"ntr") | quotes | backslashes;
    let stops = quotes & !(escapes << 1) | escapes & !(common >> 1) | bytes.within(0, 0x1f);
    let len = stops.trailing_zeros() as usize;
    let end = text.len() + (!escapes & byte_masks::first(len)).count_ones() as usize;
    // A copy of a fixed size needs no call.
    text.extend_from_slice(decoded.compress(mask8x64::from_bitmask(simd, !escapes)).as_array());
    text.truncate(end);
    len
}

/// The letter that the escape at the start of `json` stands for, and how many bytes that takes.
fn escaped_letter(json: &[u8]) -> Option<(char, usize)> {
    let (signs, bytes) = (br#""\/bfnrt"#, b"\"\\/\x08\x0c\n\r\t");
    if let [b'\\', sign, ..] = json
        && let Some(index) = signs.iter().position(|known| known == sign)
    {
        return Some((char::from(bytes[index]), 2));
    }
    let units = json.chunks_exact(ESCAPE).map_while(code_unit);
    let letter = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((letter, ESCAPE * letter.len_utf16()))
}

/// That of the `\u0000` which `json` starts with.
pub(super) fn code_unit(json: &[u8]) -> Option<u16> {
    let mut digits = json.get(..ESCAPE)?.strip_prefix(br"\u")?.iter();
    digits.try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
}

fn closing_quote(string: &[u8]) -> Option<usize> {
    let backslashes = |quote: usize| string[..quote].iter().rev().take_while(|byte| **byte == b'\\').count();
    memchr::memchr_iter(b'"', string).find(|quote| backslashes(*quote) % 2 == 0)
}

/// What is between the quotes of each key and string. The last one may lack its closing quote.
pub(crate) fn strings(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'"', json.get(at..)?)? + 1;
        let end = closing_quote(&json[start..]).map_or(json.len(), |len| start + len);
        at = end + 1;
        Some(start..end)
    })
}

/// The first place from `from` on where a string's JSON can be cut, which is not inside a character, an escape
/// or a surrogate pair.
pub(crate) fn next_cut(string: &[u8], from: usize) -> Option<usize> {
    (from.max(ESCAPE)..string.len()).find(|at| match string[*at..] {
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] | [0x80..=0xbf, ..] => false,
        [b'\\', ..] => string[at - 1] != b'\\',
        _ => !string[at + 1 - ESCAPE..*at].contains(&b'\\'),
    })
}
