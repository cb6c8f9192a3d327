//! How a copy names the agents that it came from.

use baton_session::text::{one_line, printable};

use super::CopyOptions;

const TITLE_CHARS: usize = 60;
/// A picker must still have room for the number that tells a later copy from the others.
const NUMBERED_TITLE_CHARS: usize = 44;

/// By the names that people know them by.
pub(super) struct Agents<'a> {
    /// `Claude Code and Codex`.
    pub all: String,
    pub last: &'a str,
}

impl<'a> Agents<'a> {
    /// `authors` are those of the session's turns, and `own` stands in if it has none.
    pub fn of(authors: impl Iterator<Item = &'a str>, own: &'a str, options: &CopyOptions<'a>) -> Self {
        let label =
            |agent: &str| options.labels.iter().find(|(name, _)| *name == agent).map(|(_, label)| *label);
        let (mut all, mut last) = (Vec::new(), label(own).unwrap_or("another agent"));
        for label in authors.filter_map(label) {
            last = label;
            if !all.contains(&label) {
                all.push(label);
            }
        }
        let all = match all.split_last() {
            Some((latest, earlier @ [_, ..])) => format!("{} and {latest}", earlier.join(", ")),
            _ => last.to_owned(),
        };
        Self { all, last }
    }
}

/// `Fix the rounding (from Codex)`, and from the second copy on `Fix the rounding (from Codex, copy 2)`.
pub(super) fn title(title: &str, origin: &str, options: &CopyOptions<'_>) -> String {
    // Any name can stand in the title of a copy, since it may have come from a person.
    let is_of_copy = options.lineage.task != options.lineage.from;
    let is_ours = |(_, suffix): &(&str, &str)| {
        is_of_copy || suffix.contains(", copy ") || options.labels.iter().any(|(_, label)| suffix == label)
    };
    let earlier = title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (from ")).filter(is_ours);
    let (chars, number) = match options.lineage.number {
        0 | 1 => (TITLE_CHARS, String::new()),
        number => (NUMBERED_TITLE_CHARS, format!(", copy {number}")),
    };
    let bare = one_line(&printable(earlier.map_or(title, |(bare, _)| bare)), chars);
    format!("{} (from {origin}{number})", if bare.is_empty() { "Session" } else { &bare })
}
