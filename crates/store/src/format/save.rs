//! The one way that a store entry is rendered, sealed, signed and written.

use baton_os::FileError;
use baton_state::Database;

use super::disk::{self, Lock};
use super::entry::StoreEntry;
use super::manifest::{Details, HASH};
use super::place::EntryPlace;
use super::render::{EntryView, FILES};
use super::{BRIEF, MANIFEST, SIGNATURE};
use crate::agents_handoff::hashing::sha256;
use crate::{Error, Store};

impl Store<'_> {
    /// `from` is where the store entry is now, if it is to move. Returns how many projects got a link to it.
    pub(crate) fn save(
        &self,
        lock: &Lock,
        entry: &mut StoreEntry,
        from: Option<&EntryPlace>,
    ) -> Result<usize, Error> {
        let (root, database) = (self.root(), Database::open(self.env)?);
        entry.settle()?;
        let view = EntryView::of(entry, self.config.max_brief_tokens)?;
        let files = view.hashes().map_err(FileError::at("render", entry.place.dir(root)))?;
        let (mut manifest, details) = (entry.manifest.clone(), Details { files, ..entry.details.clone() });
        let text = manifest.seal(&details);
        let signature = self.sign(text.as_bytes())?;
        disk::commit(root, lock, from, &entry.place, |dir| {
            for (name, render) in FILES {
                disk::create(&dir.join(name), |out| render(&view, manifest.text(HASH), out))?;
            }
            disk::create(&dir.join(MANIFEST), |out| out.write_all(text.as_bytes()))?;
            disk::create(&dir.join(SIGNATURE), |out| out.write_all(signature.as_bytes()))?;
            let path = from.unwrap_or(&entry.place).dir(root).join(BRIEF);
            match &entry.brief_as_read {
                Some(hash) if *hash != sha256(disk::read(&path)?.unwrap_or_default()) => {
                    Err(Error::Edited { path })
                }
                _ => Ok(()),
            }
        })?;
        entry.as_stored(root, |stored| {
            from.iter().try_for_each(|from| database.forget_signed(stored.root, &from.to_string()))?;
            database.record_signed(stored)
        })?;
        tracing::debug!(entry = %entry.place, turns = entry.turns.len(), "saved a store entry");
        let objective = view.objective;
        (entry.manifest, entry.details) = (manifest, details);
        self.catalogue(lock, entry, from, &objective)?;
        self.write_links(lock, &entry.place, from, &objective)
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
        let (mut entry, _) = store.load_prefix(&lock, "kiln").unwrap();
        let path = entry.place.dir(store.root()).join(BRIEF);
        let edited = std::fs::read_to_string(&path).unwrap() + "RESULT: DONE\n";
        std::fs::write(&path, &edited).unwrap();
        assert!(matches!(store.save(&lock, &mut entry, None), Err(Error::Edited { .. })));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), edited);
    }
}
