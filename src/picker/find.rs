//! Rows and briefs from the history. All of it may be slow.

use std::path::Path;
use std::sync::Arc;

use baton_agents::{Source, Transcript};
use baton_history::{Catalog, Filter, Hit, Index, Listed, Project, Query, Results, SearchRequest, Task};
use baton_session::Brief;
use baton_session::text::clip_middle;
use baton_state::Env;

use super::message::{Search, Sections};
use super::rows::{Answer, Group, Row};
use crate::ui::sessions;

/// So that one long request does not bury the rest of a brief.
const SECTION_BYTES: usize = 1_200;

pub struct Finder {
    pub catalog: Catalog,
    pub index: Index,
    project: Project,
}

impl Finder {
    pub fn new(env: &Env, root: &Path) -> Self {
        let project = Project::under(root);
        Self { catalog: Catalog::discover(env, &[]), index: Index::new(env), project }
    }

    /// Returns warnings too.
    pub fn list(&self, limit: Option<usize>) -> (Answer, Vec<String>) {
        let mut catalog = self.catalog.clone();
        let tasks = catalog.list_tasks(&Filter::default(), limit);
        let rows = grouped(tasks.iter().map(|task| self.row(task)));
        (Answer { has_more: limit == Some(rows.len()), rows, ..Answer::default() }, catalog.warnings)
    }

    /// Returns warnings too.
    pub fn search(&self, search: &Search) -> (Answer, Vec<String>) {
        let within = |project: Option<Project>| {
            let request = SearchRequest {
                query: Query::words(&search.text),
                file: None,
                filter: Filter { project, subagents: true, ..Filter::default() },
                fields: Vec::new(),
                limit: search.limit,
            };
            self.index.search_as_it_is(&self.catalog, &request)
        };
        let mut results = within(None);
        if results.has_more {
            // Better hits elsewhere must not crowd this project's out.
            let mut here = within(Some(self.project.clone()));
            here.hits.retain(|hit| results.hits.iter().all(|known| known.session != hit.session));
            results.hits.append(&mut here.hits);
            results.warnings.append(&mut here.warnings);
        }
        let Results { hits, has_more, unindexed, warnings } = results;
        let sources: Vec<Source> = hits.iter().map(|hit| hit.source.clone()).collect();
        let tasks = self.catalog.clone().tasks_of_sources(&sources);
        let row = |mut hits: Vec<Hit>| {
            let is_repeat = hits.iter().all(|hit| hit.repeats.is_some());
            hits.retain(|hit| is_repeat || hit.repeats.is_none());
            let row = self.row(tasks.of(&hits[0].session)?);
            let matches = hits.into_iter().flat_map(|hit| hit.matches).collect();
            Some(Row { group: if is_repeat { Group::Repeat } else { row.group }, matches, ..row })
        };
        let rows = grouped(sessions::by_task(hits, |hit| &hit.session).into_iter().filter_map(row));
        (Answer { rows, hits: sources.len(), has_more, unindexed }, warnings)
    }

    /// That of the task's head.
    fn row(&self, task: &Task) -> Row {
        let is_here = task.sessions.iter().any(|each| self.project.holds(&each.summary.session));
        let group = if is_here { Group::Here } else { Group::Elsewhere };
        let row = |each: &Listed| Row::new(each.source.clone(), each.summary.session.clone(), group);
        let others = task.sessions.iter().rev().filter(|each| !std::ptr::eq(*each, task.head()));
        let others = others.map(|each| Arc::new(Row { is_under_task: true, ..row(each) })).collect();
        Row { others, ..row(task.head()) }
    }
}

/// Each group keeps its order.
fn grouped(rows: impl Iterator<Item = Row>) -> Vec<Arc<Row>> {
    let mut rows: Vec<Arc<Row>> = rows.map(Arc::new).collect();
    rows.sort_by_key(|row| row.group);
    rows
}

pub fn brief(env: &Env, source: &Source) -> Sections {
    let read = source.open().and_then(|Transcript { mut summary, outline, mut bodies }| {
        let subagent_changes = baton_history::subagent_changes(env, source, &mut summary);
        let brief = Brief::of(&outline, summary.session.cwd.as_deref(), &subagent_changes, &mut bodies)?;
        let warnings = (!summary.warnings.is_empty()).then(|| ("Warnings", summary.warnings.join("\n")));
        Ok(brief.sections().into_iter().chain(warnings).collect::<Vec<_>>())
    });
    let mut sections = read.map_err(|error| error.describe())?;
    for (_, text) in &mut sections {
        clip_middle(text, SECTION_BYTES);
        text.shrink_to_fit();
    }
    Ok(sections)
}
