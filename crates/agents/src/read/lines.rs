//! Finds the records on one line, however long or damaged it is.

use std::ops::Range;

use baton_session::text::mark_len;
use serde::de::IgnoredAny;

use crate::read::json::{Json, next_cut, strings, with_parsed, with_sound_parsed};

/// How many places in a torn record are tried as the start of the next one.
const RECOVERY_TRIES: usize = 256;
/// How much of each end of a string is left by [`shorten`].
const KEPT_ENDS: usize = 32 << 10;

/// Visits the record of a line that is one sound record, and returns whether it did. A long line is then empty.
pub(super) fn sound_record(line: &mut Vec<u8>, visit: impl FnOnce(Range<usize>, Json<'_>)) -> bool {
    let range = 0..line.trim_ascii_end().len();
    matches!(line.first(), Some(b'{' | b'['))
        && with_sound_parsed(line, |record| visit(range, record)).is_some()
}

/// Cuts the middle out of the string in which a line that is still being read ends, if that string is long.
///
/// The search starts at `from`, which is outside any string. Returns where the next search can start.
pub(super) fn shorten(line: &mut Vec<u8>, from: usize) -> usize {
    let last = strings(&line[from..]).last().filter(|last| from + last.end == line.len());
    let Some(start) = last.map(|last| from + last.start) else { return line.len() };
    let string = &line[start..];
    if string.len() > 3 * KEPT_ENDS
        && let Some((head, tail)) =
            next_cut(string, KEPT_ENDS).zip(next_cut(string, string.len() - KEPT_ENDS))
    {
        line.drain(start + head..start + tail);
    }
    start - 1
}

/// Visits each record with its position in `line`. Returns whether all of the line was read.
///
/// Runs of NUL, a mark where two files were joined and records with no newline between them lose nothing. A
/// torn record loses itself, but not a whole one that was appended to it. That is looked for only once
/// the line has ended: until then, the end of a nested object would pass for one.
pub(super) fn each_record(line: &[u8], visit: &mut dyn FnMut(Range<usize>, Json<'_>)) -> bool {
    let mut parse = |range: Range<usize>| {
        let text = &line[range.clone()];
        matches!(text.first(), Some(b'{' | b'['))
            && with_parsed(text, |record| visit(range, record)).is_some()
    };
    if parse(0..line.trim_ascii_end().len()) {
        return true;
    }
    let (mut is_whole, mut at) = (true, 0);
    while at < line.len() {
        if line[at] == 0 || line[at].is_ascii_whitespace() {
            at += 1;
        } else if let len @ 1.. = mark_len(&line[at..]) {
            at += len;
        } else if let Some(len) = value_len(&line[at..]) {
            is_whole &= parse(at..at + len);
            at += len;
        } else {
            is_whole = false;
            let end = memchr::memchr(0, &line[at..]).map_or(line.len(), |len| at + len);
            let torn = line[..end].trim_ascii_end();
            let starts = memchr::memmem::find_iter(&torn[at..], b"{\"").map(|start| at + start);
            let reaches_end = |start: &usize| value_len(&torn[*start..]) == Some(torn.len() - start);
            at = starts
                .take(if end < line.len() || line.ends_with(b"\n") { RECOVERY_TRIES } else { 0 })
                .find(reaches_end)
                .unwrap_or(end);
        }
    }
    is_whole
}

/// The length of the object or array that `bytes` start with. Bad escapes and encoding pass.
fn value_len(bytes: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    (matches!(bytes.first(), Some(b'{' | b'[')) && values.next()?.is_ok()).then(|| values.byte_offset())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &[u8]) -> (Vec<String>, bool) {
        let mut seen = Vec::new();
        let is_whole = each_record(line, &mut |range, record| {
            assert_eq!(with_parsed(&line[range], |again| again.to_value()), Some(record.to_value()));
            seen.push(record.text("a").to_owned());
        });
        (seen, is_whole)
    }

    #[test]
    fn padding_and_glue_lose_nothing() {
        let line = b"\xef\xbb\xbf\0\0{\"a\":\"1\"}{\"a\":\"2\xff\"} \0{\"a\":\"\\ud83d\"}\r\n";
        assert_eq!(read(line), (vec!["1".into(), "2\u{fffd}".into(), "\u{fffd}".into()], true));
    }

    #[test]
    fn a_shortened_line_keeps_its_fields_and_the_ends_of_its_strings() {
        let text = format!("first{}last", "é\n\"\\ some words ".repeat(100_000));
        let json = serde_json::json!({ "a": text, "b": [text], "c": "short" }).to_string();
        let (mut line, mut from) = (Vec::new(), 0);
        for part in json.as_bytes().chunks(50_001) {
            line.extend_from_slice(part);
            from = shorten(&mut line, from);
        }
        assert!(line.len() < 10 * KEPT_ENDS);
        let record: serde_json::Value = serde_json::from_slice(&line).unwrap();
        let short = record["a"].as_str().unwrap();
        assert!(short.starts_with("first") && short.ends_with("last") && record["c"] == "short");
    }

    #[test]
    fn a_torn_record_costs_only_itself() {
        assert_eq!(
            read(b"{\"a\":\"1\"}{\"b\":{\"c\":1},\"te{\"a\":\"2\"}\n"),
            (vec!["1".into(), "2".into()], false)
        );
        assert_eq!(read(b"{\"a\":\"tor\0\0{\"a\":\"3\"}"), (vec!["3".into()], false));
        assert_eq!(read(br#"{"still":"being written","b":{"a":"4"}"#), (vec![], false));
        assert_eq!(read(b"plain words"), (vec![], false));
    }
}
