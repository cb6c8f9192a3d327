//! The files that describe the store as a whole: `INDEX.json` and each `PROJECT.md`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use baton_agents::Agent;
use baton_history::shared;
use baton_os::FileError;
use baton_session::text::decode;
use baton_session::{Session, SessionKey};
use schemars::JsonSchema;
use serde::Serialize;

use super::disk::{self, Lock, read_text};
use super::entry::StoreEntry;
use super::layout::{self, ListedEntry};
use super::manifest::HASH;
use super::place::EntryPlace;
use super::render::inline;
use super::{BRIEF, PROJECTS};
use crate::{Error, RootSource, Store};

const PROJECT: &str = "PROJECT.md";
pub(crate) const OBJECTIVE_CHARS: usize = 120;

/// One store entry in `INDEX.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct IndexRow {
    /// The folder.
    pub id: String,
    /// The session.
    pub uuid: String,
    pub project: String,
    pub harness: String,
    pub turns: i64,
    pub revisions: i64,
    pub updated: String,
    pub manifest_sha256: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Listing {
    pub handoffs: Vec<IndexRow>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Indexed {
    pub sessions: usize,
    /// Those without a `HANDOFF.md`.
    pub missing_brief: Vec<String>,
}

impl Store<'_> {
    /// Newest first. It reads the manifests, so a stale index hides nothing.
    pub fn list(&self, project_or_prefix: Option<&str>) -> Result<Listing, Error> {
        let _lock = self.lock_for_reading()?;
        let mut handoffs = rows(&layout::all(self.root())?);
        handoffs.retain(|row| self.may_show(row));
        handoffs.retain(|row| {
            project_or_prefix.is_none_or(|it| {
                row.project.eq_ignore_ascii_case(it) || row.id.starts_with(it) || row.uuid.starts_with(it)
            })
        });
        let damaged = handoffs.iter().filter(|row| row.uuid.is_empty());
        let warnings =
            damaged.map(|row| format!("the manifest of {}/{} cannot be read", row.project, row.id)).collect();
        Ok(Listing { handoffs, warnings })
    }

    /// A store entry, and its `HANDOFF.md`.
    pub fn show(&self, prefix: &str) -> Result<(IndexRow, String), Error> {
        let _lock = self.lock_for_reading()?;
        let found = layout::find(self.root(), prefix)?;
        self.check_visible(&found)?;
        let path = found.place.dir(self.root()).join(BRIEF);
        let bytes = disk::read(&path)?
            .ok_or_else(|| FileError::at("read", &path)(std::io::ErrorKind::NotFound.into()))?;
        Ok((row(&found), decode(&bytes).into_owned()))
    }

    /// A store entry that an agent may not see is one that does not exist.
    pub(super) fn check_visible(&self, found: &ListedEntry) -> Result<(), Error> {
        let hidden = || Error::NoMatch { prefix: found.place.folder.clone(), root: self.root().to_owned() };
        self.may_show(&row(found)).then_some(()).ok_or_else(hidden)
    }

    fn may_show(&self, row: &IndexRow) -> bool {
        let is_of_a_session =
            self.config.source == RootSource::Default && Agent::named(&row.harness).is_some();
        let Some(mut view) = self.view.as_ref().filter(|_| is_of_a_session).map(RefCell::borrow_mut) else {
            return true;
        };
        match view.session(&row.uuid, Agent::named(&row.harness)) {
            Ok(_) => true,
            // The store entry has outlived its session, or that is private.
            Err(shared::Error::NotFound { .. }) => {
                let session = Session { project: Some(row.project.clone()), ..Session::default() };
                view.hides(&SessionKey::new(&row.harness, &row.uuid)).is_ok_and(|hides| !hides)
                    && view.own_project().is_none_or(|project| project.holds_elsewhere(&session))
            }
            Err(_) => false,
        }
    }

    /// Where the author of a store entry writes its contract.
    pub fn brief_path(&self, project: &str, folder: &str) -> PathBuf {
        EntryPlace { project: project.to_owned(), folder: folder.to_owned() }.dir(self.root()).join(BRIEF)
    }

    pub fn index(&self) -> Result<Indexed, Error> {
        let all = self.write_index(&self.lock_for_writing()?)?;
        let missing = all.iter().filter(|found| !found.place.dir(self.root()).join(BRIEF).exists());
        Ok(Indexed {
            sessions: all.len(),
            missing_brief: missing.map(|found| found.place.to_string()).collect(),
        })
    }

    pub(super) fn write_index(&self, _lock: &Lock) -> Result<Vec<ListedEntry>, Error> {
        let all = layout::all(self.root())?;
        disk::replace_json(&self.root().join("INDEX.json"), &rows(&all))?;
        Ok(all)
    }

    /// Notes an entry that was just saved in `INDEX.json` and its `PROJECT.md`.
    pub(super) fn catalogue(
        &self,
        lock: &Lock,
        entry: &StoreEntry,
        from: Option<&EntryPlace>,
        objective: &str,
    ) -> Result<(), Error> {
        let (root, place, manifest) = (self.root(), &entry.place, &entry.manifest);
        self.write_index(lock)?;
        let objective_line = inline(objective, OBJECTIVE_CHARS);
        // agents-handoff's line has the name that the folder was first built with.
        let names = [Some(place), from].into_iter().flatten().map(|place| place.folder.as_str());
        let names: Vec<&str> = names.chain(manifest.list("titled_from")).collect();
        let is_its = |line: &str| {
            let name = line.strip_prefix("- session ").and_then(|rest| Some(rest.split_once(" (turns=")?.0));
            name.is_some_and(|name| names.contains(&name))
        };
        if let Some(from) = from.filter(|from| from.project != place.project) {
            set_line(&project_file(root, &from.project), "", is_its, None)?;
        }
        let (turns, revision) = (entry.turns.len(), manifest.number("revisions"));
        let line = format!("- session {} (turns={turns}, rev={revision}) :: {objective_line}", place.folder);
        let opening = format!("# Project: {}\n\n## Sessions\n", place.project);
        set_line(&project_file(root, &place.project), &opening, is_its, Some(line))
    }
}

