//! Finds the code blocks of a text log, in which a turn may have been cut off inside one.

use std::ops::Range;

/// A line of three or more backticks or tildes.
pub(super) struct Fence {
    line: usize,
    sign: char,
    len: usize,
    /// It names a language or follows a turn's marker, so it cannot close a block.
    only_opens: bool,
}

impl Fence {
    pub fn on(line: usize, text: &str, follows_marker: bool) -> Option<Self> {
        let text = text.trim();
        let sign = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = text.trim_start_matches(sign);
        let len = text.len() - info.len();
        let only_opens = follows_marker || !info.is_empty();
        (len >= 3 && !info.contains(sign)).then_some(Self { line, sign, len, only_opens })
    }
}

/// The lines inside each block, in order. A fence counts as never closed if the next one like it can
/// only open a block: the one after that closes the later block, many turns on.
pub(super) fn blocks(fences: &[Fence]) -> Vec<Range<usize>> {
    // For each fence, the next of its sign that is at least as long. The stacks keep this linear.
    let mut next = vec![None; fences.len()];
    let mut waiting: [Vec<usize>; 2] = Default::default();
    for (index, fence) in fences.iter().enumerate() {
        let waiting = &mut waiting[usize::from(fence.sign == '~')];
        while let Some(earlier) = waiting.pop_if(|earlier| fences[*earlier].len <= fence.len) {
            next[earlier] = Some(fence);
        }
        waiting.push(index);
    }
    let mut blocks = Vec::new();
    let mut free_from = 0;
    for (open, close) in fences.iter().zip(next) {
        if let Some(close) = close.filter(|close| open.line >= free_from && !close.only_opens) {
            blocks.push(open.line + 1..close.line);
            free_from = close.line + 1;
        }
    }
    blocks
}
