//! The line or two that show why a text matched.

use std::cmp::Reverse;
use std::ops::Range;

use baton_session::text::is_unprintable;
use serde::{Deserialize, Serialize};

use super::Query;
use super::query::QueryMatch;

/// In characters.
const BEFORE: usize = 40;
const LENGTH: usize = 200;

/// One line with no control characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snippet {
    pub text: String,
    /// Byte ranges of `text`, in order and apart.
    pub highlights: Vec<Range<usize>>,
}

impl Snippet {
    /// All of `text`, with whatever matches a word of `query` marked.
    pub fn marked(text: String, query: Option<&Query>) -> Self {
        let places = query.map(|query| query.find(&text).places).unwrap_or_default();
        let mut highlights: Vec<Range<usize>> = places.into_iter().map(|(range, _)| range).collect();
        highlights.dedup_by(|next, first| {
            let overlaps = next.start <= first.end;
            first.end = if overlaps { first.end.max(next.end) } else { first.end };
            overlaps
        });
        Self { text, highlights }
    }

    pub(crate) fn around(text: &str, found: &QueryMatch) -> Self {
        let needles_after = |start: usize| {
            let near = found
                .places
                .iter()
                .filter(|(range, _)| (start..start + LENGTH - BEFORE).contains(&range.start));
            near.fold(0, |all, (_, needle)| all | needle).count_ones()
        };
        let starts = found.places.iter().map(|(range, _)| range.start);
        let richest = || starts.min_by_key(|start| Reverse(needles_after(*start)));
        let start = window_start(text, found.in_order.or_else(richest).unwrap_or(0));

        let mut snippet = Self::default();
        if !text[..start].trim_end_matches([' ', '\t']).ends_with('\n') && !text[..start].trim().is_empty() {
            snippet.text.push('…');
        }
        let (mut left, mut after_space) = (LENGTH, true);
        for (offset, c) in text[start..].trim_end().char_indices() {
            let is_space = c.is_whitespace() || is_unprintable(c);
            if left == 0 {
                snippet.text.push('…');
                break;
            } else if !(is_space && after_space) {
                let is_match = found.places.iter().any(|(range, _)| range.contains(&(start + offset)));
                snippet.push(if is_space { ' ' } else { c }, is_match);
                left -= 1;
            }
            after_space = is_space;
        }
        snippet
    }

    /// A text that matched as a whole.
    pub(crate) fn whole(text: &str) -> Self {
        Self::around(text, &QueryMatch { places: vec![(0..text.len(), 1)], ..QueryMatch::default() })
    }

    fn push(&mut self, c: char, is_match: bool) {
        let start = self.text.len();
        self.text.push(c);
        match self.highlights.last_mut() {
            Some(last) if is_match && last.end == start => last.end = self.text.len(),
            _ if is_match => self.highlights.push(start..self.text.len()),
            _ => {}
        }
    }

    /// Whether it keeps the promises above, which one from another host may not.
    pub fn is_sound(&self) -> bool {
        let edges = || self.highlights.iter().flat_map(|range| [range.start, range.end]);
        edges().is_sorted()
            && edges().all(|edge| self.text.is_char_boundary(edge))
            && self.text.chars().count() <= LENGTH + 2
            && !self.text.contains(|c: char| c.is_control() || is_unprintable(c))
    }

    /// The text in pieces, each with whether it is highlighted.
    pub fn spans(&self) -> Vec<(&str, bool)> {
        let (mut spans, mut done) = (Vec::new(), 0);
        for range in &self.highlights {
            spans.extend([(&self.text[done..range.start], false), (&self.text[range.clone()], true)]);
            done = range.end;
        }
        spans.push((&self.text[done..], false));
        spans.retain(|(text, _)| !text.is_empty());
        spans
    }
}

/// A little before `anchor`, at the start of its line or of a word if there is one near.
fn window_start(text: &str, anchor: usize) -> usize {
    let Some((earliest, _)) = text[..anchor].char_indices().nth_back(BEFORE) else {
        return text[..anchor].rfind('\n').map_or(0, |at| at + 1);
    };
    let before = &text[earliest..anchor];
    earliest + before.rfind('\n').or(before.find(' ')).map_or(0, |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Query;

    fn marked(query: &str, text: &str) -> String {
        let snippet = Snippet::around(text, &Query::words(query).unwrap().find(text));
        let spans = snippet.spans().into_iter();
        spans.map(|(text, is_match)| if is_match { format!("[{text}]") } else { text.to_owned() }).collect()
    }

    #[test]
    fn it_shows_the_place_with_most_words_on_one_line() {
        let text = format!("cart\n{}\n  the total of\x07 a\n\tCart\n", "x".repeat(300));
        assert_eq!(marked("cart total", &text), "the [total] of a [Cart]");
    }

    #[test]
    fn a_long_line_is_cut_at_both_ends() {
        let text = format!("{}灯塔{}", "前".repeat(99), "后".repeat(300));
        assert_eq!(marked("灯塔", &text), format!("…{}[灯塔]{}…", "前".repeat(41), "后".repeat(157)));
    }
}
