//! Breaking prose at the terminal's edge.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Below this, the terminal's own breaks read no worse.
const NARROWEST: usize = 20;

/// The rows that `line` takes in `columns`. A word, or a `command` that someone may copy, stays whole.
pub fn rows(line: &str, columns: Option<usize>) -> Vec<&str> {
    let Some(columns) = columns.filter(|columns| *columns >= NARROWEST && line.width() > *columns) else {
        return vec![line];
    };
    let (mut rows, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
    for next in breaks(line).into_iter().chain([line.len()]) {
        let piece = &line[end..next];
        if used + piece.trim_end().width() > columns && !line[start..end].trim().is_empty() {
            rows.push(line[start..end].trim_end());
            (start, used) = (end, 0);
        }
        (end, used) = (next, used + piece.width());
    }
    rows.push(&line[start..]);
    rows
}

/// Where a row may start: at a word, or between two characters of a script without spaces.
fn breaks(line: &str) -> Vec<usize> {
    let has_pairs = line.matches('`').count().is_multiple_of(2);
    let is_wide = |c: char| c.width() == Some(2);
    let (mut breaks, mut is_quoted) = (Vec::new(), false);
    for (before, (at, c)) in line.chars().zip(line.char_indices().skip(1)) {
        is_quoted ^= has_pairs && before == '`';
        if !is_quoted && ((before == ' ' && c != ' ') || (is_wide(before) && is_wide(c) && c.is_alphabetic()))
        {
            breaks.push(at);
        }
    }
    breaks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_break_between_words_and_keep_commands_and_paths_whole() {
        let narrow = |line| rows(line, Some(20));
        assert_eq!(narrow("  the tide is off by one hour"), ["  the tide is off by", "one hour"]);
        assert_eq!(narrow("run `baton resume --in codex` now"), ["run", "`baton resume --in codex`", "now"]);
        assert_eq!(narrow("  /a/path/that/is/too/long/to/fit"), ["  /a/path/that/is/too/long/to/fit"]);
        assert_eq!(narrow("窑温过冲窑温过冲窑温，请降低增益"), ["窑温过冲窑温过冲窑", "温，请降低增益"]);
        assert_eq!(rows("the tide is off by one hour", None), ["the tide is off by one hour"]);
    }
}
