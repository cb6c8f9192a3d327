//! An edit as a diff.

use std::ops::Range;
use std::time::{Duration, Instant};

use maud::{Markup, html};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::code::{ColouredLine, Highlighter};

/// After this, the rest of a diff is shown as one removal and one addition.
const TIMEOUT: Duration = Duration::from_millis(50);

pub(super) struct Diff {
    pub markup: Markup,
    pub added: usize,
    pub removed: usize,
}

/// `language` is as for [`Highlighter::lines`].
pub(super) fn diff(old: &str, new: &str, language: &str, highlighter: &Highlighter) -> Diff {
    let (old, new) = (highlighter.lines(old, language), highlighter.lines(new, language));
    let [old_texts, new_texts] = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.text)));
    let steps = capture_diff_slices_deadline(
        Algorithm::Myers,
        &old_texts,
        &new_texts,
        Some(Instant::now() + TIMEOUT),
    );
    let steps: Vec<_> = steps.iter().map(|step| step.as_tag_tuple()).collect();
    let changes = || steps.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);
    let markup = html! {
        div.diff.code {
            @for (tag, before, after) in &steps {
                @let (before, after) = (&old[before.clone()], &new[after.clone()]);
                @if *tag == DiffTag::Equal {
                    @for line in after { div { (line.markup(0..0)) } }
                } @else {
                    @for index in 0..before.len() { del { (changed_line(before, after, index)) } }
                    @for index in 0..after.len() { ins { (changed_line(after, before, index)) } }
                }
            }
        }
    };
    let (removed, added) =
        (changes().map(|step| step.1.len()).sum(), changes().map(|step| step.2.len()).sum());
    Diff { markup, added, removed }
}

/// Where both sides have as many lines, the part that differs from the other side's line is marked.
fn changed_line(side: &[ColouredLine<'_>], other: &[ColouredLine<'_>], index: usize) -> Markup {
    let partner = other.get(index).filter(|_| side.len() == other.len());
    side[index].markup(partner.map_or(0..0, |partner| differing(side[index].text, partner.text)))
}

/// Empty if the lines have little in common.
fn differing(line: &str, other: &str) -> Range<usize> {
    let common = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let head = common(&mut line.chars().zip(other.chars()));
    let tail = common(&mut line[head..].chars().rev().zip(other[head..].chars().rev()));
    let shared = line[..head].trim_start().len() + tail;
    if shared * 3 < line.trim_start().len() { 0..0 } else { head..line.len() - tail }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_marked() {
        let Diff { markup, added, removed } =
            diff("a\nrate = 1 <é>\n", "a\nrate = 25 <é>\n", "", &Highlighter::for_bytes(0));
        let lines = "<div>a</div><del>rate = <mark>1</mark> &lt;é&gt;</del><ins>rate = <mark>25</mark> &lt;é&gt;</ins>";
        assert_eq!((markup.0, added, removed), (format!(r#"<div class="diff code">{lines}</div>"#), 1, 1));
    }
}
