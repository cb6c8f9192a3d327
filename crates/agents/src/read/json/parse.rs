//! Parses a record as agents really write it: maybe not UTF-8, with half a surrogate pair, or very long.

use std::cell::RefCell;
use std::ops::Range;

use simd_json::{Buffers, INPUT_PADDING, Node, Tape};

use super::Json;

/// A record of more bytes than this is worth some work to hold fewer times.
pub(crate) const LONG_RECORD: usize = 4 << 20;
/// A longer string in such a record is decoded in parts of about this size.
const LONG_STRING: usize = 64 << 10;
/// A parser that has read a longer record gives its memory back.
const MAX_KEPT: usize = 256 << 10;
/// As deep as `serde_json` reads, since parts of a record are stored and read again with that.
const MAX_DEPTH: usize = 127;
/// The length of `\u0000`.
const ESCAPE: usize = 6;

/// The memory that parsing takes. It is used again, since most records are small.
struct Parser {
    input: Vec<u8>,
    buffers: Buffers,
    tape: Tape<'static>,
}

/// Parses a copy of `text`, because strings are decoded in place.
fn with_nodes<T>(text: &[u8], look: &mut Option<impl FnOnce(&[Node<'_>]) -> T>) -> Option<T> {
    thread_local!(static IDLE: RefCell<Vec<Parser>> = RefCell::default());
    let Parser { mut input, mut buffers, tape } = IDLE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Parser {
        input: Vec::new(),
        buffers: Buffers::with_max_depth(0, MAX_DEPTH),
        tape: Tape::null(),
    });
    input.clear();
    input.reserve(text.len() + INPUT_PADDING);
    input.extend_from_slice(text);
    input.extend([b' '; INPUT_PADDING]);
    let mut tape = tape.reset();
    let parsed = simd_json::fill_tape_padded(&mut input, text.len(), &mut buffers, &mut tape);
    let kept = Some(buffers).filter(|_| text.len() <= MAX_KEPT);
    let seen = parsed.ok().and_then(|()| look.take()).map(|look| look(&tape.0));
    let tape = tape.reset();
    IDLE.with_borrow_mut(|idle| idle.extend(kept.map(|buffers| Parser { input, buffers, tape })));
    seen
}

/// Parses `text` and looks at the result. Invalid UTF-8 and lone surrogates become U+FFFD.
pub(crate) fn with_parsed<T>(text: impl AsRef<[u8]>, look: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    let mut look = Some(|nodes: &[Node<'_>]| look(Json(nodes)));
    with_nodes(text.as_ref(), &mut look).or_else(|| {
        let mut repaired = String::from_utf8_lossy(text.as_ref()).into_owned();
        replace_lone_surrogates(&mut repaired);
        with_nodes(repaired.as_bytes(), &mut look)
    })
}

/// [`with_parsed`] for a record that is UTF-8 and in no way damaged. Any other is left as it is.
///
/// A long one is emptied before `look` makes a copy of its own. The parser would hold its long strings twice
/// more, so they are decoded here instead.
pub(crate) fn with_sound_parsed<T>(record: &mut Vec<u8>, look: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    let (mut rest, mut long, mut done) = (Vec::new(), Vec::new(), 0);
    let searched = if record.len() > LONG_RECORD { &record[..] } else { &[] };
    for (index, range) in strings(searched).enumerate().filter(|(_, range)| range.len() > LONG_STRING) {
        rest.extend_from_slice(&record[done..range.start]);
        done = range.end;
        long.push((index, decode_string(&record[range])?));
    }
    if long.is_empty() {
        return with_nodes(record, &mut Some(|nodes: &[Node<'_>]| look(Json(nodes))));
    }
    rest.extend_from_slice(&record[done..]);
    let with_long_strings = |nodes: &[Node<'_>]| {
        *record = Vec::new();
        let (mut nodes, mut long) = (nodes.to_vec(), long.iter().peekable());
        for (index, node) in nodes.iter_mut().filter(|node| matches!(node, Node::String(_))).enumerate() {
            if let Some((_, text)) = long.next_if(|(at, _)| *at == index) {
                *node = Node::String(text);
            }
        }
        look(Json(&nodes))
    };
    with_nodes(&rest, &mut Some(with_long_strings))
}

/// What is between the quotes of each key and string. The last one may lack its closing quote.
pub(crate) fn strings(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'"', json.get(at..)?)? + 1;
        let is_escaped =
            |quote: usize| json[..quote].iter().rev().take_while(|it| **it == b'\\').count() % 2 == 1;
        let mut quotes = memchr::memchr_iter(b'"', &json[start..]).map(|len| start + len);
        let end = quotes.find(|quote| !is_escaped(*quote)).unwrap_or(json.len());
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

fn decode_string(mut json: &[u8]) -> Option<String> {
    let mut text = String::with_capacity(json.len());
    while !json.is_empty() {
        let (part, rest) = json.split_at(next_cut(json, LONG_STRING).unwrap_or(json.len()));
        let quoted = ["\"", str::from_utf8(part).ok()?, "\""].concat();
        with_parsed(quoted, |part| text.extend(part.as_str()))?;
        json = rest;
    }
    Some(text)
}

/// Parses what JavaScript wrote, which may hold half a surrogate pair.
pub fn lenient_json(text: &[u8]) -> Option<serde_json::Value> {
    with_parsed(text, |json| json.to_value())
}

/// JavaScript writes half a surrogate pair when it cuts a string inside an emoji.
pub(crate) fn replace_lone_surrogates(json: &mut String) {
    let unit =
        |json: &str, at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    let mut from = 0;
    while let Some(at) =
        json.as_bytes().get(from..).and_then(|rest| memchr::memchr(b'\\', rest)).map(|n| from + n)
    {
        from = match (unit(json, at), unit(json, at + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at + 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => {
                json.replace_range(at..at + ESCAPE, "\\ufffd");
                at + ESCAPE
            }
            _ => at + 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_record_reads_as_any_other() {
        let unit = r#"a\n\"窑\\\ud83d\ude00\\ud83d plain words \ud83d \u00e9😀\\"#;
        let mut long = unit.repeat(LONG_STRING / unit.len() + 2);
        for _ in 0..unit.len() {
            long.insert(0, 'x');
            assert!(decode_string(long.as_bytes()) == with_parsed(format!("\"{long}\""), |it| it.display()));
        }
        let json = format!(r#"{{"a":"\\","a":[1,"{long}",{{"{long}":"\""}}],"b":"","c":"{long}"}}"#);
        let mut record = [json.as_bytes(), &vec![b' '; LONG_RECORD]].concat();
        let mut torn = record[1..].to_vec();
        assert!(with_sound_parsed(&mut torn, |_| ()).is_none() && torn == record[1..]);
        assert!(with_sound_parsed(&mut record, |it| it.to_value()) == with_parsed(json, |it| it.to_value()));
        assert!(record.is_empty());
    }

    #[test]
    fn numbers_of_any_size_are_read_and_endless_nesting_is_refused() {
        let json = r#"{"n":-3,"big":123456789012345678901234567890,"most":18446744073709551615,"half":0.5}"#;
        let read =
            |it: Json<'_>| (it.int("n"), it.number("n"), it.count("most"), it.int("most"), it.int("half"));
        assert_eq!(with_parsed(json, read), Some((Some(-3), Some(-3.0), Some(u64::MAX), None, None)));
        for depth in [MAX_DEPTH, MAX_DEPTH + 1, 100_000] {
            let nested = "[".repeat(depth) + "1" + &"]".repeat(depth);
            assert_eq!(lenient_json(nested.as_bytes()), serde_json::from_str(&nested).ok(), "{depth}");
        }
    }

    proptest::proptest! {
        #[test]
        fn a_damaged_record_reads_as_it_does_with_serde_json(
            at in 0..90_usize,
            cut in 0..4_usize,
            added in r#"[\[\]{}",:\\ \x00\n1n]{0,2}"#,
        ) {
            let mut json = r#"{"a":[1,-2.5,{"b":null,"c":[]},"x\ny\"z\\"],"d":{},"t":true,"u":"\u00e9","a2":[[false]]}"#
                .to_owned();
            json.replace_range(at.min(json.len())..(at + cut).min(json.len()), &added);
            assert_eq!(lenient_json(json.as_bytes()), serde_json::from_str(&json).ok(), "{json:?}");
        }
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let read = with_parsed(br#""\ud83d \ud83d\ude00 \ude00 \\ud83d""#, |json| json.display());
        assert_eq!(read.as_deref(), Some("\u{fffd} 😀 \u{fffd} \\ud83d"));
    }
}
