//! Finds the records on one line, however it was damaged.

use std::ops::Range;

use baton_session::text::mark_len;
use serde::de::IgnoredAny;

use crate::read::json::{Json, with_parsed};

/// How many places in a torn record are tried as the start of the next one.
const RECOVERY_TRIES: usize = 256;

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
