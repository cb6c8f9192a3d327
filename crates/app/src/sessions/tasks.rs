//! Which task and which project a listed session belongs to.

use std::collections::HashMap;

use baton_session::{Session, path};

/// Gathers each task's items where the first of them is. A task's head comes first.
pub fn by_task<T>(items: impl IntoIterator<Item = T>, session: impl Fn(&T) -> &Session) -> Vec<Vec<T>> {
    let (mut tasks, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        // An older host names no task.
        let task = Some(session(&item).task.clone()).filter(|task| !task.is_empty());
        let place = *places.entry(task.unwrap_or_else(|| session(&item).reference())).or_insert(tasks.len());
        tasks.resize_with(tasks.len().max(place + 1), Vec::new);
        tasks[place].push(item);
    }
    tasks.iter_mut().for_each(|task| task.sort_by_key(|item| !session(item).is_head));
    tasks
}

/// The name of the session's project, or else of its directory.
pub fn project_of(session: &Session) -> Option<&str> {
    session.project.as_deref().or_else(|| path::names(session.cwd.as_deref()?).next_back())
}

/// Whether its project has this name, in any letter case.
pub(super) fn is_of_project(session: &Session, name: &str) -> bool {
    project_of(session).is_some_and(|own| own.to_lowercase() == name.to_lowercase())
}
