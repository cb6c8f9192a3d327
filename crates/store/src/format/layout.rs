//! Which entries a store holds, and which of them a prefix means.

use std::path::Path;

use super::disk::{self, Lock};
use super::manifest::Manifest;
use super::place::EntryPlace;
use super::{MANIFEST, PROJECTS, TIMELINE, names};
use crate::Error;

/// A store entry that has not been verified. A manifest that cannot be read is empty here.
#[derive(Clone, Debug)]
pub(crate) struct ListedEntry {
    pub place: EntryPlace,
    pub manifest: Manifest,
}

pub(crate) fn all(root: &Path) -> Result<Vec<ListedEntry>, Error> {
    let mut found = Vec::new();
    for project in folders(&root.join(PROJECTS))? {
        for folder in folders(&root.join(PROJECTS).join(&project))? {
            let place = EntryPlace { project: project.clone(), folder };
            let dir = place.dir(root);
            if dir.join(MANIFEST).exists() || dir.join(TIMELINE).exists() {
                found.push(ListedEntry { manifest: Manifest::peek(&dir), place });
            }
        }
    }
    Ok(found)
}

/// A whole name wins over a prefix, and `PROJECT/` in front tells equal names apart.
pub(crate) fn find(root: &Path, prefix: &str) -> Result<ListedEntry, Error> {
    let all = all(root)?;
    let is_project = |(project, _): &(&str, &str)| all.iter().any(|it| it.place.project == *project);
    let scoped = prefix.split_once('/').filter(is_project);
    let (project, name) = scoped.map_or((None, prefix), |(project, name)| (Some(project), name));
    let longer = format!("session-{name}");
    type Test<'a> = &'a dyn Fn(&str, &str) -> bool;
    let tests: [Test<'_>; 6] = [
        &|folder, _| folder == name,
        &|_, session| session == name,
        &|folder, session| folder.starts_with(name) || session.starts_with(name),
        &|folder, session| folder == longer || session == longer,
        &|folder, session| folder.starts_with(&longer) || session.starts_with(&longer),
        &|_, session| baton_session::id::has_part(session, name),
    ];
    for test in tests.into_iter().filter(|_| !name.is_empty()) {
        let matches = |it: &&ListedEntry| {
            project.is_none_or(|project| project == it.place.project)
                && test(&it.place.folder, it.manifest.text("session"))
        };
        if let Some(found) = only(prefix, all.iter().filter(matches).collect())? {
            return Ok(found);
        }
    }
    Err(Error::NoMatch { prefix: prefix.to_owned(), root: root.to_owned() })
}

pub(crate) fn only(prefix: &str, matches: Vec<&ListedEntry>) -> Result<Option<ListedEntry>, Error> {
    if matches.len() > 1 {
        let candidates = matches.iter().map(|found| found.place.to_string()).collect();
        return Err(Error::Ambiguous { prefix: prefix.to_owned(), candidates });
    }
    Ok(matches.first().copied().cloned())
}

/// A place in `project` that nothing has yet, named `folder` if that is free.
pub(crate) fn vacant(root: &Path, project: &str, folder: &str, session: &str) -> Result<EntryPlace, Error> {
    let place = |folder: String| EntryPlace { project: project.to_owned(), folder };
    let places = [place(folder.to_owned()), place(names::distinct(folder, session))];
    let taken = Error::Taken { place: places[0].to_string() };
    // On some file systems case makes no difference.
    let is_free =
        |place: &EntryPlace| !place.is_taken(root) && !place.folder.eq_ignore_ascii_case("PROJECT.md");
    places.into_iter().find(is_free).ok_or(taken)
}

/// Moves store entries of the oldest layout, which lie directly under the root, into their projects.
pub(crate) fn gather(root: &Path, _lock: &Lock) -> Result<(), Error> {
    for folder in folders(&root.join("."))? {
        let manifest = Manifest::peek(&root.join(&folder));
        if folder == PROJECTS || manifest.text("session").is_empty() {
            continue;
        }
        let project = names::slug(manifest.text("project")).unwrap_or_else(|_| names::UNSORTED.to_owned());
        disk::folder(root, &[PROJECTS, &project])?;
        let place = EntryPlace { project, folder };
        if !place.is_taken(root) {
            disk::rename(&root.join(&place.folder), &place.dir(root))?;
        }
    }
    Ok(())
}

/// Links are passed over.
pub(crate) fn folders(dir: &Path) -> Result<Vec<String>, Error> {
    let mut names = disk::names(dir)?;
    names.retain(|name| dir.join(name).symlink_metadata().is_ok_and(|found| found.is_dir()));
    Ok(names)
}
