//! The sessions that are worth reading, from the index.

use std::cmp::Reverse;
use std::collections::HashSet;

use baton_agents::Source;
use baton_session::path;

use super::BlameSubject;
use super::places::Places;
use super::replay::Authors;
use crate::shared::View;
use crate::{Catalog, ChangedFile, Field, Filter, Hit, Index, MAX_WORDS, Progress, Query, SearchRequest};

/// The most sessions that one search proposes.
const MAX_SESSIONS: usize = 500;
/// The most lines that are looked for by their text.
const MAX_LINES: usize = 2 * MAX_WORDS;
/// A line with fewer letters and digits is in too many sessions.
const MIN_LETTERS: usize = 8;
const MAX_LINE_BYTES: usize = 300;

pub(super) struct Candidates<'a> {
    catalog: &'a Catalog,
    subject: &'a BlameSubject,
    places: &'a Places<'a>,
    view: Option<&'a View>,
    /// The first search takes it, and brings the index up to date.
    progress: Option<&'a mut dyn FnMut(Progress)>,
    proposed: HashSet<String>,
    pub warnings: Vec<String>,
}

impl<'a> Candidates<'a> {
    pub fn new(
        catalog: &'a Catalog,
        subject: &'a BlameSubject,
        places: &'a Places<'a>,
        view: Option<&'a View>,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let (proposed, warnings) = Default::default();
        Self { catalog, subject, places, view, progress: Some(progress), proposed, warnings }
    }

    /// Those that edited one of the files, or in which one of the hashes was printed.
    pub fn by_name_or_hash(&mut self) -> Vec<Source> {
        let mut hits = Vec::new();
        for names in Vec::from_iter(self.places.names()).chunks(MAX_WORDS) {
            let paths = names.iter().flat_map(|name| self.places.absolute_paths(name)).collect();
            let query = Query::any_of(names.iter().filter_map(|name| path::names(name).next_back()));
            hits.extend(self.search(query, Field::Call, Some(ChangedFile::any_of(paths))));
        }
        for ids in Vec::from_iter(self.subject.commit_ids()).chunks(MAX_WORDS) {
            let query = Query::any_of(ids.iter().map(|id| &id[..7]));
            hits.extend(self.search(query, Field::Output, None));
        }
        self.new_sources(hits)
    }

    /// Those whose calls hold the longest line of a passage that has no author yet.
    pub fn by_text(&mut self, authors: &Authors) -> Vec<Source> {
        let letters = |line: &&str| line.chars().filter(|c| c.is_alphanumeric()).count();
        let passages = authors.uncredited_passages(self.subject).into_iter();
        let longest = |lines: Vec<&'a str>| {
            lines.into_iter().filter(|it| it.len() <= MAX_LINE_BYTES).max_by_key(letters)
        };
        let mut lines: Vec<&str> =
            passages.filter_map(longest).filter(|it| letters(it) >= MIN_LETTERS).collect();
        lines.sort_by_cached_key(|line| Reverse(letters(line)));
        lines.truncate(MAX_LINES);
        let mut hits = Vec::new();
        for lines in lines.chunks(MAX_WORDS) {
            hits.extend(self.search(Query::any_of(lines.iter().copied()), Field::Call, None));
        }
        hits.retain(|hit| hit.session.cwd.as_deref().is_some_and(|cwd| self.places.may_work_in(cwd)));
        self.new_sources(hits)
    }

    fn search(&mut self, query: Option<Query>, field: Field, file: Option<ChangedFile>) -> Vec<Hit> {
        if query.is_none() && file.is_none() {
            return Vec::new();
        }
        let filter = Filter { subagents: true, ..Filter::default() };
        let request = SearchRequest {
            query,
            file,
            filter,
            fields: vec![field],
            limit: MAX_SESSIONS,
            ..Default::default()
        };
        let index = Index::new(&self.catalog.env);
        let results = match self.progress.take() {
            Some(progress) => {
                let mut results = index.search(self.catalog, &request, progress);
                self.warnings.append(&mut results.warnings);
                results
            }
            None => index.search_as_it_is(self.catalog, &request),
        };
        if results.has_more {
            self.warnings.push(format!(
                "more than {MAX_SESSIONS} sessions may have a part in this; some were not read"
            ));
        }
        results.hits
    }

    fn new_sources(&mut self, hits: Vec<Hit>) -> Vec<Source> {
        let is_seen =
            |hit: &Hit| self.view.is_none_or(|view| view.may_see(&hit.source, &hit.session).unwrap_or(false));
        let new =
            hits.into_iter().filter(is_seen).filter(|hit| self.proposed.insert(hit.session.reference()));
        new.map(|hit| hit.source).collect()
    }
}
