//! Which sessions wrote a file's lines, or made a commit.

use baton_history::Progress;
use baton_history::blame::{BlameSubject, blame};
use baton_history::shared::{self, View};
use baton_session::Redactor;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use baton_history::blame::{BlameMatch, Evidence, WrittenLines};

use crate::{App, AppError};

#[derive(Debug, Serialize, JsonSchema)]
pub struct BlameReport {
    /// Best first. The writers of a file's lines come before a session that only committed them.
    pub matches: Vec<BlameMatch>,
    /// More sessions had a part in it than the limit allowed.
    pub has_more: bool,
    /// The commit that was asked about, or that all the lines came with. Null if there is no such commit.
    pub commit: Option<BlamedCommit>,
    /// How many of the lines that were asked about are not blank. For a commit, those are the lines that it added.
    pub lines: usize,
    /// How many of those a session is known to have written. Nothing is known of the rest.
    pub lines_credited: usize,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub is_commit: bool,
    /// Set if one line was asked about.
    #[serde(skip)]
    pub line: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BlamedCommit {
    pub hash: String,
    pub subject: String,
    #[schemars(with = "String")]
    pub committed_at: Timestamp,
}

impl App {
    /// `target` is `PATH`, `PATH:LINE`, `PATH:FIRST-LAST` or a commit.
    pub fn blame(
        &self,
        target: &str,
        limit: usize,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<BlameReport, AppError> {
        let subject = BlameSubject::parse(&self.env, target)?;
        let (mut view, mut catalog) = (self.agent_view()?, self.catalog(&[]));
        if view.as_ref().and_then(View::own_project).is_some_and(|own| !subject.is_within(own)) {
            return Err(shared::Error::OtherProject { id: target.to_owned() }.into());
        }
        let mut found = blame(&catalog, &subject, view.as_ref(), limit, progress);
        let tasks =
            catalog.tasks_of_sources(&Vec::from_iter(found.matches.iter().map(|it| it.source.clone())));
        found.matches.iter_mut().for_each(|each| tasks.describe(&mut each.session));

        let lines: Vec<_> = subject.chosen_lines().map(|(_, line)| line).collect();
        let shared = lines.first().filter(|first| lines.iter().all(|line| line.commit == first.commit));
        let mut commit = subject.commit.clone().or_else(|| shared?.commit.clone()).map(|commit| {
            BlamedCommit { hash: commit.id, subject: commit.subject, committed_at: commit.committed_at }
        });
        let mut line =
            shared.filter(|_| lines.len() == 1 && !subject.is_commit()).map(|line| line.text.clone());
        if let Some(view) = &mut view {
            found
                .matches
                .retain_mut(|each| view.describe(&each.session).map(|it| each.session = it).is_some());
            // A warning may name a private session's file, and the agent may not be allowed to read the line.
            found.warnings.clear();
            line = None;
            commit.iter_mut().for_each(|commit| Redactor::default().text(&mut commit.subject));
        }
        Ok(BlameReport {
            matches: found.matches,
            has_more: found.has_more,
            commit,
            lines: found.lines,
            lines_credited: found.lines_credited,
            warnings: found.warnings,
            is_commit: subject.is_commit(),
            line,
        })
    }
}
