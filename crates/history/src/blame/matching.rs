//! Where in a file the lines of an edit now stand.

use std::collections::HashMap;

use baton_git::TracedFile;
use baton_session::text::hash;

use super::edits::Passage;

/// A line that a file has more often than this cannot tell where a passage is.
const MAX_REPEATS: usize = 64;

/// A line without its white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LineKey {
    hash: u64,
    /// How many letters and digits it has.
    letters: usize,
}

/// One for each line that is not blank.
pub(super) fn keys(text: &str) -> impl Iterator<Item = LineKey> {
    text.lines().filter_map(|line| {
        let bare = line.replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
        let letters = bare.chars().filter(|c| c.is_alphanumeric()).count();
        (!bare.is_empty()).then(|| LineKey { hash: hash(bare), letters })
    })
}

pub(super) struct FileLines {
    /// Those that are not blank, each with its index in the file.
    lines: Vec<(usize, LineKey)>,
    places: HashMap<LineKey, Vec<usize>>,
}

impl FileLines {
    pub fn new(file: &TracedFile) -> Self {
        let lines = file.lines.iter().enumerate();
        let lines: Vec<_> =
            lines.filter_map(|(index, line)| Some((index, keys(&line.text).next()?))).collect();
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        lines.iter().enumerate().for_each(|(place, (_, key))| places.entry(*key).or_default().push(place));
        Self { lines, places }
    }

    /// The indices of the file's lines that `passage` added, among those that `may_be_new` allows.
    ///
    /// The passage is matched in runs of lines, so that a `}` is known by its neighbours. A run must have
    /// `min_letters`, and must fit in one place better than in any other.
    pub fn added_by(
        &self,
        passage: &Passage,
        min_letters: usize,
        may_be_new: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let (written, mut added, mut next) = (&passage.lines, Vec::new(), 0);
        while let Some((key, _)) = written.get(next) {
            let places = self
                .places
                .get(key)
                .filter(|all| key.letters > 0 && (all.len() <= MAX_REPEATS || passage.is_repeated));
            let run_at = |place: &usize| {
                let is_same = |(ours, theirs): &(&(LineKey, bool), &(usize, LineKey))| ours.0 == theirs.1;
                let back =
                    written[..next].iter().rev().zip(self.lines[..*place].iter().rev()).take_while(is_same);
                let on = written[next..].iter().zip(&self.lines[*place..]).take_while(is_same);
                let (end, pairs) = (next + on.clone().count(), back.chain(on));
                let new = pairs.clone().filter(|(ours, theirs)| ours.1 && may_be_new(theirs.0));
                let letters = pairs.map(|(ours, _)| ours.0.letters).sum();
                Run { letters, end, added: new.map(|(_, theirs)| theirs.0).collect() }
            };
            let mut runs: Vec<Run> = places.into_iter().flatten().map(run_at).collect();
            let most = runs.iter().map(|run| run.letters).max().unwrap_or_default();
            runs.retain(|run| run.letters == most);
            next = runs.iter().map(|run| run.end).min().unwrap_or(next + 1);
            runs.retain(|run| !run.added.is_empty());
            if most >= min_letters && (runs.len() == 1 || passage.is_repeated) {
                added.extend(runs.into_iter().flat_map(|run| run.added));
            }
        }
        added
    }
}

/// Lines that follow each other both in an edit and in the file.
struct Run {
    letters: usize,
    /// The index of the edit's line after it.
    end: usize,
    added: Vec<usize>,
}
