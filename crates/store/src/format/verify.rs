//! Loads a store entry, and says whether it is as it was written.

use std::path::Path;

use baton_agents::lenient_json;
use baton_identity::{Contacts, OwnKeys};
use baton_session::text::decode;
use baton_state::Database;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::contract::Parts;
use super::disk::{self, Lock};
use super::entry::StoreEntry;
use super::kept_turn::KeptTurn;
use super::layout::ListedEntry;
use super::manifest::{CONTRACT_HASH, HASH, Manifest};
use super::place::EntryPlace;
use super::turn::Turn;
use super::{BRIEF, MANIFEST, PAYLOAD, SIGNATURE, SUMMARY, TIMELINE, TOOLS, layout};
use crate::agents_handoff::hashing::{hex, sha256};
use crate::{Error, NAMESPACE, Store};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Verification {
    pub ok: bool,
    pub id: String,
    pub session: String,
    pub project: String,
    pub turns: usize,
    pub signed: bool,
    pub signer: Option<EntrySigner>,
    pub faults: Vec<EntryFault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct EntrySigner {
    pub fingerprint: String,
    /// The user's name for a contact.
    pub name: Option<String>,
    pub is_you: bool,
    pub trusted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct EntryFault {
    pub check: EntryCheck,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryCheck {
    Sha,
    /// The timeline.
    Counts,
    /// The files that are rendered from the timeline.
    Payload,
    Signature,
    Promotion,
    Contract,
    Evidence,
    Session,
    Rerun,
}

impl Verification {
    fn fail(&mut self, check: EntryCheck, reason: impl Into<String>) {
        self.ok = false;
        self.faults.push(EntryFault { check, reason: reason.into() });
    }

    pub(crate) fn is_own(&self) -> bool {
        self.signer.as_ref().is_some_and(|signer| signer.is_you)
    }

    /// Fails unless the manifest and the timeline hold. Signing anything else would hide an edit.
    pub(crate) fn require_record(&self) -> Result<(), Error> {
        self.require(|check| matches!(check, EntryCheck::Sha | EntryCheck::Counts | EntryCheck::Signature))
    }

    pub(crate) fn require(&self, matters: impl Fn(EntryCheck) -> bool) -> Result<(), Error> {
        let reasons: Vec<&str> =
            self.faults.iter().filter(|it| matters(it.check)).map(|it| &*it.reason).collect();
        if reasons.is_empty() {
            return Ok(());
        }
        Err(Error::Damaged { place: format!("{}/{}", self.project, self.id), reasons: reasons.join("; ") })
    }
}

impl Store<'_> {
    pub fn verify(&self, prefix: &str) -> Result<Verification, Error> {
        let _lock = self.lock_for_reading()?;
        let found = layout::find(self.root(), prefix)?;
        self.check_visible(&found)?;
        Ok(self.check(found.place)?.1)
    }

    pub(crate) fn load_prefix(
        &self,
        _lock: &Lock,
        prefix: &str,
    ) -> Result<(StoreEntry, Verification), Error> {
        let found = layout::find(self.root(), prefix)?;
        self.check_visible(&found)?;
        self.load(self.root(), found.place)
    }

    /// `root` may be another store's.
    pub(crate) fn load(&self, root: &Path, place: EntryPlace) -> Result<(StoreEntry, Verification), Error> {
        let (scratch, mut turns) = (self.scratch(), Vec::new());
        let (entry, report) =
            self.read_entry(root, place, &mut |turn| turns.push(KeptTurn::new(turn, &scratch)))?;
        Ok((StoreEntry { turns, ..entry }, report))
    }

    /// Makes every check that [`Self::load`] does, and keeps no turn.
    pub(crate) fn check(&self, place: EntryPlace) -> Result<(ListedEntry, Verification), Error> {
        let (StoreEntry { place, manifest, .. }, report) = self.read_entry(self.root(), place, &mut drop)?;
        Ok((ListedEntry { place, manifest }, report))
    }

    /// The turns go to `keep`, and not into the store entry.
    fn read_entry(
        &self,
        root: &Path,
        place: EntryPlace,
        keep: &mut dyn FnMut(Turn),
    ) -> Result<(StoreEntry, Verification), Error> {
        let dir = place.dir(root);
        let read = |name: &str| disk::read(&dir.join(name));
        let bytes = read(MANIFEST)?.unwrap_or_default();
        let mut entry = StoreEntry::new(place, Manifest::parse(&bytes));
        let details = entry.manifest.details(&dir)?;
        (entry.is_from_old_tool, entry.details) = (details.is_none(), details.unwrap_or_default());
        entry.details.built_by_old_tool |= entry.is_from_old_tool;
        let mut report = Verification {
            ok: true,
            id: entry.place.folder.clone(),
            session: entry.manifest.text("session").to_owned(),
            project: entry.place.project.clone(),
            turns: 0,
            signed: false,
            signer: None,
            faults: Vec::new(),
        };
        if entry.manifest.text(HASH) != entry.manifest.computed_hash() {
            report.fail(EntryCheck::Sha, format!("{MANIFEST} does not match its own hash"));
        }
        self.check_signature(root, &entry, &bytes, read(SIGNATURE)?, &mut report)?;
        // What agents-handoff wrote has no hashes, and can only be checked against the turns themselves.
        let mut old_turns = Vec::new();
        check_timeline(&entry, &dir.join(TIMELINE), &mut report, |turn| {
            if entry.is_from_old_tool { old_turns.push(turn) } else { keep(turn) }
        })?;

        let brief = read(BRIEF)?.unwrap_or_default();
        entry.brief_as_read = Some(sha256(&brief));
        let brief = decode(&brief).replace("\r\n", "\n").replace('\r', "\n");
        entry.contract = Parts::of(&brief, entry.is_from_old_tool).contract(&old_turns);
        if entry.is_from_old_tool {
            check_old_payload(&mut entry, &old_turns, &read(PAYLOAD)?.unwrap_or_default(), &mut report);
            old_turns.into_iter().for_each(keep);
        } else {
            let own = entry.manifest.text(HASH);
            let hashes = [
                (TOOLS, hash_of(&dir.join(TOOLS))?),
                (SUMMARY, hash_without(&dir.join(SUMMARY), own)?),
                (PAYLOAD, hash_without(&dir.join(PAYLOAD), own)?),
                (BRIEF, Some(Parts::of(&brief.replacen(own, "", 1), false).rendered_hash())),
            ];
            for (name, hash) in hashes {
                if hash.is_none() || hash.as_ref() != entry.details.files.get(name) {
                    report.fail(EntryCheck::Payload, format!("{name} is missing or has been edited"));
                }
            }
            if entry.manifest.is_promoted() && entry.has_new_contract() {
                report.fail(
                    EntryCheck::Promotion,
                    format!(
                        "the contract does not match {CONTRACT_HASH}, and was edited after its promotion"
                    ),
                );
            }
        }
        entry.details.adopted |= !report.is_own();
        Ok((entry, report))
    }

    fn check_signature(
        &self,
        root: &Path,
        entry: &StoreEntry,
        manifest: &[u8],
        signature: Option<Vec<u8>>,
        report: &mut Verification,
    ) -> Result<(), Error> {
        let database = Database::open_existing(self.env)?;
        let was_signed = database.map(|database| entry.as_stored(root, |it| database.was_signed(it)));
        let was_signed = was_signed.transpose()? == Some(true);
        let Some(signature) = signature else {
            if was_signed || !entry.is_from_old_tool {
                report.fail(EntryCheck::Signature, format!("it was signed, and {SIGNATURE} is gone"));
            }
            return Ok(());
        };
        let Ok(signer) = baton_identity::verify(&String::from_utf8_lossy(&signature), NAMESPACE, manifest)
        else {
            report.fail(EntryCheck::Signature, format!("{MANIFEST} has changed since it was signed"));
            return Ok(());
        };
        let fingerprint = signer.fingerprint;
        let is_you = OwnKeys::load(self.env, self.settings)?.contains(&fingerprint);
        let name = Contacts::load(self.env)?.by_fingerprint(&fingerprint).map(|contact| contact.name.clone());
        let trusted = is_you || name.is_some();
        if was_signed && !trusted {
            report.fail(
                EntryCheck::Signature,
                format!("you signed it, and now the unknown key {fingerprint} has"),
            );
        }
        (report.signed, report.signer) = (true, Some(EntrySigner { fingerprint, name, is_you, trusted }));
        Ok(())
    }
}

fn check_timeline(
    entry: &StoreEntry,
    path: &Path,
    report: &mut Verification,
    mut keep: impl FnMut(Turn),
) -> Result<(), Error> {
    let (mut hasher, mut count, mut first_bad) = (Sha256::new(), 0, None);
    disk::each_line(path, |line| {
        hasher.update(line);
        if !line.trim_ascii().is_empty() {
            count += 1;
            match parse(line) {
                Some(turn) => keep(turn),
                None => first_bad = first_bad.or(Some(count)),
            }
        }
    })?;
    let expected = entry.manifest.number("turn_count");
    report.turns = count;
    if count == 0 || count as i64 != expected {
        report.fail(
            EntryCheck::Counts,
            format!("{TIMELINE} has {count} turns, and the manifest says {expected}"),
        );
    } else if let Some(number) = first_bad {
        report.fail(EntryCheck::Counts, format!("line {number} of {TIMELINE} is not a turn"));
    } else if !entry.is_from_old_tool && entry.details.files.get(TIMELINE) != Some(&hex(hasher)) {
        report.fail(EntryCheck::Counts, format!("{TIMELINE} has been edited"));
    }
    Ok(())
}

/// Nothing hashes an unsigned payload, but it repeats the timeline, so an edit to one of the two shows.
fn check_old_payload(entry: &mut StoreEntry, turns: &[Turn], payload: &[u8], report: &mut Verification) {
    #[derive(Deserialize)]
    struct Payload {
        #[serde(default)]
        objective: String,
        timeline: Vec<Turn>,
    }
    let Some(Payload { objective, timeline }) = parse(payload) else {
        return report.fail(EntryCheck::Payload, format!("{PAYLOAD} is missing, or is not a payload"));
    };
    if !timeline.iter().map(|it| (it.class, &it.text)).eq(turns.iter().map(|it| (it.class, &it.text))) {
        report.fail(EntryCheck::Counts, format!("{TIMELINE} and {PAYLOAD} have different turns"));
    }
    // It may have been cut inside a character.
    let start = objective.trim_end_matches('\u{fffd}').trim();
    if !turns.iter().any(|turn| turn.text.trim_start().starts_with(start)) {
        entry.details.objective = Some(objective);
    }
}

fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_slice(json).ok().or_else(|| serde_json::from_value(lenient_json(json)?).ok())
}

fn hash_of(path: &Path) -> Result<Option<String>, Error> {
    let mut hasher = Sha256::new();
    Ok(disk::each_line(path, |line| hasher.update(line))?.then(|| hex(hasher)))
}

/// A payload names the manifest's hash, so the manifest hashes it without that.
fn hash_without(path: &Path, hash: &str) -> Result<Option<String>, Error> {
    let (mut hasher, mut is_found, mut is_text) = (Sha256::new(), false, true);
    disk::each_line(path, |line| {
        let text = str::from_utf8(line).ok();
        is_text &= text.is_some();
        match text.filter(|_| !is_found).and_then(|text| text.split_once(hash)) {
            Some((before, after)) => {
                is_found = true;
                hasher.update(before);
                hasher.update(after);
            }
            None => hasher.update(line),
        }
    })?;
    Ok((is_found && is_text).then(|| hex(hasher)))
}
