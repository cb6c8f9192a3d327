//! Gathers a task's sessions. The id of each copy holds a tag of its task, so only a few are opened.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use baton_agents::{Source, Summary};
use baton_session::{Session, task_tag};
use baton_state::{Database, Env};
use jiff::Timestamp;

use super::{Task, is_same, recency};
use crate::catalog::BATCH;
use crate::project::{project_name, spellings};
use crate::{Catalog, Error, Filter, Listed, Project};

/// The tasks of some sessions, by their ids.
#[derive(Clone, Debug, Default)]
pub struct Tasks(HashMap<String, Task>);

impl Tasks {
    pub fn of(&self, session: &Session) -> Option<&Task> {
        self.0.get(&session.task)
    }

    /// Says of a session what only its task and its directory can: whether it is the head, and its project.
    pub fn describe(&self, session: &mut Session) {
        if let Some(task) = self.of(session) {
            task.describe(session);
        }
    }

    /// The newest first.
    fn sorted(&self) -> Vec<&Task> {
        let mut tasks: Vec<(&String, &Task)> = self.0.iter().collect();
        tasks.sort_by_key(|(id, task)| (Reverse(task.recency), *id));
        tasks.into_iter().map(|(_, task)| task).collect()
    }
}

/// Says of a session in an agent's folder whether it is its task's head, and warns of work that it lacks.
pub fn place_in_task(env: &Env, source: &Source, summary: &mut Summary) {
    if source.is_in_store() && !summary.session.is_subagent {
        Task::of(env, source, summary).place(summary);
    }
}

impl Task {
    /// That of one session, which need not be in an agent's folder.
    pub fn of(env: &Env, source: &Source, summary: &Summary) -> Self {
        let listed = Listed { source: source.clone(), summary: summary.clone() };
        let id = listed.summary.session.task.clone();
        let tasks = Catalog::discover(env, &[]).tasks(std::slice::from_ref(&listed)).0.remove(&id);
        tasks.unwrap_or_else(|| Self::new(vec![listed], env.now()))
    }

    /// The newest task of the checkout that the current directory is in, or else of its repository's other
    /// checkouts. Outside a repository, that of the directory itself.
    pub fn newest_here(env: &Env) -> Result<Self, Error> {
        let (mut catalog, root) = (Catalog::discover(env, &[]), env.project_root());
        let (roots, project) = (spellings(&root), Project::under(&root));
        let is_repository = env.checkout_of(env.cwd()).is_some();
        let is_in_checkout = |dir: &str| match is_repository {
            true => env.checkout_of(Path::new(dir)).is_some_and(|own| roots.iter().any(|root| root == own)),
            false => Project::At(roots.clone()).holds_directory(dir),
        };
        let is_in_project = |dir: &str| {
            is_repository
                && project.holds_directory(dir)
                && project_name(env, Path::new(dir)) == project_name(env, &root)
        };
        // A session that has moved to a worktree still belongs to the checkout that its user's shell is in.
        let has_been = |listed: &Listed, is_there: &dyn Fn(&str) -> bool| {
            let earlier = listed.summary.earlier_dirs.iter().map(|(_, dir)| dir);
            earlier
                .chain(&listed.summary.session.cwd)
                .any(|dir| project.holds_directory(dir) && is_there(dir))
        };
        let standing = |task: &Task| {
            let is_in =
                |is_there: &dyn Fn(&str) -> bool| task.sessions.iter().any(|each| has_been(each, is_there));
            let is_here = is_in(&is_in_checkout);
            (is_here || is_in(&is_in_project)).then(|| (is_here, !task.is_scripted()))
        };
        let may_count = |listed: &Listed| {
            !listed.summary.session.is_subagent
                && (listed.summary.lineage.is_some() || has_been(listed, &|_| true))
        };
        let tasks =
            catalog.newest_tasks(None, &may_count, &|task| standing(task) == Some((true, true)), Some(1));
        let ranked = tasks.sorted().into_iter().rev().filter_map(|task| Some((standing(task)?, task)));
        let best = ranked.max_by_key(|(standing, _)| *standing).map(|(_, task)| task.clone());
        best.ok_or(Error::NoneHere { dir: root.clone() })
    }
}

impl Catalog {
    /// The tasks that these sessions are in. The catalog must be of all agents.
    pub fn tasks(&mut self, listed: &[Listed]) -> Tasks {
        let mut tasks = Tasks::default();
        self.gather(listed.to_vec(), &mut tasks);
        tasks
    }

    /// The same, for sessions of which less is known.
    pub fn tasks_of_sources(&mut self, sources: &[Source]) -> Tasks {
        let listed = self.describe(sources);
        self.tasks(&listed)
    }

    /// The newest `limit` tasks in which some session matches, newest first.
    pub fn list_tasks(&mut self, filter: &Filter, limit: Option<usize>) -> Vec<Task> {
        let tasks = self.newest_tasks(
            filter.earliest_file_time(),
            &|listed| filter.matches(&listed.summary.session),
            &|_| true,
            limit,
        );
        let (mut tasks, now) = (tasks.sorted(), self.env.now());
        // A list goes by the times that it shows, which count more than work: a new title, say.
        tasks.sort_by_key(|task| Reverse(recency(&task.head().summary.session, None, now)));
        tasks.into_iter().take(limit.unwrap_or(usize::MAX)).cloned().collect()
    }

