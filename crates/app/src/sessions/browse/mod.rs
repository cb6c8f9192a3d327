//! The history for a front end that asks many questions of it, as the picker and the web view do. Any call may be slow.

mod hosts;

use std::sync::{Arc, OnceLock};

use baton_agents::Source;
use baton_history::{
    Cancellation, Catalog, Filter, Hit, Index, Listed, Match, Progress, Project, Query, RelaxedQuery,
    Results, SearchRequest, Task, archive,
};
use baton_session::{Session, SessionKey};
use baton_state::hosts::Host;
use jiff::Timestamp;

use super::brief::BriefReport;
use super::locate::NativeSession;
use super::show::{EventSelection, ShowRequest, ShownKinds, ShownSession};
use super::tasks::by_task;
use crate::resume::ResumeFrom;
use crate::usage::UsageCharts;
use crate::{App, AppError, ErrorCode, NoPrompts, OpenSession};

/// It looks at the agents' folders once, when it is first asked.
pub struct Browser {
    app: App,
    catalog: OnceLock<Catalog>,
    index: Index,
    project: Project,
    /// The linked hosts whose tasks can be added.
    hosts: Vec<Host>,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowGroup {
    /// The query is its id.
    Named,
    Here,
    Elsewhere,
    /// It matches only in text that an earlier hit has too.
    Repeat,
}

#[derive(Clone, Debug)]
pub struct TaskRow {
    pub source: ResumeFrom,
    pub session: Session,
    pub group: RowGroup,
    /// Empty outside a search.
    pub matches: Vec<Match>,
    /// The session that each of `matches` is in, which may be another of the task's.
    pub matched_in: Vec<SessionKey>,
    /// Its task's other sessions, newest first.
    pub others: Vec<Arc<TaskRow>>,
    /// It is one of another row's `others`.
    pub is_under_task: bool,
}

/// A listing, or the result of a search.
#[derive(Clone, Debug, Default)]
pub struct TaskRows {
    pub rows: Vec<Arc<TaskRow>>,
    /// How many sessions a search found. A row may stand for several.
    pub hits: usize,
    /// Whether a limit kept any out.
    pub has_more: bool,
    /// Sessions in which a match may have been missed.
    pub unindexed: usize,
    /// Set if the query found nothing, and the rows are those of this looser one.
    pub searched_for: Option<RelaxedQuery>,
}

pub struct BrowseQuery {
    /// Words to search for, or an id. With none, all that passes the filter is listed.
    pub text: String,
    pub filter: Filter,
    pub limit: usize,
    pub cancellation: Cancellation,
}

impl TaskRow {
    pub fn new(source: NativeSession, session: Session, group: RowGroup) -> Self {
        Self::of(ResumeFrom::Native(Box::new(source)), session, group)
    }

    fn of(source: ResumeFrom, session: Session, group: RowGroup) -> Self {
        let (matches, matched_in, others) = Default::default();
        Self { source, session, group, matches, matched_in, others, is_under_task: false }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.session.id == other.session.id
            && self.session.agent == other.session.agent
            && self.session.host == other.session.host
    }
}

impl App {
    /// A browser hides and redacts nothing, so only the user gets one.
    pub fn browser(&self) -> Result<Browser, AppError> {
        if self.is_inside_agent() {
            return Err(AppError::new(ErrorCode::Failed, "an agent cannot browse the whole history"));
        }
        let (index, project) = (Index::new(&self.env), Project::under(&self.env.project_root()));
        Ok(Browser { app: self.clone(), catalog: OnceLock::new(), index, project, hosts: Vec::new() })
    }
}

impl Browser {
    /// Returns warnings too.
    pub fn list(&self, filter: &Filter, limit: Option<usize>) -> (TaskRows, Vec<String>) {
        let mut catalog = self.catalog().clone();
        let tasks = catalog.list_tasks(filter, limit);
        let rows = grouped(tasks.iter().filter_map(|task| self.row(task, filter)));
        (TaskRows { has_more: limit == Some(rows.len()), rows, ..TaskRows::default() }, catalog.warnings)
    }

    /// Uses the index as it is. Returns warnings too.
    pub fn search(&self, asked: BrowseQuery) -> (TaskRows, Vec<String>) {
        let BrowseQuery { text, filter, limit, cancellation } = asked;
        let Some(query) = Query::words(&text) else { return self.list(&filter, None) };
        let (mut catalog, filter) = (self.catalog().clone(), Filter { subagents: true, ..filter });
        let named = named_rows(&mut catalog, text.trim(), &filter);
        let request =
            SearchRequest { query: Some(query), filter, limit, cancellation, ..SearchRequest::default() };
        let exact = self.hits(&request);
        let may_relax = named.is_empty() && exact.hits.is_empty() && exact.unindexed == 0;
        let (searched_for, relaxed) =
            may_relax.then(|| self.index.search_relaxed(&catalog, &request)).flatten().unzip();
        let Results { mut hits, has_more, unindexed, warnings } = relaxed.unwrap_or(exact);
        hits.retain(|hit| named.iter().all(|row| row.session.reference() != hit.session.reference()));
        let sources: Vec<Source> = hits.iter().map(|hit| hit.source.clone()).collect();
        let tasks = catalog.tasks_of_sources(&sources);
        let row = |mut hits: Vec<Hit>| {
            let is_repeat = hits.iter().all(|hit| hit.repeats.is_some());
            hits.retain(|hit| is_repeat || hit.repeats.is_none());
            let row = self.row(tasks.of(&hits[0].session)?, &request.filter)?;
            let placed = |Hit { session, matches, .. }| {
                matches.into_iter().zip(std::iter::repeat(SessionKey::new(&session.agent, &session.id)))
            };
            let (matches, matched_in) = hits.into_iter().flat_map(placed).unzip();
            let group = if is_repeat { RowGroup::Repeat } else { row.group };
            Some(TaskRow { group, matches, matched_in, ..row })
        };
        let (found, count) = (by_task(hits, |hit| &hit.session), sources.len() + named.len());
        let rows = grouped(named.into_iter().chain(found.into_iter().filter_map(row)));
        (TaskRows { rows, hits: count, has_more, unindexed, searched_for }, warnings)
    }

