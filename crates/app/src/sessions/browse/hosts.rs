//! Linked hosts' tasks among the rows.

use std::cmp::Reverse;
use std::sync::Arc;

use baton_history::shared::Criteria;
use baton_history::{Filter, Match, Query, project_name};
use baton_remote::history;
use baton_session::{Session, SessionKey};

use super::{Browser, RowGroup, TaskRow, TaskRows, grouped};
use crate::AppError;
use crate::resume::ResumeFrom;
use crate::sessions::all_hosts::{heads, interleaved};
use crate::sessions::tasks::is_of_project;
use crate::sessions::{SessionName, by_task};

/// How many of each host's newest tasks are listed. A search finds the others.
const LISTED: usize = 100;

impl Browser {
    /// `name` is a linked host's, or `all`.
    pub fn with_hosts(self, name: Option<&str>) -> Result<Self, AppError> {
        Ok(Self {
            hosts: name.map(|name| self.app.hosts_named(name)).transpose()?.unwrap_or_default(),
            ..self
        })
    }

    pub fn has_hosts(&self) -> bool {
        !self.hosts.is_empty()
    }

    /// Adds the hosts' answers to `own`, which is this host's. It waits a few seconds at most. Returns warnings too.
    pub fn add_hosts(
        &self,
        own: TaskRows,
        text: &str,
        filter: Filter,
        limit: Option<usize>,
    ) -> Result<(TaskRows, Vec<String>), AppError> {
        let query = Query::words(text).map(|_| text.to_owned());
        let criteria = Criteria { query, ..history::criteria(filter) };
        let answers = self.app.ask_hosts(&self.hosts, &criteria, limit.or(Some(LISTED)))?.wait();
        let found = answers.sessions.iter().map(Vec::len).sum::<usize>();
        // An exact hit anywhere puts an end to this host's looser ones.
        let own = if found > 0 && own.searched_for.is_some() { TaskRows::default() } else { own };
        let project = project_name(&self.app.env, self.app.env.cwd());
        let rows_of =
            |found: Vec<_>| found.into_iter().map(|it| remote_row(it, project.as_deref())).collect();
        let own_rows = own.rows.iter().map(|row| TaskRow::clone(row)).collect();
        let mut all: Vec<TaskRow> =
            interleaved([own_rows].into_iter().chain(answers.sessions.into_iter().map(rows_of)));
        let is_found = |head: &Session| all.iter().any(|row| row.session.task == head.task);
        let heads: Vec<Session> = answers.unsearched.into_iter().filter(is_found).collect();
        all.extend(heads.into_iter().map(|head| remote_row((head, Vec::new()), project.as_deref())));
        let mut rows: Vec<TaskRow> = by_task(all, |row| &row.session).into_iter().map(one_row).collect();
        if criteria.query.is_none() {
            rows.sort_by_key(|row| Reverse(row.session.updated_at));
        }
        let has_more = own.has_more || (answers.has_more && criteria.query.is_some());
        Ok((
            TaskRows { rows: grouped(rows.into_iter()), hits: own.hits + found, has_more, ..own },
            answers.warnings,
        ))
    }
}

fn remote_row((session, matches): (Session, Vec<Match>), project: Option<&str>) -> TaskRow {
    let is_here = project.is_some_and(|name| is_of_project(&session, name));
    let name = SessionName { reference: Some(session.reference()), host: session.host.clone() };
    let matched_in = vec![SessionKey::new(&session.agent, &session.id); matches.len()];
    let group = if is_here { RowGroup::Here } else { RowGroup::Elsewhere };
    TaskRow { matches, matched_in, ..TaskRow::of(ResumeFrom::Named(name), session, group) }
}

/// The row of the task's head, with the others under it.
fn one_row(mut rows: Vec<TaskRow>) -> TaskRow {
    let head = heads(rows.iter().map(|row| &row.session)).into_values().next();
    let mut row = rows.remove(rows.iter().position(|row| Some(&row.session) == head.as_ref()).unwrap_or(0));
    for mut other in rows {
        row.group = row.group.min(other.group);
        row.matches.append(&mut other.matches);
        row.matched_in.append(&mut other.matched_in);
        row.others.append(&mut other.others);
        row.others.push(Arc::new(TaskRow { is_under_task: true, ..other }));
    }
    let in_group = |other: &Arc<TaskRow>| Arc::new(TaskRow { group: row.group, ..TaskRow::clone(other) });
    let mut others: Vec<Arc<TaskRow>> = row.others.iter().map(in_group).collect();
    others.sort_by_key(|other| Reverse(other.session.updated_at));
    TaskRow { others, ..row }
}
