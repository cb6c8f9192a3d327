//! `rename`, `retitle` and `merge`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::agents_handoff::hashing::sha256;
use crate::format::entry::StoreEntry;
use crate::format::manifest::{HASH, Manifest};
use crate::format::place::EntryPlace;
use crate::format::{layout, names};
use crate::{EntryCheck, Error, Store};

/// A store entry as it now is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Saved {
    pub id: String,
    pub session: String,
    pub project: String,
    pub turns: i64,
    pub revision: i64,
    pub watermark: i64,
    pub manifest_sha256: String,
    pub dir: String,
}

impl Store<'_> {
    /// Moves a store entry to another project.
    pub fn rename(&self, prefix: &str, project: &str) -> Result<Saved, Error> {
        let project = names::slug(project)?;
        self.relocate(prefix, |entry| {
            entry.manifest.set("prev_project", std::mem::replace(&mut entry.place.project, project));
        })
    }

    /// Gives its folder another name. Its session's id still finds it.
    pub fn retitle(&self, prefix: &str, name: &str) -> Result<Saved, Error> {
        let folder = names::slug(name)?;
        self.relocate(prefix, |entry| {
            entry.manifest.add("titled_from", &std::mem::replace(&mut entry.place.folder, folder));
        })
    }

    fn relocate(&self, prefix: &str, change: impl FnOnce(&mut StoreEntry)) -> Result<Saved, Error> {
        let lock = self.lock_for_writing()?;
        let (mut entry, report) = self.load_prefix(&lock, prefix)?;
        report.require_record()?;
        let (from, unchanged) = (entry.place.clone(), self.saved(&entry));
        change(&mut entry);
        if entry.place == from {
            return Ok(unchanged);
        }
        // A build could not tell two store entries of one session in one project apart.
        let has_twin = layout::all(self.root())?.into_iter().any(|other| {
            let is_beside = other.place != from && other.place.project == entry.place.project;
            is_beside && other.manifest.text("session") == report.session
        });
        if has_twin || entry.place.is_taken(self.root()) {
            return Err(Error::Taken { place: entry.place.to_string() });
        }
        entry.manifest.revise(&self.now());
        self.save(&lock, &mut entry, Some(&from))?;
        Ok(self.saved(&entry))
    }

    /// Makes `A+merge+B` in the project of `A`, or makes it again. Both stay as they are.
    pub fn merge(&self, first: &str, second: &str) -> Result<Saved, Error> {
        let (root, now) = (self.root(), self.now());
        let lock = self.lock_for_writing()?;
        let load = |prefix| {
            let (mut entry, report) = self.load_prefix(&lock, prefix)?;
            report.require(|check| check != EntryCheck::Promotion)?;
            entry.adopt_turns(&mut Default::default())?;
            Ok::<_, Error>(entry)
        };
        let (a, b) = (load(first)?, load(second)?);
        if a.place == b.place {
            return Err(Error::SameHandoff { place: a.place.to_string() });
        }
        let folder = names::fitted(format!("{}+merge+{}", a.place.folder, b.place.folder));
        let place = EntryPlace { project: a.place.project.clone(), folder };
        let mut merged = StoreEntry::new(place.clone(), Manifest::new(&place.folder, "merged", &now));
        if place.is_taken(root) {
            let (earlier, _) = self.load(root, place)?;
            if earlier.manifest.text("harness") != "merged" || earlier.details.source.is_some() {
                return Err(Error::Taken { place: earlier.place.to_string() });
            }
            merged.manifest.set("revisions", earlier.manifest.number("revisions"));
            merged.contract = earlier.contract;
        }
        merged.manifest.set("raw_sha256", sha256([a.manifest.text(HASH), b.manifest.text(HASH)].concat()));
        merged.manifest.set("merged_from", [a.place.folder.as_str(), &b.place.folder].as_slice());
        merged.manifest.revise(&now);
        merged.details.agent = a.details.agent.clone().filter(|_| b.details.agent.is_some());
        let mut timed = Vec::new();
        for StoreEntry { manifest, details, turns, .. } in [a, b] {
            manifest.list("source_paths").iter().for_each(|path| merged.manifest.add("source_paths", path));
            merged.details.cwd = merged.details.cwd.or(details.cwd);
            merged.details.adopted |= details.adopted;
            merged.details.subagent_changes.extend(details.subagent_changes);
            // A turn with no time stays after the one before it.
            let mut latest = None;
            timed.extend(turns.into_iter().map(|turn| {
                latest = latest.max(turn.time());
                (latest, turn)
            }));
        }
        timed.sort_by_key(|(time, _)| *time);
        merged.turns = timed.into_iter().map(|(_, turn)| turn).collect();
        (0..).zip(&mut merged.turns).for_each(|(seq, turn)| turn.seq = seq);
        self.save(&lock, &mut merged, None)?;
        Ok(self.saved(&merged))
    }

    pub(crate) fn saved(&self, StoreEntry { place, manifest, .. }: &StoreEntry) -> Saved {
        Saved {
            id: place.folder.clone(),
            session: manifest.text("session").to_owned(),
            project: place.project.clone(),
            turns: manifest.number("turn_count"),
            revision: manifest.number("revisions"),
            watermark: manifest.number("watermark"),
            manifest_sha256: manifest.text(HASH).to_owned(),
            dir: place.dir(self.root()).to_string_lossy().into_owned(),
        }
    }
}
