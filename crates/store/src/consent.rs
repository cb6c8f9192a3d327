//! A cloned repository cannot decide where transcripts are written. The store that it names is read, and is
//! written to only if it is inside the project and the user has agreed.

use baton_state::Database;

use crate::format::disk::Lock;
use crate::jobs::real;
use crate::{Error, Store};

impl Store<'_> {
    /// Fails unless the store may be written to.
    pub fn check_writable(&self) -> Result<(), Error> {
        let Some(project) = &self.config.project else { return Ok(()) };
        let root = self.config.root.clone();
        if !real(&root).zip(real(project)).is_some_and(|(root, project)| root.starts_with(project)) {
            return Err(Error::OutsideProject { root, project: project.clone() });
        }
        if self.choice()? == Some(true) { Ok(()) } else { Err(Error::NotAgreed { root }) }
    }

    /// Remembers whether the user wants the project's store, or their own in its place.
    pub fn choose(&mut self, wants_projects: bool) -> Result<(), Error> {
        if self.config.project.is_some() {
            Database::open(self.env)?.record_store_choice(&self.real_root(), wants_projects)?;
        }
        self.follow_choice()
    }

    pub fn follow_choice(&mut self) -> Result<(), Error> {
        if self.config.project.is_some() && self.choice()? == Some(false) {
            self.use_own();
        }
        Ok(())
    }

    /// For this once, uses the store in baton's data directory.
    pub fn use_own(&mut self) {
        self.config = self.config.clone().with_own_root(self.env);
    }

    pub(crate) fn lock_for_writing(&self) -> Result<Lock, Error> {
        self.check_writable().and_then(|()| Lock::for_writing(self.root()))
    }

    /// It finishes a write that was cut short, where writing is allowed.
    pub(crate) fn lock_for_reading(&self) -> Result<Lock, Error> {
        if self.check_writable().is_ok() {
            Lock::for_reading(self.root())
        } else {
            Lock::for_looking(self.root())
        }
    }

    fn choice(&self) -> Result<Option<bool>, Error> {
        let choice =
            Database::open_existing(self.env)?.map(|database| database.store_choice(&self.real_root()));
        Ok(choice.transpose()?.flatten())
    }

    fn real_root(&self) -> String {
        real(self.root()).unwrap_or_default().to_string_lossy().into_owned()
    }
}
