//! A handoff in memory, and the one way that it is rendered, sealed, signed and written.

use std::path::Path;

use baton_session::Redactor;
use baton_state::Database;
use baton_state::store::Stored;
use serde_json::Value;

use super::contract::Contract;
use super::disk::{self, Lock};
use super::hashing::sha256;
use super::layout::{BRIEF, MANIFEST, Place, SIGNATURE};
use super::manifest::{CONTRACT_HASH, Details, FORMAT, HASH, Manifest};
use super::render::{FILES, View};
use super::turn::{Class, Turn};
use super::{Error, Store};

#[derive(Clone, Debug)]
pub(super) struct StoreEntry {
    pub place: Place,
    pub manifest: Manifest,
    pub details: Details,
    pub turns: Vec<Turn>,
    pub contract: Contract,
    /// The hash of the `HANDOFF.md` that saving replaces, as it was read. Its author takes no lock.
    pub brief_as_read: Option<String>,
    /// baton has never written it.
    pub is_from_old_tool: bool,
}

impl StoreEntry {
    pub fn new(place: Place, manifest: Manifest) -> Self {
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
    pub fn adopt_turns(&mut self, redactor: &mut Redactor) {
        let found = redactor.secrets();
        for turn in self.turns.iter_mut().filter(|turn| turn.key.is_empty()) {
            redactor.text(&mut turn.text.clone());
            Redactor::default().text(&mut turn.text);
            *turn = std::mem::take(turn).keyed();
        }
        if redactor.secrets() > found {
            self.turns.iter_mut().for_each(|turn| turn.edit_text(&mut |text| redactor.repeats(text)));
        }
    }

    pub fn as_stored<T>(&self, root: &Path, use_it: impl FnOnce(Stored<'_>) -> T) -> T {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        use_it(Stored {
            root: &root.to_string_lossy(),
            place: &self.place.to_string(),
            session: self.manifest.text("session"),
            created_at: self.manifest.text("created_at"),
        })
    }

    /// Brings the manifest in line with the rest.
    fn settle(&mut self) {
        if !self.is_from_old_tool && self.has_new_contract() {
            self.manifest.demote();
        }
        let mut redactor = Redactor::default();
        self.adopt_turns(&mut redactor);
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
    }
}

impl Store<'_> {
    /// `from` is where the handoff is now, if it is to move. Returns how many projects got a link to it.
    pub(super) fn save(
        &self,
        lock: &Lock,
        handoff: &mut StoreEntry,
        from: Option<&Place>,
    ) -> Result<usize, Error> {
        let (root, database) = (self.root(), Database::open(self.env)?);
        handoff.settle();
        let view = View::of(handoff, self.config.max_brief_tokens);
        let files = view.hashes().map_err(Error::io("render", handoff.place.dir(root)))?;
        let (mut manifest, details) =
            (handoff.manifest.clone(), Details { files, ..handoff.details.clone() });
        let text = manifest.seal(&details);
        let signature = self.sign(text.as_bytes())?;
        disk::commit(root, lock, from, &handoff.place, |dir| {
            for (name, render) in FILES {
                disk::create(&dir.join(name), |out| render(&view, manifest.text(HASH), out))?;
            }
            disk::create(&dir.join(MANIFEST), |out| out.write_all(text.as_bytes()))?;
            disk::create(&dir.join(SIGNATURE), |out| out.write_all(signature.as_bytes()))?;
            let path = from.unwrap_or(&handoff.place).dir(root).join(BRIEF);
            match &handoff.brief_as_read {
                Some(hash) if *hash != sha256(disk::read(&path)?.unwrap_or_default()) => {
                    Err(Error::Edited { path })
                }
                _ => Ok(()),
            }
        })?;
        handoff.as_stored(root, |stored| {
            from.iter().try_for_each(|from| database.forget_signed(stored.root, &from.to_string()))?;
            database.record_signed(stored)
        })?;
        let objective = view.objective;
        (handoff.manifest, handoff.details) = (manifest, details);
        self.catalogue(lock, handoff, from, &objective)
    }
}

#[cfg(test)]
mod tests {
    use baton_state::{Env, Settings};

    use super::*;
    use crate::Build;

    #[test]
    fn a_contract_that_is_added_during_a_write_is_kept() {
        let home = tempfile::tempdir().unwrap();
        let (env, settings, log) =
            (Env::isolated(home.path()), Settings::default(), home.path().join("kiln.txt"));
        std::fs::write(&log, "user: Check the cone.\nai: Done.\n").unwrap();
        let store = Store::open(&env, &settings, Box::new(|_| None)).unwrap();
        store.build(&Build { source: log.display().to_string(), ..Build::default() }).unwrap();

        let lock = Lock::for_writing(store.root()).unwrap();
        let (mut handoff, _) = store.load_prefix(&lock, "kiln").unwrap();
        let path = handoff.place.dir(store.root()).join(BRIEF);
        let edited = std::fs::read_to_string(&path).unwrap() + "RESULT: DONE\n";
        std::fs::write(&path, &edited).unwrap();
        assert!(matches!(store.save(&lock, &mut handoff, None), Err(Error::Edited { .. })));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), edited);
    }
}
