//! Text from a terminal, where colour codes and other things that are not shown may stand between a
//! name and its value, or inside either.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::unprintable;

/// A text without some of its unprintable parts.
pub(super) struct Plain<'a> {
    pub text: Cow<'a, str>,
    /// For each part: where it was in `text`, and the bytes removed up to its end.
    cuts: Vec<(usize, usize)>,
}

impl<'a> Plain<'a> {
    /// The text without its colours and, if that differs, as baton would print it. Neither will do
    /// alone: a NUL may part two words, and a link's address is not printed.
    pub fn views(text: &'a str) -> (Self, Option<Self>) {
        let hidden = || unprintable(text).filter(|part| &text[part.clone()] != "\r");
        let mut has_others = false;
        let colours = hidden().filter(|part| {
            // grep follows each colour with `K`, which clears the rest of the line.
            let is_colour = text[part.clone()].starts_with("\x1b[") && text[..part.end].ends_with(['m', 'K']);
            has_others |= !is_colour;
            is_colour
        });
        let uncoloured = Self::without(text, colours);
        (uncoloured, has_others.then(|| Self::without(text, hidden())))
    }

    fn without(whole: &'a str, parts: impl Iterator<Item = Range<usize>>) -> Self {
        let (mut text, mut cuts, mut done) = (String::new(), Vec::new(), 0);
        for part in parts {
            text.push_str(&whole[done..part.start]);
            done = part.end;
            cuts.pop_if(|(place, _)| *place == text.len());
            cuts.push((text.len(), done - text.len()));
        }
        Self { text: if cuts.is_empty() { whole.into() } else { (text + &whole[done..]).into() }, cuts }
    }

    pub fn is_whole(&self) -> bool {
        self.cuts.is_empty()
    }

    /// The same range in the whole text, without the parts at its ends.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let removed_before = |at: usize| {
            let earlier = self.cuts.partition_point(|(place, _)| *place < at);
            self.cuts[..earlier].last().map_or(0, |(_, removed)| *removed)
        };
        range.start + removed_before(range.start + 1)..range.end + removed_before(range.end)
    }
}
