//! Which handoffs a root holds, and which of them a prefix means.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{self, Lock};
use super::manifest::Manifest;
use super::{Error, names};

pub(super) const PROJECTS: &str = "projects";
pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const SIGNATURE: &str = "manifest.sig";
pub(super) const TIMELINE: &str = "timeline.jsonl";
pub(super) const BRIEF: &str = "HANDOFF.md";
pub(super) const SUMMARY: &str = "HANDOFF.summary.json";
pub(super) const PAYLOAD: &str = "HANDOFF.llm.json";
pub(super) const TOOLS: &str = "TOOLS.md";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Place {
    pub project: String,
    pub folder: String,
}

/// A handoff that has not been verified. A manifest that cannot be read is empty here.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub place: Place,
    pub manifest: Manifest,
}

impl Place {
    pub fn dir(&self, root: &Path) -> PathBuf {
        root.join(PROJECTS).join(&self.project).join(&self.folder)
    }

    pub fn is_inside(&self) -> bool {
        names::is_one_name(&self.project) && names::is_one_name(&self.folder)
    }

    pub fn is_taken(&self, root: &Path) -> bool {
        self.dir(root).symlink_metadata().is_ok()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.project, self.folder)
    }
}

pub(super) fn all(root: &Path) -> Result<Vec<Found>, Error> {
    let mut found = Vec::new();
    for project in folders(&root.join(PROJECTS))? {
        for folder in folders(&root.join(PROJECTS).join(&project))? {
            let place = Place { project: project.clone(), folder };
            let dir = place.dir(root);
            if dir.join(MANIFEST).exists() || dir.join(TIMELINE).exists() {
                found.push(Found { manifest: Manifest::peek(&dir), place });
            }
        }
    }
    Ok(found)
}

/// A whole name wins over a prefix, and `PROJECT/` in front tells equal names apart.
pub(super) fn find(root: &Path, prefix: &str) -> Result<Found, Error> {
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
        let matches = |it: &&Found| {
            project.is_none_or(|project| project == it.place.project)
                && test(&it.place.folder, it.manifest.text("session"))
        };
        if let Some(found) = only(prefix, all.iter().filter(matches).collect())? {
            return Ok(found);
        }
    }
    Err(Error::NoMatch { prefix: prefix.to_owned(), root: root.to_owned() })
}

pub(super) fn only(prefix: &str, matches: Vec<&Found>) -> Result<Option<Found>, Error> {
    if matches.len() > 1 {
        let candidates = matches.iter().map(|found| found.place.to_string()).collect();
        return Err(Error::Ambiguous { prefix: prefix.to_owned(), candidates });
    }
    Ok(matches.first().copied().cloned())
}

/// A place in `project` that nothing has yet, named `folder` if that is free.
pub(super) fn vacant(root: &Path, project: &str, folder: &str, session: &str) -> Result<Place, Error> {
    let place = |folder: String| Place { project: project.to_owned(), folder };
    let places = [place(folder.to_owned()), place(names::distinct(folder, session))];
    let taken = Error::Taken { place: places[0].to_string() };
    // On some file systems case makes no difference.
    let is_free = |place: &Place| !place.is_taken(root) && !place.folder.eq_ignore_ascii_case("PROJECT.md");
    places.into_iter().find(is_free).ok_or(taken)
}

/// Moves handoffs of the oldest layout, which lie directly under the root, into their projects.
pub(super) fn gather(root: &Path, _lock: &Lock) -> Result<(), Error> {
    for folder in folders(&root.join("."))? {
        let manifest = Manifest::peek(&root.join(&folder));
        if folder == PROJECTS || manifest.text("session").is_empty() {
            continue;
        }
        let project = names::slug(manifest.text("project")).unwrap_or_else(|_| names::UNSORTED.to_owned());
        disk::folder(root, &[PROJECTS, &project])?;
        let place = Place { project, folder };
        if !place.is_taken(root) {
            disk::rename(&root.join(&place.folder), &place.dir(root))?;
        }
    }
    Ok(())
}

/// Links are passed over.
pub(super) fn folders(dir: &Path) -> Result<Vec<String>, Error> {
    let mut names = disk::names(dir)?;
    names.retain(|name| dir.join(name).symlink_metadata().is_ok_and(|found| found.is_dir()));
    Ok(names)
}