    /// The tasks of the sessions that `may_count`, as far back as it takes to know the newest `limit` that do.
    fn newest_tasks(
        &mut self,
        earliest: Option<Timestamp>,
        may_count: &dyn Fn(&Listed) -> bool,
        counts: &dyn Fn(&Task) -> bool,
        limit: Option<usize>,
    ) -> Tasks {
        let may_match = |source: &Source| source.parent.is_none() && Some(source.modified) >= earliest;
        let candidates: Vec<usize> =
            (0..self.sources.len()).filter(|at| may_match(&self.sources[*at])).collect();
        let (mut tasks, mut rest) = (Tasks::default(), &candidates[..]);
        let mut size = limit.map_or(usize::MAX, |_| BATCH);
        while let Some(next) = rest.first() {
            // No work is later than its file, so older files cannot displace what has been found.
            let is_settled = |task: &&Task| task.recency.0 >= self.sources[*next].modified && counts(task);
            if limit.is_some_and(|limit| tasks.0.values().filter(is_settled).count() >= limit) {
                break;
            }
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            let batch: Vec<Source> = batch.iter().map(|at| self.sources[*at].clone()).collect();
            let mut listed = self.describe(&batch);
            listed.retain(may_count);
            self.gather(listed, &mut tasks);
            size = size.saturating_add(size / 2);
        }
        tasks
    }

    /// Adds `listed`, and their tasks' other sessions, to `tasks`.
    fn gather(&mut self, mut listed: Vec<Listed>, tasks: &mut Tasks) {
        let ids: HashSet<String> = listed.iter().map(|each| each.summary.session.task.clone()).collect();
        let new: Vec<&String> = ids.iter().filter(|id| !tasks.0.contains_key(*id)).collect();
        let tags: foldhash::HashSet<String> = new.iter().map(|id| task_tag(id)).collect();
        let is_copy = |each: &&Listed| each.summary.lineage.is_some();
        let originals: HashSet<&str> = listed
            .iter()
            .filter(is_copy)
            .filter_map(|each| Some(each.summary.session.task.split_once(':')?.1))
            .collect();
        let known: HashSet<(&str, &str)> =
            listed.iter().map(|each| (each.source.format_name(), each.source.key.as_str())).collect();
        let may_belong = |source: &&Source| {
            let is_original = || match &source.id {
                Some(id) => originals.contains(id.as_str()) || originals.contains(source.key.as_str()),
                None => originals.iter().any(|id| source.may_have_id(id)),
            };
            source.parent.is_none()
                && (source.tag().is_some_and(|tag| tags.contains(tag)) || is_original())
                && !known.contains(&(source.format_name(), source.key.as_str()))
        };
        let relatives: Vec<Source> = self.sources.iter().filter(may_belong).cloned().collect();
        // What is wrong with a session that nobody asked about is not worth a warning.
        let warnings = self.warnings.len();
        listed.extend(
            self.describe(&relatives).into_iter().filter(|each| ids.contains(&each.summary.session.task)),
        );
        self.warnings.truncate(warnings);

        unmark_opened(&self.env, &mut listed);

        let (mut groups, mut projects) = (HashMap::<String, Vec<Listed>>::new(), HashMap::new());
        for mut each in listed {
            let session = &mut each.summary.session;
            if let Some(cwd) = &session.cwd {
                let name =
                    projects.entry(cwd.clone()).or_insert_with(|| project_name(&self.env, Path::new(cwd)));
                session.project = name.clone().or(session.project.take());
            }
            let earlier = || tasks.0.remove(&session.task).map(|task| task.sessions).unwrap_or_default();
            let group = groups.entry(session.task.clone()).or_insert_with(earlier);
            if !group
                .iter()
                .any(|known| is_same(&known.summary.session, session) && known.source.key == each.source.key)
            {
                group.push(each);
            }
        }
        // A worktree that has been removed no longer says which repository it was of.
        let repository = |each: &Listed| projects.get(each.summary.session.cwd.as_ref()?)?.clone();
        for group in groups.values_mut() {
            let known = group.iter().find_map(repository);
            for each in group.iter_mut().filter(|each| known.is_some() && repository(each).is_none()) {
                each.summary.session.project.clone_from(&known);
            }
        }
        tasks.0.extend(groups.into_iter().map(|(id, sessions)| (id, Task::new(sessions, self.env.now()))));
    }
}

/// A session that baton has opened is the user's work, even if it had no terminal.
fn unmark_opened(env: &Env, listed: &mut [Listed]) {
    let sessions = listed.iter_mut().map(|each| &mut each.summary.session);
    let mut scripted = sessions.filter(|session| session.is_scripted).peekable();
    let Some(database) = scripted.peek().and_then(|_| Database::open_existing(env).ok()?) else { return };
    scripted.for_each(|it| it.is_scripted = !matches!(database.window(&it.agent, &it.id), Ok(Some(_))));
}
