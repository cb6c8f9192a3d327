//! Rows and briefs from the history. All of it may be slow.

use std::path::Path;
use std::sync::Arc;

use baton_agents::{Source, Transcript};
use baton_history::{Catalog, Filter, Hit, Index, Listed, Project, Query, Request};
use baton_session::text::clip_middle;
use baton_session::{Brief, Session};
use baton_state::Env;

use super::message::{Search, Sections};
use super::rows::{Answer, Group, Row};

/// So that one long request does not bury the rest of a brief.
const SECTION_BYTES: usize = 1_200;

pub struct Finder {
    pub catalog: Catalog,
    pub index: Index,
    project: Project,
}

impl Finder {
    pub fn new(env: &Env, root: &Path) -> Self {
        let project = Project::parse(env, &root.to_string_lossy());
        Self { catalog: Catalog::discover(env, &[]), index: Index::new(env), project }
    }

    /// Returns warnings too.
    pub fn list(&self, limit: Option<usize>) -> (Answer, Vec<String>) {
        let mut catalog = self.catalog.clone();
        let row = |Listed { source, summary }| Row {
            source,
            group: self.group(&summary.session),
            session: summary.session,
            matches: Vec::new(),
        };
        let rows = grouped(catalog.list(&Filter::default(), limit).into_iter().map(row));
        (Answer { has_more: limit == Some(rows.len()), rows, unindexed: 0 }, catalog.warnings)
    }

    /// Returns warnings too.
    pub fn search(&self, search: &Search) -> (Answer, Vec<String>) {
        let within = |project: Option<Project>| {
            let request = Request {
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
        let row = |Hit { source, session, matches, repeats, .. }| {
            let group = if repeats.is_some() { Group::Repeat } else { self.group(&session) };
            Row { source, session, group, matches }
        };
        let rows = grouped(results.hits.into_iter().map(row));
        (Answer { rows, has_more: results.has_more, unindexed: results.unindexed }, results.warnings)
    }

    fn group(&self, session: &Session) -> Group {
        if self.project.holds(session) { Group::Here } else { Group::Elsewhere }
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
