//! Text from a terminal, where colour codes may stand between a name and its value, or inside either.

use std::ops::Range;

/// A text without its colour codes.
pub(super) struct Plain {
    pub text: String,
    /// For each code: where it was in `text`, and the bytes removed up to its end.
    cuts: Vec<(usize, usize)>,
}

impl Plain {
    /// `None` if there is no colour to remove.
    pub fn of(coloured: &str) -> Option<Self> {
        let mut plain = Self { text: String::new(), cuts: Vec::new() };
        let mut done = 0;
        for (at, _) in coloured.match_indices('\x1b') {
            let Some(parameters) = coloured[at + 1..].strip_prefix('[') else { continue };
            let last = parameters.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':');
            // grep follows each colour with `K`, which clears the rest of the line.
            let Some(after) = last.strip_prefix(['m', 'K']) else { continue };
            plain.text.push_str(&coloured[done..at]);
            done = coloured.len() - after.len();
            plain.cuts.push((plain.text.len(), done - plain.text.len()));
        }
        (done > 0).then(|| {
            plain.text.push_str(&coloured[done..]);
            plain
        })
    }

    /// The same range in the coloured text, without the codes at its ends.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let removed_before = |at: usize| {
            let earlier = self.cuts.partition_point(|(place, _)| *place < at);
            self.cuts[..earlier].last().map_or(0, |(_, removed)| *removed)
        };
        range.start + removed_before(range.start + 1)..range.end + removed_before(range.end)
    }
}
