//! Small operations on text that several layers need.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::io;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use jiff::Timestamp;
use serde_json::Value;
use twox_hash::XxHash3_64;
use twox_hash::xxhash3_64::{RawHasher, SecretBuffer};

use crate::byte_masks::ByteSet;

/// Reads a file as people save it: as its byte order mark says, or else as UTF-8. The mark is dropped, and
/// bytes that mean nothing become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// The same for a file in which a changed letter would change the meaning, such as a path or a name.
pub fn decode_exactly(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    refuse_unmarked_utf16(bytes)?;
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if !has_errors {
        return Ok(text);
    }
    let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
    Err(wrong_encoding(&format!("line {line} is not {}", encoding.name())))
}

/// Fails for a file that starts like UTF-16 and has no byte order mark. As UTF-8 it would be nonsense.
pub fn refuse_unmarked_utf16(start: &[u8]) -> io::Result<()> {
    match start {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
            Err(wrong_encoding("it seems to be UTF-16 without a byte order mark"))
        }
        _ => Ok(()),
    }
}

fn wrong_encoding(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("{cause}; save the file as UTF-8"))
}

/// Whether a file starts with a byte order mark of UTF-16.
pub fn is_utf16(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// The length of UTF-8's byte order mark at the start of `bytes`, or 0. It is for a file that cannot
/// go through [`decode`], because it is streamed or must be written back as it was.
pub fn mark_len(bytes: &[u8]) -> usize {
    Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding == UTF_8).map_or(0, |(_, len)| len)
}

/// Removes escape sequences, control characters and direction overrides. Tabs and newlines stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let (mut clean, mut done) = (String::new(), 0);
    for part in unprintable(text) {
        clean.push_str(&text[done..part.start]);
        done = part.end;
        if &text[part] == "\r" && text[done..].starts_with(|c| c != '\n' && c != '\r') {
            clean.push('\n');
        }
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(clean + &text[done..]) }
}

/// Where each escape sequence, and each other unprintable character, is.
pub(crate) fn unprintable(text: &str) -> impl Iterator<Item = Range<usize>> {
    const FIRST_BYTES: ByteSet = ByteSet::of(b"\x7f\xc2\xe2").and_range(0, 0x08).and_range(0x0b, 0x1f);
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let start = end + FIRST_BYTES.position(&text.as_bytes()[end..])?;
            let c = text[start..].chars().next()?;
            end = start + c.len_utf8();
            if c == '\x1b' {
                end += escape_len(&text[end..]);
            }
            if is_unprintable(c) {
                return Some(start..end);
            }
        }
    })
}

/// Whether a terminal would act on this character rather than show it.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The length of the sequence after an ESC. An unfinished one is left as text, so it hides nothing.
fn escape_len(after: &str) -> usize {
    let bytes = after.as_bytes();
    match bytes.first() {
        Some(b'[') => {
            let end = 1 + bytes[1..].iter().take_while(|byte| (0x20..0x40).contains(*byte)).count();
            if bytes.get(end).is_some_and(|byte| (0x40..0x7f).contains(byte)) { end + 1 } else { 0 }
        }
        Some(b']' | b'P' | b'_' | b'^' | b'X') => match after.find(['\x07', '\x1b', '\n']) {
            Some(end) if bytes[end] == 0x07 => end + 1,
            Some(end) if bytes[end..].starts_with(b"\x1b\\") => end + 2,
            _ => 0,
        },
        Some(b'(' | b')') if bytes.get(1).is_some_and(u8::is_ascii_alphanumeric) => 2,
        _ => 0,
    }
}

/// `str::split_inclusive('\n')`, with a vectorised search.
pub fn lines_with_ends(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let line;
        (line, rest) = rest.split_at(memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1));
        Some(line).filter(|line| !line.is_empty())
    })
}

/// The first `max_chars` characters on one line, with an ellipsis if there were more.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut chars: Vec<char> = spaced.take(max_chars.saturating_add(1)).collect();
    if chars.len() > max_chars {
        chars.truncate(max_chars.saturating_sub(1));
        chars.push('…');
    }
    chars.into_iter().collect()
}

/// Replaces the middle of `text` with a marker, so that it has at most `limit` bytes or is only the
/// marker. Returns whether anything was cut.
pub fn clip_middle(text: &mut String, limit: usize) -> bool {
    let marker = |bytes: usize| format!("\n[… {bytes} bytes left out …]\n");
    let longest_marker = marker(text.len()).len();
    if text.len() <= limit.max(longest_marker) {
        return false;
    }
    let kept = limit.saturating_sub(longest_marker);
    let start = text.floor_char_boundary(kept / 2);
    let end = text.ceil_char_boundary(text.len() - kept / 2);
    *text = [&text[..start], &marker(end - start), &text[end..]].concat();
    true
}

/// `1 reply`, `2 replies`.
pub fn count(number: usize, one: &str) -> String {
    match (number, one.strip_suffix('y')) {
        (1, _) => format!("1 {one}"),
        (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        _ => format!("{number} {one}s"),
    }
}

/// `950`, `12.3k` or `4.5M`.
pub fn amount(count: u64) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{:.1}B", count as f64 / 1e9),
    }
}

/// [`count`] for each number that is not zero.
pub fn counts(counts: &[(usize, &str)]) -> Vec<String> {
    counts.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)).collect()
}

/// `2026-01-02T03:04:05.678Z`, as JavaScript writes a time. Such times sort as text.
pub fn rfc3339(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// A hash for noticing changes and repeats. It is not a defence against anyone.
pub fn fingerprint(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = RawHasher::new(SecretBuffer::default());
    value.hash(&mut hasher);
    hasher.finish()
}

/// [`fingerprint`] for plain bytes: faster, and the same in every build.
pub fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    XxHash3_64::oneshot(bytes.as_ref())
}

/// The length of `value` as compact JSON.
pub fn json_len(value: &Value) -> usize {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_what_editors_save() {
        let little: Vec<u8> = "\u{feff}café".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}café".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little, &big, "\u{feff}café".as_bytes(), "café".as_bytes()] {
            assert_eq!(decode(bytes), "café");
        }
    }

    #[test]
    fn a_wrong_encoding_is_named() {
        let cause = |bytes| decode_exactly(bytes).unwrap_err().to_string();
        assert!(cause(b"a\ncaf\xe9").starts_with("line 2 is not UTF-8;"));
        assert!(cause(b"\xff\xfea\0\0\xd8").starts_with("line 1 is not UTF-16LE;"));
        assert!(cause(b"a\0b\0").contains("UTF-16 without a byte order mark"));
    }

    #[test]
    fn control_sequences_go_and_text_stays() {
        let hostile =
            "a\x1b[31mb\x1b]52;c;aGk=\x07c\x1b]0;t\x1b\\d\u{9b}e\u{202e}f\x08\r\n\tg\x1b]unfinished";
        assert_eq!(printable(hostile), "abcdef\n\tg]unfinished");
        assert_eq!(printable("10%\r20%"), "10%\n20%");
    }

    #[test]
    fn clipping_keeps_both_ends_and_whole_characters() {
        let mut text = format!("start{}end", "语".repeat(100));
        assert!(clip_middle(&mut text, 50));
        assert_eq!(text, "start语\n[… 291 bytes left out …]\n语语end");
        assert!(!clip_middle(&mut text, 50));
    }

    #[test]
    fn one_line_joins_and_cuts() {
        assert_eq!(one_line(" fix\n the  test ", 20), "fix the test");
        assert_eq!(one_line("fix the test", 8), "fix the…");
    }
}
