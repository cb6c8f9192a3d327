//! `federated-merge`: takes from other stores what verifies there and is ahead of what is here.

use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_os::fs::RealPath;
use schemars::JsonSchema;
use serde::Serialize;

use crate::format::PROJECTS;
use crate::format::disk::Lock;
use crate::format::entry::StoreEntry;
use crate::format::kept_turn::KeptTurn;
use crate::format::layout::{self, ListedEntry};
use crate::format::place::EntryPlace;
use crate::{Error, Store};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Federated {
    pub imported: Vec<ImportedEntry>,
    pub skipped: Vec<ImportedEntry>,
    pub failed: Vec<ImportedEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ImportedEntry {
    pub id: String,
    pub project: String,
    pub from: String,
    pub reason: String,
}

enum ImportOutcome {
    Imported(&'static str),
    Skipped(&'static str),
}

impl Store<'_> {
    /// The other stores are only read.
    pub fn federate(&self, others: &[PathBuf], dry_run: bool) -> Result<Federated, Error> {
        let own = self.root().real_path().ok();
        let real = |other: &PathBuf| {
            let path = self.env.resolve(other);
            let real = path
                .real_path()
                .ok()
                .filter(|real| real.join(PROJECTS).is_dir() && Some(real) != own.as_ref());
            real.ok_or(Error::NotAStore { path })
        };
        let mut report = Federated::default();
        for other in others.iter().map(real).collect::<Result<Vec<_>, _>>()? {
            for ListedEntry { place, .. } in layout::all(&other)? {
                let (list, reason) = match self.import(&other, place.clone(), dry_run) {
                    Ok(ImportOutcome::Imported(reason)) => (&mut report.imported, reason.to_owned()),
                    Ok(ImportOutcome::Skipped(reason)) => (&mut report.skipped, reason.to_owned()),
                    Err(error @ (Error::Locked { .. } | Error::Identity(_))) => return Err(error),
                    Err(error) => (&mut report.failed, baton_state::describe(&error)),
                };
                let from = other.to_string_lossy().into_owned();
                list.push(ImportedEntry { id: place.folder, project: place.project, from, reason });
            }
        }
        Ok(report)
    }

    fn import(&self, other: &Path, place: EntryPlace, dry_run: bool) -> Result<ImportOutcome, Error> {
        let root = self.root();
        // One lock at a time, so that two stores can take from each other at once.
        let (mut theirs, report) = Lock::for_looking(other).and_then(|_lock| self.load(other, place))?;
        report.require(|_| true)?;
        theirs.adopt_turns(&mut Default::default())?;

        let lock = if dry_run { Lock::for_looking(root)? } else { self.lock_for_writing()? };
        let reason = match self.counterpart(&theirs)? {
            Some(found) => {
                let (mut ours, own_report) = self.load(root, found.place)?;
                own_report.require_record()?;
                ours.adopt_turns(&mut Default::default())?;
                if let Some(reason) = reason_to_keep(&ours, &theirs)? {
                    return Ok(ImportOutcome::Skipped(reason));
                }
                if theirs.contract.0.is_empty() {
                    theirs.contract = ours.contract;
                }
                let revisions = theirs.manifest.number("revisions").max(ours.manifest.number("revisions"));
                theirs.manifest.set("revisions", revisions);
                (theirs.place, theirs.brief_as_read) = (ours.place, ours.brief_as_read);
                "it is ahead of the one here"
            }
            None => {
                theirs.place =
                    layout::vacant(root, &theirs.place.project, &theirs.place.folder, &report.session)?;
                theirs.brief_as_read = None;
                "it is new"
            }
        };
        if !dry_run {
            theirs.manifest.set("federated_from", other.to_string_lossy());
            theirs.manifest.set("federated_at", self.now());
            theirs.manifest.set("federated_signer", report.signer.as_ref().map(|it| it.fingerprint.as_str()));
            // The gate opens the source of a store entry that the user signed, so nobody else may name it.
            theirs.details.source.take_if(|_| !report.is_own());
            self.save(&lock, &mut theirs, None)?;
        }
        Ok(ImportOutcome::Imported(reason))
    }

    /// The same session in the same project or, having moved, with the same age.
    fn counterpart(&self, theirs: &StoreEntry) -> Result<Option<ListedEntry>, Error> {
        let same = |found: &ListedEntry, key| found.manifest.text(key) == theirs.manifest.text(key);
        let mut all = layout::all(self.root())?;
        all.retain(|found| {
            same(found, "session")
                || (found.place == theirs.place && found.manifest.text("session").is_empty())
        });
        let beside = all.iter().find(|found| found.place.project == theirs.place.project);
        Ok(beside.or_else(|| all.iter().find(|found| same(found, "created_at"))).cloned())
    }
}

/// Clocks and revision counts differ between machines, so the turns decide.
fn reason_to_keep(ours: &StoreEntry, theirs: &StoreEntry) -> Result<Option<&'static str>, FileError> {
    Ok(match (is_within(&ours.turns, &theirs.turns)?, is_within(&theirs.turns, &ours.turns)?) {
        (false, true) => Some("the one here is ahead"),
        (false, false) => Some("each has turns that the other lacks"),
        (true, is_level) => {
            let is_later = theirs.manifest.updated() > ours.manifest.updated();
            let differs = !theirs.contract.0.is_empty() && theirs.contract != ours.contract;
            let is_newly_promoted = theirs.manifest.is_promoted() && !ours.manifest.is_promoted() && is_later;
            if differs && !ours.contract.0.is_empty() && (ours.has_new_contract() || !is_later) {
                Some("the contract here is newer")
            } else {
                (is_level && !differs && !is_newly_promoted).then_some("it is already here")
            }
        }
    })
}

/// Whether `longer` starts with all that `turns` say.
fn is_within(turns: &[KeptTurn], longer: &[KeptTurn]) -> Result<bool, FileError> {
    if turns.len() > longer.len() {
        return Ok(false);
    }
    for (turn, other) in turns.iter().zip(longer) {
        let (turn, other) = (turn.load()?, other.load()?);
        let has_ended_since = turn.awaits_result() && other.result.is_some() && turn.call == other.call;
        let holds = turn.class == other.class
            && turn.ts == other.ts
            && (has_ended_since || other.text.starts_with(turn.text.trim_end()));
        if !holds {
            return Ok(false);
        }
    }
    Ok(true)
}
