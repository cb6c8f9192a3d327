//! Finding sessions by what was said, run or printed in them, and keeping the index for that.

use std::path::PathBuf;

use baton_history::shared::{Criteria, FoundSession};
use baton_history::{
    ChangedFile, Field, Filter, Hit, Index, IndexReport, Match, Progress, Query, RelaxedQuery, Results,
    SearchRequest, Snippet,
};
use baton_remote::history;
use baton_session::text::count;
use baton_session::{Kind, Session};
use schemars::JsonSchema;
use serde::Serialize;

use super::all_hosts::{ALL_HOSTS, HostAnswers, heads, interleaved};
use super::coverage::Coverage;
use super::remote::{HostOrigin, Remote};
use crate::{App, AppError};

#[derive(Clone, Debug)]
pub struct SearchQuery {
    /// Words and quoted phrases, or a regular expression. It may be empty if there is a `file`.
    pub text: String,
    pub is_regex: bool,
    /// Do not try a looser query if this one finds nothing.
    pub is_exact: bool,
    /// Only sessions that changed this file, or a file below this directory.
    pub file: Option<PathBuf>,
    pub filter: Filter,
    /// Empty for all.
    pub fields: Vec<Field>,
    pub limit: usize,
    /// Bring the index up to date first.
    pub update_index: bool,
    /// The name or id of a linked host to ask instead, or `all`.
    pub host: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SearchResults {
    /// Best first.
    pub hits: Vec<SearchHit>,
    /// The query found nothing, and the hits are for a corrected or shortened one.
    pub relaxed: bool,
    /// That other query. Absent unless `relaxed` is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub searched_for: Option<RelaxedQuery>,
    /// More sessions match than the limit allowed.
    pub has_more: bool,
    /// A match may have been missed, because some sessions are not indexed yet.
    pub partial: bool,
    /// How many sessions are not indexed yet.
    pub unindexed: usize,
    pub warnings: Vec<String>,
    /// The linked host that answered. Absent for this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<HostOrigin>,
    /// The query has no exact match, and is the id of this session.
    #[serde(skip)]
    pub named: Option<Session>,
    #[serde(skip)]
    pub coverage: Coverage,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchHit {
    /// The first of `matches`.
    #[serde(flatten)]
    pub best: SearchMatch,
    pub session: Session,
    /// Best first.
    pub matches: Vec<SearchMatch>,
    /// An earlier hit, as `AGENT:ID`, if this session matches only in text that earlier hits have too.
    pub repeats: Option<String>,
    #[serde(skip)]
    other_head: Option<Session>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SearchMatch {
    /// The text around the match, on one line.
    #[serde(serialize_with = "snippet_text")]
    #[schemars(with = "String")]
    pub snippet: Snippet,
    /// The start and end of each matching part of the snippet, counted in characters.
    pub highlights: Vec<[usize; 2]>,
    /// The number of the event, as `baton show --events` takes it.
    pub position: usize,
    /// The kind of that event. Null for a match in the title.
    pub kind: Option<Kind>,
    /// The part of the event that matched.
    pub field: Field,
    /// The event is one of those that `baton show --off-branch` prints.
    pub off_branch: bool,
}

impl App {
    pub fn search(
        &self,
        query: &SearchQuery,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<SearchResults, AppError> {
        let request = self.search_request(query)?;
        let progress = query.update_index.then_some(progress);
        if query.host.as_deref() == Some(ALL_HOSTS) {
            let question =
                self.ask_hosts(&self.hosts_named(ALL_HOSTS)?, &query.for_a_host()?, Some(query.limit))?;
            return Ok(self.search_here(&request, query, progress)?.with(question.wait(), query.limit));
        }
        match self.remote(query.host.as_deref())? {
            Some(remote) => remote.search(query),
            None => self.search_here(&request, query, progress),
        }
    }

    /// With `rebuild`, the old index is deleted first.
    pub fn update_index(
        &self,
        rebuild: bool,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<IndexReport, AppError> {
        let (catalog, index) = (self.catalog(&[]), Index::new(&self.env));
        if rebuild {
            index.clear()?;
        }
        let mut report = index.update(&catalog, progress)?;
        if self.is_inside_agent() {
            // They name sessions, which may be hidden from the agent.
            report.skipped.clear();
            report.warnings.clear();
        }
        Ok(report)
    }

    fn search_request(&self, search: &SearchQuery) -> Result<SearchRequest, AppError> {
        let query = match search.is_regex && !search.text.is_empty() {
            true => Some(Query::regex(&search.text)?),
            false => Query::words(&search.text),
        };
        if query.is_none() && search.file.is_none() {
            return Err(AppError::usage("the query is empty").hint("`baton list` shows every session"));
        }
        Ok(SearchRequest {
            query,
            file: search.file.as_deref().map(|path| ChangedFile::new(&self.env, path)),
            filter: search.filter.clone(),
            fields: search.fields.clone(),
            limit: search.limit,
            ..SearchRequest::default()
        })
    }

    /// With no `progress`, the index is used as it is.
    fn search_here(
        &self,
        request: &SearchRequest,
        query: &SearchQuery,
        progress: Option<&mut dyn FnMut(Progress)>,
    ) -> Result<SearchResults, AppError> {
        let (mut view, mut catalog, index) = (self.agent_view()?, self.catalog(&[]), Index::new(&self.env));
        let search = |request: &SearchRequest| match progress {
            Some(progress) => index.search(&catalog, request, progress),
            None => index.search_as_it_is(&catalog, request),
        };
        let exact = match &mut view {
            Some(view) => view.search_with(request, search)?,
            None => search(request),
        };
        let may_be_id = view.is_none() && exact.hits.is_empty();
        let named = may_be_id.then(|| catalog.named_by_query(query.text.trim()).into_iter().next()).flatten();
        // Other spellings could tell an agent the words of sessions that are hidden from it.
        let may_relax = !query.is_exact
            && view.is_none()
            && exact.hits.is_empty()
            && !exact.has_more
            && exact.unindexed == 0;
        let (searched_for, relaxed) =
            may_relax.then(|| index.search_relaxed(&catalog, request)).flatten().unzip();
        let Results { hits, has_more, unindexed, mut warnings } = relaxed.unwrap_or(exact);
        if unindexed > 0 {
            let sessions = count(unindexed, "session");
            warnings.push(format!("this answer is partial: the index has not caught up with {sessions}"));
        }
        warnings.extend(request.query.iter().flat_map(Query::warnings));
        let tasks = catalog.tasks_of_sources(&hits.iter().map(|hit| hit.source.clone()).collect::<Vec<_>>());
        let hit = |Hit { mut session, matches, repeats, .. }| {
            tasks.describe(&mut session);
            let head =
                tasks.of(&session).filter(|_| !session.is_head).map(|task| &task.head().summary.session);
            let other_head = match &mut view {
                Some(view) => head.and_then(|head| view.describe(head)),
                None => head.cloned(),
            };
            Some(SearchHit { repeats, other_head, ..SearchHit::new(session, matches)? })
        };
        let hits: Vec<SearchHit> = hits.into_iter().filter_map(hit).collect();
        let coverage = self.coverage(hits.is_empty(), Some(catalog));
        Ok(SearchResults {
            hits,
            relaxed: searched_for.is_some(),
            searched_for,
            has_more,
            partial: unindexed > 0,
            unindexed,
            warnings,
            origin: None,
            named: named.map(|listed| listed.summary.session),
            coverage,
        })
    }
}

impl SearchQuery {
    fn for_a_host(&self) -> Result<Criteria, AppError> {
        if self.is_regex || self.file.is_some() {
            return Err(AppError::usage("a linked host can be searched only for words and phrases"));
        }
        Ok(Criteria {
            query: Some(self.text.clone()),
            fields: self.fields.clone(),
            ..history::criteria(self.filter.clone())
        })
    }
}

impl SearchResults {
    /// Adds the other hosts' hits. An exact hit anywhere puts an end to this host's looser ones.
    fn with(mut self, mut answers: HostAnswers, limit: usize) -> Self {
        if answers.sessions.iter().any(|sessions| !sessions.is_empty()) && self.searched_for.take().is_some()
        {
            (self.hits, self.relaxed, self.has_more) = (Vec::new(), false, false);
        }
        let hits_of = |found: Vec<_>| {
            found.into_iter().filter_map(|(session, matches)| SearchHit::new(session, matches)).collect()
        };
        let mut hits = interleaved([self.hits].into_iter().chain(answers.sessions.into_iter().map(hits_of)));
        let heads = heads(hits.iter().map(SearchHit::head).chain(&answers.unsearched));
        for hit in &mut hits {
            hit.other_head = heads.get(&hit.session.task).filter(|head| **head != hit.session).cloned();
            hit.session.is_head &= hit.other_head.is_none();
        }
        let has_more = self.has_more || answers.has_more || hits.len() > limit;
        hits.truncate(limit);
        self.warnings.append(&mut answers.warnings);
        Self { hits, has_more, ..self }
    }
}

impl Remote {
    fn search(&self, query: &SearchQuery) -> Result<SearchResults, AppError> {
        let found = self.connection().find_all(&query.for_a_host()?, Some(query.limit))?;
        let hit = |FoundSession { profile, matches }| SearchHit::new(history::titled(profile), matches);
        Ok(SearchResults {
            hits: found.rows.into_iter().filter_map(hit).collect(),
            has_more: found.next_cursor.is_some(),
            warnings: found.warnings,
            origin: Some(self.origin()),
            ..SearchResults::default()
        })
    }
}

impl SearchHit {
    fn new(session: Session, matches: Vec<Match>) -> Option<Self> {
        let matches: Vec<SearchMatch> = matches.into_iter().map(SearchMatch::new).collect();
        Some(Self { best: matches.first()?.clone(), session, matches, repeats: None, other_head: None })
    }

    /// The session with the latest work of this hit's task.
    pub fn head(&self) -> &Session {
        self.other_head.as_ref().unwrap_or(&self.session)
    }
}

impl SearchMatch {
    fn new(Match { position, field, snippet, off_branch }: Match) -> Self {
        // Every language can index a string by characters, and not all can by bytes.
        let characters = |bytes: usize| snippet.text[..bytes].chars().count();
        let highlights =
            snippet.highlights.iter().map(|range| [characters(range.start), characters(range.end)]).collect();
        Self { snippet, highlights, position, kind: field.kind(), field, off_branch }
    }
}

fn snippet_text<S: serde::Serializer>(snippet: &Snippet, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&snippet.text)
}
