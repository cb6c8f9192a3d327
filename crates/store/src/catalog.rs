//! The files that describe the store as a whole: `INDEX.json`, each `PROJECT.md`, and `links/`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use baton_agents::Agent;
use baton_history::shared;
use baton_session::text::decode;
use baton_session::{Session, SessionKey};
use serde::Serialize;

use super::disk::{self, Lock};
use super::layout::{self, BRIEF, Found, PROJECTS, Place};
use super::manifest::HASH;
use super::render::inline;
use super::save::StoreEntry;
use super::{Error, RootSource, Store};

const PROJECT: &str = "PROJECT.md";
const OBJECTIVE_CHARS: usize = 120;
const LEAST_OVERLAP: f64 = 0.06;
const LEAST_WORD: usize = 4;
/// A session of so many prompts and replies needs a brief of so many characters.
const LONG_SESSION: i64 = 40;
const SHORT_BRIEF: usize = 800;

/// One handoff in `INDEX.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Listing {
    pub handoffs: Vec<IndexRow>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Indexed {
    pub sessions: usize,
    /// Those without a `HANDOFF.md`.
    pub missing_brief: Vec<String>,
}

/// A long session with a short brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ShortBrief {
    pub id: String,
    pub project: String,
    pub turns: i64,
    pub brief_chars: usize,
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

    /// A handoff, and its `HANDOFF.md`.
    pub fn show(&self, prefix: &str) -> Result<(IndexRow, String), Error> {
        let _lock = self.lock_for_reading()?;
        let found = layout::find(self.root(), prefix)?;
        self.check_visible(&found)?;
        let path = found.place.dir(self.root()).join(BRIEF);
        let bytes = disk::read(&path)?
            .ok_or_else(|| Error::io("read", &path)(std::io::ErrorKind::NotFound.into()))?;
        Ok((row(&found), decode(&bytes).into_owned()))
    }

    /// A handoff that an agent may not see is one that does not exist.
    pub(super) fn check_visible(&self, found: &Found) -> Result<(), Error> {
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
            // The handoff has outlived its session, or that is private.
            Err(shared::Error::NotFound { .. }) => {
                let session = Session { project: Some(row.project.clone()), ..Session::default() };
                view.hides(&SessionKey::new(&row.harness, &row.uuid)).is_ok_and(|hides| !hides)
                    && view.own_project().is_none_or(|project| project.holds_elsewhere(&session))
            }
            Err(_) => false,
        }
    }

    /// Where the author of a handoff writes its contract.
    pub fn brief_path(&self, project: &str, folder: &str) -> PathBuf {
        Place { project: project.to_owned(), folder: folder.to_owned() }.dir(self.root()).join(BRIEF)
    }

    pub fn index(&self) -> Result<Indexed, Error> {
        let all = self.write_index(&self.lock_for_writing()?)?;
        let missing = all.iter().filter(|found| !found.place.dir(self.root()).join(BRIEF).exists());
        Ok(Indexed {
            sessions: all.len(),
            missing_brief: missing.map(|found| found.place.to_string()).collect(),
        })
    }

    pub fn thin(&self) -> Result<Vec<ShortBrief>, Error> {
        let _lock = self.lock_for_reading()?;
        let mut thin = Vec::new();
        for Found { place, manifest } in layout::all(self.root())? {
            let count = |class| manifest.get("counts")[class].as_i64().unwrap_or_default();
            let turns = count("USER").saturating_add(count("AGENT"));
            if turns >= LONG_SESSION {
                let brief_chars = text(&place.dir(self.root()).join(BRIEF))?.chars().count();
                let found = ShortBrief { id: place.folder, project: place.project, turns, brief_chars };
                thin.extend((brief_chars < SHORT_BRIEF).then_some(found));
            }
        }
        Ok(thin)
    }

    pub(super) fn write_index(&self, _lock: &Lock) -> Result<Vec<Found>, Error> {
        let all = layout::all(self.root())?;
        disk::replace_json(&self.root().join("INDEX.json"), &rows(&all))?;
        Ok(all)
    }

    /// Notes a handoff that was just saved. Returns how many projects got a link to it.
    pub(super) fn catalogue(
        &self,
        lock: &Lock,
        handoff: &StoreEntry,
        from: Option<&Place>,
        objective: &str,
    ) -> Result<usize, Error> {
        let (root, place, manifest) = (self.root(), &handoff.place, &handoff.manifest);
        self.write_index(lock)?;
        let project_file = |project: &str| root.join(PROJECTS).join(project).join(PROJECT);
        let objective_line = inline(objective, OBJECTIVE_CHARS);
        // agents-handoff's line has the name that the folder was first built with.
        let names = [Some(place), from].into_iter().flatten().map(|place| place.folder.as_str());
        let names: Vec<&str> = names.chain(manifest.list("titled_from")).collect();
        let is_its = |line: &str| {
            let name = line.strip_prefix("- session ").and_then(|rest| Some(rest.split_once(" (turns=")?.0));
            name.is_some_and(|name| names.contains(&name))
        };
        if let Some(from) = from.filter(|from| from.project != place.project) {
            set_line(&project_file(&from.project), "", is_its, None)?;
        }
        let (turns, revision) = (handoff.turns.len(), manifest.number("revisions"));
        let line = format!("- session {} (turns={turns}, rev={revision}) :: {objective_line}", place.folder);
        let opening = format!("# Project: {}\n\n## Sessions\n", place.project);
        set_line(&project_file(&place.project), &opening, is_its, Some(line))?;

        let (own_words, mut links) = (words(objective), 0);
        let marker = |place: &Place| format!("<!-- xlink:{place} -->");
        for project in layout::folders(&root.join(PROJECTS))?.into_iter().filter(|_| self.config.linking) {
            let theirs = words(&text(&project_file(&project))?);
            let overlap =
                own_words.intersection(&theirs).count() as f64 / own_words.union(&theirs).count() as f64;
            let name = format!("{project}.md");
            let old = text(&root.join("links").join(&name))?;
            let is_link =
                |line: &str| [Some(place), from].into_iter().flatten().any(|it| line.ends_with(&marker(it)));
            let is_related = project != place.project && overlap >= LEAST_OVERLAP;
            let is_new = is_related && !old.contains(&marker(place));
            if is_new || (from.is_some() && old.lines().any(is_link)) {
                let line = format!(
                    "- [{}] related: {PROJECTS}/{place} (overlap={overlap:.2}) :: {objective_line} {}",
                    self.now(),
                    marker(place)
                );
                let opening = format!("# Cross-links: {project}\n\n");
                set_line(
                    &disk::folder(root, &["links"])?.join(name),
                    &opening,
                    is_link,
                    is_related.then_some(line),
                )?;
                links += usize::from(is_new);
            }
        }
        Ok(links)
    }
}

fn rows(all: &[Found]) -> Vec<IndexRow> {
    let mut rows: Vec<IndexRow> = all.iter().map(row).collect();
    rows.sort_by(|a, b| b.updated.cmp(&a.updated));
    rows
}

fn row(Found { place, manifest }: &Found) -> IndexRow {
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
fn set_line(
    path: &Path,
    opening: &str,
    is_it: impl Fn(&str) -> bool,
    line: Option<String>,
) -> Result<(), Error> {
    let old = text(path)?;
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

/// Empty if there is no such file.
fn text(path: &Path) -> Result<String, Error> {
    Ok(decode(&disk::read(path)?.unwrap_or_default()).into_owned())
}

fn words(text: &str) -> HashSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() >= LEAST_WORD);
    words.map(str::to_lowercase).collect()
}