    /// The whole conversation.
    pub fn read(&self, row: &TaskRow) -> Result<ShownSession, AppError> {
        let request = ShowRequest {
            events: EventSelection::All,
            kinds: ShownKinds::All,
            find: None,
            off_branch: false,
            redact: false,
            needs_files_changed: false,
            needs_overview: false,
        };
        match &row.source {
            ResumeFrom::Native(it) => self.app.show_here(OpenSession::plain(it.source().clone()), &request),
            ResumeFrom::Named(name) => self.app.show(self.app.locate_at_once(name)?, &request, &NoPrompts),
        }
    }

    /// Unlike [`App::brief`], it does not look for the task's other sessions, which the row has already.
    pub fn brief(&self, row: &TaskRow) -> Result<BriefReport, AppError> {
        match &row.source {
            ResumeFrom::Native(it) => {
                self.app.brief_of(OpenSession::plain(it.source().clone()), it.source().open()?)
            }
            ResumeFrom::Named(name) => self.app.brief(self.app.locate_at_once(name)?, false, &NoPrompts),
        }
    }

    /// Returns warnings. A failure is one, since a search works without the index.
    pub fn update_index(&self, progress: &mut dyn FnMut(Progress)) -> Vec<String> {
        let updated = self.index.update(self.catalog(), progress);
        updated.map_or_else(|error| vec![baton_state::describe(&error)], |report| report.warnings)
    }

    /// Brings the index up to date first.
    pub fn usage(&self, since: Option<Timestamp>) -> Result<UsageCharts, AppError> {
        self.app.usage_charts(self.catalog().clone(), since)
    }

    /// Archives what the settings ask for. Returns warnings.
    pub fn refresh_archive(&self) -> Vec<String> {
        let mut catalog = self.catalog().clone();
        archive::refresh(&self.app.env, &self.app.settings, &mut catalog);
        catalog.warnings
    }

    fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::discover(&self.app.env, &[]))
    }

    fn hits(&self, request: &SearchRequest) -> Results {
        let mut results = self.index.search_as_it_is(self.catalog(), request);
        if results.has_more && request.filter.project.is_none() {
            // Better hits elsewhere must not crowd this project's out.
            let filter = Filter { project: Some(self.project.clone()), ..request.filter.clone() };
            let mut here =
                self.index.search_as_it_is(self.catalog(), &SearchRequest { filter, ..request.clone() });
            here.hits.retain(|hit| results.hits.iter().all(|known| known.session != hit.session));
            results.hits.append(&mut here.hits);
            results.warnings.append(&mut here.warnings);
        }
        results
    }

    /// The row of the task's head or, if the filter asks for other agents, of their newest session.
    fn row(&self, task: &Task, filter: &Filter) -> Option<TaskRow> {
        let mut candidates = std::iter::once(task.head()).chain(task.sessions.iter().rev());
        let shown = candidates.find(|each| filter.admits_agent(&each.summary.session)).unwrap_or(task.head());
        let is_here = task.sessions.iter().any(|each| self.project.holds(&each.summary.session));
        let group = if is_here { RowGroup::Here } else { RowGroup::Elsewhere };
        let row = |Listed { source, summary }: &Listed| {
            Some(TaskRow::new(NativeSession::new(source.clone())?, summary.session.clone(), group))
        };
        let others = task.sessions.iter().rev().filter(|each| !std::ptr::eq(*each, shown));
        let others = others.filter_map(row).map(|row| Arc::new(TaskRow { is_under_task: true, ..row }));
        Some(TaskRow { others: others.collect(), ..row(shown)? })
    }
}

/// The very sessions that `text` names, and not the heads of their tasks.
fn named_rows(catalog: &mut Catalog, text: &str, filter: &Filter) -> Vec<TaskRow> {
    let named = catalog.named_by_query(text);
    let row = |Listed { source, summary }| {
        Some(TaskRow::new(NativeSession::new(source)?, summary.session, RowGroup::Named))
    };
    named.into_iter().filter(|each| filter.matches(&each.summary.session)).filter_map(row).collect()
}

/// Each group keeps its order.
fn grouped(rows: impl Iterator<Item = TaskRow>) -> Vec<Arc<TaskRow>> {
    let mut rows: Vec<Arc<TaskRow>> = rows.map(Arc::new).collect();
    rows.sort_by_key(|row| row.group);
    rows
}