pub(crate) fn project_file(root: &Path, project: &str) -> PathBuf {
    root.join(PROJECTS).join(project).join(PROJECT)
}

fn rows(all: &[ListedEntry]) -> Vec<IndexRow> {
    let mut rows: Vec<IndexRow> = all.iter().map(row).collect();
    rows.sort_by(|a, b| b.updated.cmp(&a.updated));
    rows
}

fn row(ListedEntry { place, manifest }: &ListedEntry) -> IndexRow {
    let text = |key| manifest.text(key).to_owned();
    IndexRow {
        id: place.folder.clone(),
        uuid: text("session"),
        project: place.project.clone(),
        harness: text("harness"),
        turns: manifest.number("turn_count"),
        revisions: manifest.number("revisions"),
        updated: text("updated_at"),
        manifest_sha256: text(HASH),
    }
}

/// Replaces, adds or removes one line of a file that people also edit. A new file starts with `opening`.
pub(crate) fn set_line(
    path: &Path,
    opening: &str,
    is_it: impl Fn(&str) -> bool,
    line: Option<String>,
) -> Result<(), Error> {
    let old = read_text(path)?;
    let mut lines: Vec<&str> = if old.is_empty() { opening } else { &old }.lines().collect();
    let at = lines.iter().position(|line| is_it(line));
    if at.is_none() && line.is_none() {
        return Ok(());
    }
    lines.retain(|line| !is_it(line));
    let after_list =
        lines.iter().rposition(|line| line.starts_with("- session ")).map_or(lines.len(), |at| at + 1);
    line.iter().for_each(|line| lines.insert(at.unwrap_or(after_list), line));
    disk::replace(path, (lines.join("\n") + "\n").as_bytes())
}
