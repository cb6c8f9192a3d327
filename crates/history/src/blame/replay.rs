//! Replays the sessions' edits in the order of their times, to find the one that each line is owed to.

use std::collections::{HashMap, HashSet};

use baton_git::TracedLine;
use jiff::{SignedDuration, Timestamp};

use super::edits::{LineEdit, SessionWork};
use super::matching::{FileLines, LineKey};
use super::{BlameSubject, WrittenLines};

/// Git drops the fraction of a second.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(1);
/// An agent may date a call by its end, or by the end of its reply, when it has already committed.
const LATE_DATING: SignedDuration = SignedDuration::from_secs(60);
/// The fewest letters and digits that tell a passage in the file itself, and in one that only may be it.
const MIN_LETTERS: usize = 2;
const MIN_LETTERS_ELSEWHERE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Author {
    /// An index into the sessions' works.
    session: usize,
    position: usize,
}

pub(super) struct Authors {
    /// For each line of each file.
    lines: Vec<Vec<Option<Author>>>,
    /// Each session's last change to one of the files, before the lines were committed.
    touches: HashMap<usize, usize>,
}

impl Authors {
    /// `works` has each original before its forks and copies.
    pub fn of(subject: &BlameSubject, works: &[SessionWork]) -> Self {
        let files: Vec<FileLines> = subject.files.iter().map(FileLines::new).collect();
        let mut lines: Vec<_> = subject.files.iter().map(|file| vec![None; file.lines.len()]).collect();
        let (mut touches, deadline) = (HashMap::new(), subject.deadline());
        for (session, edit) in in_order(works) {
            let traced = &subject.files[edit.file].lines;
            let may_be_new = |index: usize| match &traced[index] {
                TracedLine { commit: Some(commit), .. } => is_before(edit, Some(commit.committed_at)),
                _ => !subject.is_commit(),
            };
            let min_letters = if edit.is_surely_the_file { MIN_LETTERS } else { MIN_LETTERS_ELSEWHERE };
            let is_decisive = edit.passage.is_replacement && edit.is_surely_the_file && !edit.is_inherited;
            for index in files[edit.file].added_by(&edit.passage, min_letters, may_be_new) {
                let author = &mut lines[edit.file][index];
                // What comes after the commit's own second may only repeat the line.
                let is_late = traced[index].commit.as_ref().is_some_and(|it| edit.at > Some(it.committed_at));
                if author.is_none() || (is_decisive && !is_late) {
                    *author = Some(Author { session, position: edit.position });
                }
            }
            if edit.is_surely_the_file && is_before(edit, deadline) {
                touches.insert(session, edit.position);
            }
        }
        Self { lines, touches }
    }

    pub fn last_touch(&self, session: usize) -> Option<usize> {
        self.touches.get(&session).copied()
    }

    /// Blank lines between two lines of one edit are counted with them.
    pub fn lines_by_session(&self, subject: &BlameSubject) -> HashMap<usize, Vec<WrittenLines>> {
        let mut written: HashMap<_, Vec<_>> = HashMap::new();
        for (file, passage) in self.passages(subject) {
            let ([(first, _, Some(author)), ..], [.., (last, ..)]) = (&passage[..], &passage[..]) else {
                continue;
            };
            let (path, first, last) = (subject.files[file].path.clone(), *first, *last);
            written.entry(author.session).or_default().push(WrittenLines {
                path,
                first,
                last,
                position: author.position,
            });
        }
        written
    }

    /// The texts of the chosen lines that have no author, in runs that came with one commit.
    pub fn uncredited_passages<'a>(&self, subject: &'a BlameSubject) -> Vec<Vec<&'a str>> {
        let mut passages = Vec::new();
        for (_, lines) in self.passages(subject).into_iter().filter(|(_, lines)| lines[0].2.is_none()) {
            let runs = lines.chunk_by(|a, b| a.1.commit == b.1.commit && a.0 + 1 == b.0);
            passages.extend(runs.map(|run| run.iter().map(|(_, line, _)| line.text.trim()).collect()));
        }
        passages
    }

    /// How many chosen lines are not blank, and how many of those have an author.
    pub fn counts(&self, subject: &BlameSubject) -> (usize, usize) {
        let lines: Vec<_> = self.passages(subject).into_iter().flat_map(|(_, lines)| lines).collect();
        (lines.len(), lines.iter().filter(|(.., author)| author.is_some()).count())
    }

    /// The chosen lines that are not blank, in runs that have one author or none, each with its file's index.
    fn passages<'a>(&self, subject: &'a BlameSubject) -> Vec<(usize, Vec<NumberedLine<'a>>)> {
        let mut passages = Vec::new();
        for (index, (file, authors)) in subject.files.iter().zip(&self.lines).enumerate() {
            let lines =
                (1..).zip(&file.lines).zip(authors).map(|((number, line), author)| (number, line, *author));
            let lines: Vec<_> = lines.filter(|(_, line, _)| !line.text.trim().is_empty()).collect();
            let runs = lines.chunk_by(|a, b| a.2 == b.2 && a.1.is_chosen == b.1.is_chosen);
            passages.extend(runs.filter(|run| run[0].1.is_chosen).map(|run| (index, run.to_vec())));
        }
        passages
    }
}

type NumberedLine<'a> = (usize, &'a TracedLine, Option<Author>);

fn is_before(edit: &LineEdit, commit: Option<Timestamp>) -> bool {
    let slack = if edit.may_have_committed { LATE_DATING } else { CLOCK_SLACK };
    edit.at.zip(commit).is_none_or(|(edit, commit)| edit.duration_since(commit) <= slack)
}

/// Each with the index of its session, and without those that a fork or a copy only repeats.
fn in_order(works: &[SessionWork]) -> Vec<(usize, &LineEdit)> {
    let (mut edits, mut makers, mut texts) = (Vec::new(), HashMap::new(), HashSet::new());
    for (session, work) in works.iter().enumerate() {
        for edit in &work.edits {
            let new = edit.passage.lines.iter().filter(|(_, is_new)| *is_new).map(|(key, _)| *key);
            let text: (usize, Vec<LineKey>) = (edit.file, new.collect());
            let is_forked = *makers.entry((edit.at, text.clone())).or_insert(session) != session;
            let is_copied = !texts.insert((&work.summary.session.task, text)) && edit.is_inherited;
            edits.extend((!is_forked && !is_copied).then_some((session, edit)));
        }
    }
    edits.sort_by_key(|(session, edit)| (edit.at, *session));
    edits
}
