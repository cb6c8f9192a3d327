//! Which sessions wrote some lines, or made a commit.
//!
//! Git says when each line was committed, and in which file. The index proposes the sessions that may have written
//! it, and only those are read. Their edits are then replayed in the order of their times. A line goes to the edit
//! that last added its text before it was committed, so no hash has to survive a squash or a rebase.

mod candidates;
mod edits;
mod matching;
mod places;
mod replay;
mod subject;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use baton_agents::{Source, Transcript};
use baton_session::{EventLoader, Session, request_behind};
use baton_state::Env;
use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use subject::BlameSubject;

use crate::shared::View;
use crate::{Catalog, Progress, open};
use candidates::Candidates;
use edits::SessionWork;
use places::Places;
use replay::Authors;

/// How sure it is that a session is the one that was asked for. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Git printed the commit's hash in the session, as it made the commit.
    Committed,
    /// An edit of the session added these very lines, before they were committed.
    Wrote,
    /// The session changed the file, but none of its edits is known to have added these lines.
    Touched,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BlameMatch {
    pub session: Session,
    /// The event to open, as `baton show --events` takes it.
    pub position: usize,
    pub evidence: Evidence,
    /// The request that led to the edit, or to the commit if the session wrote none of the lines.
    pub prompt: Option<String>,
    /// The position of that request.
    pub prompt_position: Option<usize>,
    /// The time of the event.
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// The lines that the session wrote. A session may have committed lines that it did not write.
    pub lines: Vec<WrittenLines>,
    /// The hashes that git printed in the session, of the commits that these lines came with.
    pub commits: Vec<String>,
    #[serde(skip)]
    pub source: Source,
}

/// Lines that follow each other, and that one edit wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct WrittenLines {
    /// From the root of the checkout.
    pub path: String,
    pub first: usize,
    pub last: usize,
    /// The position of the edit.
    pub position: usize,
}

#[derive(Debug, Default)]
pub struct Blame {
    /// Best first.
    pub matches: Vec<BlameMatch>,
    pub has_more: bool,
    /// How many of the lines that were asked about are not blank.
    pub lines: usize,
    /// How many of those a session is known to have written.
    pub lines_credited: usize,
    pub warnings: Vec<String>,
}

/// A session's part in the subject, before its prompt is looked up.
struct Finding<'a> {
    work: &'a SessionWork,
    evidence: Evidence,
    lines: Vec<WrittenLines>,
    commits: Vec<String>,
    position: usize,
    /// The event whose request is given.
    cause: usize,
}

/// An agent has a `view`. It is told only of the sessions in it, and their secrets match nothing.
pub fn blame(
    catalog: &Catalog,
    subject: &BlameSubject,
    view: Option<&View>,
    limit: usize,
    progress: &mut dyn FnMut(Progress),
) -> Blame {
    let places = Places::new(&catalog.env, subject);
    let mut candidates = Candidates::new(catalog, subject, &places, view, progress);
    let (mut works, mut warnings, redacts) = (Vec::new(), Vec::new(), view.is_some());
    let mut read = |sources: Vec<Source>, works: &mut Vec<SessionWork>| {
        let read = sources.par_iter().map(|source| {
            let (transcript, redactor) = open(&catalog.env, source, redacts)?;
            SessionWork::read(catalog, source, transcript, redactor, subject, &places)
        });
        for work in read.collect::<Vec<_>>() {
            works.extend(work.map_err(|error| warnings.push(error.describe())));
        }
        works.sort_by_cached_key(SessionWork::seniority);
        Authors::of(subject, works)
    };
    let mut authors = read(candidates.by_name_or_hash(), &mut works);
    // A script, or an edit under a name that git never saw, is found only by what it wrote.
    let further = candidates.by_text(&authors);
    if !further.is_empty() {
        authors = read(further, &mut works);
    }
    let mut findings = findings(subject, &works, &authors);
    let has_more = findings.drain(limit.min(findings.len())..).count() > 0;
    let described = findings.into_par_iter().map(|each| each.describe(&catalog.env, redacts));
    let described: Vec<_> = described.collect();
    let matches = described.into_iter().filter_map(|it| it.map_err(|e| warnings.push(e.describe())).ok());
    let matches = matches.collect();
    warnings.append(&mut candidates.warnings);
    let (lines, lines_credited) = authors.counts(subject);
    Blame { matches, has_more, lines, lines_credited, warnings }
}

/// Best first. `works` has each original before its forks and copies.
fn findings<'a>(subject: &BlameSubject, works: &'a [SessionWork], authors: &Authors) -> Vec<Finding<'a>> {
    let (mut claimed, mut findings) = (HashSet::new(), Vec::new());
    let mut written = authors.lines_by_session(subject);
    for (index, work) in works.iter().enumerate() {
        let commits =
            work.commits.iter().filter(|it| subject.came_with(&it.hash) && claimed.insert(&it.hash));
        let (hashes, events): (Vec<String>, BTreeSet<usize>) =
            commits.map(|commit| (commit.hash.clone(), commit.event)).unzip();
        let lines = written.remove(&index).unwrap_or_default();
        let main_edit = lines.iter().min_by_key(|run| Reverse(run.last - run.first)).map(|run| run.position);
        let (evidence, cause) = match (events.last(), main_edit, authors.last_touch(index)) {
            (Some(commit), edit, _) => (Evidence::Committed, edit.unwrap_or(*commit)),
            (None, Some(edit), _) => (Evidence::Wrote, edit),
            (None, None, Some(touch)) => (Evidence::Touched, touch),
            (None, None, None) => continue,
        };
        let position = events.last().filter(|_| subject.is_commit()).copied().unwrap_or(cause);
        findings.push(Finding { work, evidence, lines, commits: hashes, position, cause });
    }
    findings.sort_by_cached_key(|each| {
        let lines: usize = each.lines.iter().map(|run| run.last - run.first + 1).sum();
        // Whoever asks about lines wants their writer before a session that only committed them.
        let is_answer = if subject.is_commit() { each.evidence == Evidence::Committed } else { lines > 0 };
        (!is_answer, Reverse(lines), each.evidence, Reverse(each.work.summary.session.updated_at))
    });
    findings
}

impl Finding<'_> {
    fn describe(self, env: &Env, redacts: bool) -> Result<BlameMatch, baton_agents::Error> {
        let Self { work: SessionWork { source, summary, .. }, evidence, lines, commits, position, cause } =
            self;
        let (Transcript { outline, mut bodies, .. }, redactor) = open(env, source, redacts)?;
        let request = request_behind(outline.entries.get(..cause).unwrap_or_default(), &mut bodies)?;
        let (prompt_position, mut prompt) = request.unzip();
        redactor.zip(prompt.as_mut()).into_iter().for_each(|(mut redactor, prompt)| redactor.text(prompt));
        let event = outline.entries.get(position - 1).map(|entry| bodies.load(entry)).transpose()?;
        let (session, source, at) =
            (summary.session.clone(), source.clone(), event.and_then(|event| event.at));
        Ok(BlameMatch { session, position, evidence, prompt, prompt_position, at, lines, commits, source })
    }
}
