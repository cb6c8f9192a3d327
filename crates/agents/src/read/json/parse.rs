//! Parses a record as agents really write it: maybe not UTF-8, with half a surrogate pair, or very long.

use std::cell::RefCell;

use simd_json::{Buffers, INPUT_PADDING, Tape};

use super::Json;
use super::strings::{ESCAPE, LongStrings, code_unit};

/// A record of more bytes than this is worth some work to hold fewer times.
pub(crate) const LONG_RECORD: usize = 4 << 20;
/// A parser that has read a longer record gives its memory back.
const MAX_KEPT: usize = 256 << 10;
/// As deep as `serde_json` reads, since parts of a record are stored and read again with that.
const MAX_DEPTH: usize = 127;

thread_local!(static IDLE: RefCell<Vec<Parser>> = RefCell::default());

/// The memory that parsing takes. It is used again, since most records are small.
struct Parser {
    /// A copy of the record, because strings are decoded in place. Its long strings are empty.
    input: Vec<u8>,
    long_strings: LongStrings,
    buffers: Buffers,
    tape: Tape<'static>,
}

impl Parser {
    fn of(record: &[u8]) -> Option<Self> {
        let mut parser = IDLE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Self {
            input: Vec::new(),
            long_strings: LongStrings::default(),
            buffers: Buffers::with_max_depth(0, MAX_DEPTH),
            tape: Tape::null(),
        });
        parser.long_strings.take_from(record, &mut parser.input)?;
        Some(parser)
    }

    /// Takes `look` only if the record is sound.
    fn parse<T>(self, look: &mut Option<impl FnOnce(Json<'_>) -> T>) -> Option<T> {
        let Self { mut input, long_strings, mut buffers, tape } = self;
        let (len, mut tape) = (input.len(), tape.reset());
        input.reserve_exact(INPUT_PADDING);
        input.extend([b' '; INPUT_PADDING]);
        let parsed = simd_json::fill_tape_padded(&mut input, len, &mut buffers, &mut tape);
        let kept = Some(buffers).filter(|_| len + long_strings.bytes() <= MAX_KEPT);
        let whole = parsed.ok().and_then(|()| long_strings.put_into(&mut tape.0));
        let seen = whole.and_then(|()| look.take()).map(|look| look(Json(&tape.0)));
        let tape = tape.reset();
        let idle = kept.map(|buffers| Self { input, long_strings, buffers, tape });
        IDLE.with_borrow_mut(|all| all.extend(idle));
        seen
    }
}

/// Parses `text` and looks at the result. Invalid UTF-8 and lone surrogates become U+FFFD.
pub(crate) fn with_parsed<T>(text: impl AsRef<[u8]>, look: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    let mut look = Some(look);
    Parser::of(text.as_ref()).and_then(|parser| parser.parse(&mut look)).or_else(|| {
        let mut repaired = String::from_utf8_lossy(text.as_ref()).into_owned();
        replace_lone_surrogates(&mut repaired);
        Parser::of(repaired.as_bytes())?.parse(&mut look)
    })
}

/// [`with_parsed`] for a record that is UTF-8 and in no way damaged. Any other is left as it is.
///
/// A long one is emptied before `look` makes a copy of its own.
pub(crate) fn with_sound_parsed<T>(record: &mut Vec<u8>, look: impl FnOnce(Json<'_>) -> T) -> Option<T> {
    Parser::of(record)?.parse(&mut Some(|json: Json<'_>| {
        if record.len() > LONG_RECORD {
            *record = Vec::new();
        }
        look(json)
    }))
}

/// Parses what JavaScript wrote, which may hold half a surrogate pair.
pub fn lenient_json(text: &[u8]) -> Option<serde_json::Value> {
    with_parsed(text, |json| json.to_value())
}

/// JavaScript writes half a surrogate pair when it cuts a string inside an emoji.
pub(crate) fn replace_lone_surrogates(json: &mut String) {
    let unit = |json: &str, at: usize| code_unit(json.as_bytes().get(at..)?);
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
        let long = unit.repeat(100);
        let json = format!(r#"{{"a":"\\","a":[1,"{long}",{{"{long}":"\""}}],"b":"","c":"{long}"}}"#);
        let mut record = [json.as_bytes(), &vec![b' '; LONG_RECORD]].concat();
        let mut torn = record[1..].to_vec();
        assert!(with_sound_parsed(&mut torn, |_| ()).is_none() && torn == record[1..]);
        let expected = serde_json::from_str(&json.replace(r" \ud83d ", " \u{fffd} ")).ok();
        assert!(expected.is_some() && with_sound_parsed(&mut record, |it| it.to_value()) == expected);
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

    #[test]
    fn a_long_string_that_is_not_utf8_is_repaired_and_not_sound() {
        let mut record = [b"[\"", &[b'a'; 5_000][..], b"\xff\"]"].concat();
        assert!(with_sound_parsed(&mut record, |_| ()).is_none());
        assert_eq!(lenient_json(&record), Some(serde_json::json!(["a".repeat(5_000) + "\u{fffd}"])));
    }

    proptest::proptest! {
        #[test]
        fn a_long_string_reads_as_it_does_with_serde_json(
            text in r#"([a-z é窑😀]{0,70}|\\["\\/bfnrt]|(\\\\){1,70}|\\u[0-9a-cA-C][0-9a-f]{3}|\\ud83d\\uDE00){0,60}"#,
            damage in r#"|||[\\"\x00\n\x1f]|\\x|\\u\+123|\\u12"#,
            before in 0..3_000_usize,
        ) {
            let start = "x".repeat(before) + &text;
            for json in [
                format!(r#"{{"a":"b\"","{start}":["{start}{damage}n{text}",1,"c"]}}"#),
                format!(r#""{start}{damage}""#),
                format!(r#"["{start}{damage}"#),
            ] {
                assert_eq!(lenient_json(json.as_bytes()), serde_json::from_str(&json).ok(), "{json:?}");
            }
        }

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
