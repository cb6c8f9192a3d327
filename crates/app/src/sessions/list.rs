//! The sessions of every agent, newest first.

use std::cmp::Reverse;

use baton_history::{Catalog, Filter, Project, archive};
use baton_remote::history;
use baton_session::Session;
use schemars::JsonSchema;
use serde::Serialize;

use super::all_hosts::{ALL_HOSTS, heads};
use super::coverage::Coverage;
use super::remote::{HostOrigin, Remote};
use super::tasks::by_task;
use crate::{App, AppError};

const OFFERED: usize = 20;

#[derive(Debug)]
pub struct ListRequest {
    pub filter: Filter,
    pub limit: Option<usize>,
    /// The limit counts tasks and not sessions, and each task's sessions stay together.
    pub by_task: bool,
    /// The name or id of a linked host to ask instead, or `all`.
    pub host: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SessionList {
    /// Newest first.
    pub sessions: Vec<Session>,
    pub warnings: Vec<String>,
    /// The linked host that answered. Absent for this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<HostOrigin>,
    #[serde(skip)]
    pub coverage: Coverage,
}

impl App {
    pub fn list(&self, request: &ListRequest) -> Result<SessionList, AppError> {
        if request.host.as_deref() == Some(ALL_HOSTS) {
            return self.list_everywhere(request);
        }
        self.remote(request.host.as_deref())?
            .map_or_else(|| self.list_here(request), |remote| remote.list(request))
    }

    fn list_everywhere(&self, request: &ListRequest) -> Result<SessionList, AppError> {
        let criteria = history::criteria(request.filter.clone());
        let question = self.ask_hosts(&self.hosts_named(ALL_HOSTS)?, &criteria, request.limit)?;
        let (mut list, mut answers) = (self.list_here(request)?, question.wait());
        list.warnings.append(&mut answers.warnings);
        let mut sessions = list.sessions;
        sessions.extend(answers.sessions.into_iter().flatten().map(|(session, _)| session));
        let heads = heads(&sessions);
        sessions.iter_mut().for_each(|it| it.is_head &= heads.get(&it.task).is_none_or(|head| head == it));
        sessions.sort_by_key(|session| Reverse(session.updated_at));
        let limit = request.limit.unwrap_or(usize::MAX);
        list.sessions = match request.by_task {
            true => by_task(sessions, |session| session).into_iter().take(limit).flatten().collect(),
            false => sessions.into_iter().take(limit).collect(),
        };
        list.coverage.is_history_empty &= list.sessions.is_empty();
        Ok(list)
    }

    fn list_here(&self, request: &ListRequest) -> Result<SessionList, AppError> {
        let Some(mut view) = self.agent_view()? else { return Ok(self.list_for_user(request)) };
        let sessions = view.list(&request.filter, request.limit)?;
        Ok(SessionList { sessions, coverage: self.coverage(false, None), ..SessionList::default() })
    }

    /// For a shell's completion: the sessions whose ids have `start`, or with none this project's latest.
    pub fn sessions_to_offer(&self, start: &str) -> Result<Vec<Session>, AppError> {
        let is_blank = start.rsplit(':').next().is_none_or(str::is_empty);
        if !is_blank && !self.is_inside_agent() {
            let named = Catalog::discover(&self.env, &[]).with_id(start);
            return Ok(named.into_iter().map(|each| each.summary.session).collect());
        }
        let latest = |project| {
            let filter = Filter { project, ..Filter::default() };
            self.list(&ListRequest { filter, limit: Some(OFFERED), by_task: false, host: None })
        };
        let here = latest(Some(Project::under(&self.env.project_root())))?.sessions;
        Ok(if here.is_empty() { latest(None)?.sessions } else { here })
    }

    fn list_for_user(
        &self,
        ListRequest { filter, limit, by_task: counts_tasks, .. }: &ListRequest,
    ) -> SessionList {
        let mut catalog = self.catalog(&[]);
        let (found, listed) = if *counts_tasks {
            let tasks = catalog.list_tasks(filter, *limit);
            let (found, all) =
                (tasks.len(), tasks.into_iter().flat_map(|task| task.sessions.into_iter().rev()));
            (found, all.filter(|each| filter.matches(&each.summary.session)).collect())
        } else {
            let mut listed = catalog.list(filter, *limit);
            let tasks = catalog.tasks(&listed);
            listed.iter_mut().for_each(|each| tasks.describe(&mut each.summary.session));
            (listed.len(), listed)
        };
        let complete_list = Some(&listed[..]).filter(|_| *limit != Some(found));
        let mut warnings = std::mem::take(&mut catalog.warnings);
        warnings.extend(archive::expiry_warning(&self.env, &catalog, complete_list));
        let coverage = self.coverage(listed.is_empty(), Some(catalog));
        let sessions = listed.into_iter().map(|each| each.summary.session).collect();
        SessionList { sessions, warnings, origin: None, coverage }
    }
}

impl Remote {
    fn list(&self, request: &ListRequest) -> Result<SessionList, AppError> {
        let found = self.connection().find_all(&history::criteria(request.filter.clone()), request.limit)?;
        Ok(SessionList {
            sessions: found.rows.into_iter().map(|row| history::titled(row.profile)).collect(),
            warnings: found.warnings,
            origin: Some(self.origin()),
            coverage: Coverage::default(),
        })
    }
}
