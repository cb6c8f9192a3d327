//! Where a value ends.

use std::ops::Range;

use super::rules::SHORTEST;

/// They mostly end a value, but a password may have them too.
const SIGNS: [char; 4] = ['\\', '"', '\'', '`'];
/// At the end of an unquoted value, they belong to the text around it.
const CLOSING: [char; 7] = [',', ';', ')', '}', ']', '.', ':'];

/// The string that `quote` opens, or its first `limit` bytes. One that is not closed ends with its line.
pub(super) fn quoted(text: &str, quote: Range<usize>, limit: usize) -> Range<usize> {
    let (mark, start) = (&text[quote.clone()], quote.end);
    let rest = &text[start..text.floor_char_boundary(start + limit)];
    let mut is_escaped = false;
    let is_end = |(at, c): &(usize, char)| {
        let ends = !is_escaped && (rest[*at..].starts_with(mark) || rest[*at..].starts_with("\\n"));
        is_escaped = !is_escaped && *c == '\\';
        ends || *c == '\n' || *c == '\r'
    };
    start..start + rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)
}

/// The unquoted value at `start`, or its first `limit` bytes, without the punctuation or parameter
/// after it.
pub(super) fn bare(text: &str, start: usize, limit: usize) -> Range<usize> {
    let start = text.floor_char_boundary(start);
    let text = &text[start..text.floor_char_boundary(start + limit)];
    let starts_parameter = |at: usize| {
        let rest = &text[at + 1..];
        let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        after_name.len() < rest.len() && after_name.starts_with('=')
    };
    let is_end = |(at, c): &(usize, char)| {
        c.is_whitespace() || "\"'`\\，。；".contains(*c) || ("&;,".contains(*c) && starts_parameter(*at))
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    start..start + text[..end].trim_end_matches(CLOSING).len()
}

/// `value` with the rest of its word, if the backslash or quote that ended it is more likely one of its own
/// characters. `mark` is the quote that opened it, if any did.
pub(super) fn with_inner_signs(text: &str, value: &Range<usize>, mark: Option<&str>) -> Option<Range<usize>> {
    const LONGEST: usize = 100;
    let after = &text[value.end..text.floor_char_boundary(value.end + LONGEST)];
    let (word, _) =
        after.split_once(char::is_whitespace).or((after.len() < LONGEST).then_some((after, "")))?;
    let rest = match mark {
        Some(mark) => word.split_once(mark)?.0,
        None => word.trim_end_matches([',', ';', '.']),
    };
    // Inside another string, a quote ends that, and `\n` its line.
    let is_in_string = || {
        let before = &text[text.ceil_char_boundary(value.start.saturating_sub(LONGEST))..value.start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_open = |quote: &char| line.matches(*quote).count() % 2 == 1;
        mark.is_none() && (line.contains("\\n") || ['"', '\'', '`'].iter().any(is_open))
    };
    let is_path =
        || text[value.start..].starts_with(['.', '~', '%', '$']) || value.len() == 1 && rest.starts_with(':');
    let goes_on = rest
        .trim_start_matches(CLOSING)
        .strip_prefix(SIGNS)
        .is_some_and(|more| more.contains(char::is_alphanumeric))
        && !text[..value.end].ends_with('=')
        && !rest.trim_end_matches('=').contains('=')
        && !rest.ends_with("\\n")
        && rest.is_ascii();
    let whole = value.start..value.end + rest.len();
    (goes_on && !value.is_empty() && whole.len() >= SHORTEST && !is_path() && !is_in_string())
        .then_some(whole)
}

/// The YAML block whose first line begins at `start`, or its first `limit` bytes.
pub(super) fn block(text: &str, start: usize, limit: usize) -> Range<usize> {
    let header = text[..start].lines().next_back().unwrap_or_default();
    let outer = indentation(without_gutter(header), &[' ', '-']);
    let mut block: Option<Range<usize>> = None;
    let mut end = start;
    for line in text[start..text.floor_char_boundary(start + limit)].split_inclusive('\n') {
        end += line.len();
        let line = without_gutter(line);
        if line.trim().is_empty() {
            continue;
        }
        let inner = indentation(line, &[' ']);
        if inner <= outer {
            break;
        }
        let from = end - line.len();
        block = Some(block.map_or(from + inner, |block| block.start)..from + line.trim_end().len());
    }
    block.unwrap_or(start..start)
}

fn indentation(line: &str, fill: &[char]) -> usize {
    line.len() - line.trim_start_matches(fill).len()
}

/// A line without the number that a tool printed before it, or the sign of a diff.
pub(super) fn without_gutter(line: &str) -> &str {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_number = rest.strip_prefix(['→', '\t', ':', '|', '-']).filter(|_| rest.len() < number.len());
    after_number.or(line.strip_prefix('+')).unwrap_or(line)
}
