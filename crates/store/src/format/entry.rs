//! A store entry that has been loaded, or is yet to be saved.

use std::path::Path;

use baton_os::FileError;
use baton_os::fs::RealPath;
use baton_session::Redactor;
use baton_state::store::Stored;
use serde_json::Value;

use super::contract::Contract;
use super::kept_turn::KeptTurn;
use super::manifest::{CONTRACT_HASH, Details, FORMAT, Manifest};
use super::place::EntryPlace;
use super::turn::Class;

#[derive(Clone, Debug)]
pub(crate) struct StoreEntry {
    pub place: EntryPlace,
    pub manifest: Manifest,
    pub details: Details,
    pub turns: Vec<KeptTurn>,
    pub contract: Contract,
    /// The hash of the `HANDOFF.md` that saving replaces, as it was read. Its author takes no lock.
    pub brief_as_read: Option<String>,
    /// baton has never written it.
    pub is_from_old_tool: bool,
}

impl StoreEntry {
    pub fn new(place: EntryPlace, manifest: Manifest) -> Self {
        let (details, turns, contract) = Default::default();
        Self { place, manifest, details, turns, contract, brief_as_read: None, is_from_old_tool: false }
    }

    pub fn watermark(&self) -> i64 {
        let stated = self.manifest.get("watermark").as_i64().unwrap_or(-1);
        self.turns.iter().map(|turn| turn.seq).fold(stated, i64::max)
    }

    /// Whether the contract is not the one that the manifest has sealed.
    pub fn has_new_contract(&self) -> bool {
        self.contract.hash().unwrap_or_default() != self.manifest.text(CONTRACT_HASH)
    }

    /// Redacts and keys the turns that agents-handoff wrote.
    pub fn adopt_turns(&mut self, redactor: &mut Redactor) -> Result<(), FileError> {
        let found = redactor.secrets();
        for turn in self.turns.iter_mut().filter(|turn| turn.key.is_empty()) {
            turn.edit(|turn| {
                redactor.text(&mut turn.text.clone());
                Redactor::default().text(&mut turn.text);
                *turn = std::mem::take(turn).keyed();
            })?;
        }
        if redactor.secrets() > found { self.redact_repeats(redactor) } else { Ok(()) }
    }

    /// A secret may stand bare before the turn that gives it away.
    pub fn redact_repeats(&mut self, redactor: &mut Redactor) -> Result<(), FileError> {
        let mut redact = |text: &mut String| redactor.repeats(text);
        self.turns.iter_mut().try_for_each(|turn| turn.edit(|turn| turn.edit_text(&mut redact)))
    }

    pub fn as_stored<T>(&self, root: &Path, use_it: impl FnOnce(Stored<'_>) -> T) -> T {
        let root = root.real_path().unwrap_or_else(|_| root.to_owned());
        use_it(Stored {
            root: &root.to_string_lossy(),
            place: &self.place.to_string(),
            session: self.manifest.text("session"),
            created_at: self.manifest.text("created_at"),
        })
    }

    /// Brings the manifest in line with the rest.
    pub fn settle(&mut self) -> Result<(), FileError> {
        if !self.is_from_old_tool && self.has_new_contract() {
            self.manifest.demote();
        }
        let mut redactor = Redactor::default();
        self.adopt_turns(&mut redactor)?;
        self.details.objective.iter_mut().chain([&mut self.contract.0]).for_each(|text| redactor.text(text));
        let count = |class: Class| (class.name(), self.turns.iter().filter(|it| it.class == class).count());
        let (counts, watermark) = (Value::from_iter(Class::COUNTED.map(count)), self.watermark());
        let manifest = &mut self.manifest;
        manifest.set("project", self.place.project.as_str());
        manifest.set("watermark", watermark);
        manifest.set("turn_count", self.turns.len());
        manifest.set("counts", counts);
        match self.contract.hash() {
            Some(hash) => manifest.set(CONTRACT_HASH, hash),
            None => manifest.remove(CONTRACT_HASH),
        }
        (self.details.format, self.is_from_old_tool) = (FORMAT, false);
        Ok(())
    }
}
