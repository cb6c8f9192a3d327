//! What set-up does to one file: worked out first to be shown, and again at the moment of writing.

use std::path::PathBuf;

use baton_state::Env;
use strum::IntoStaticStr;

use super::file::{self, Receipt};
use super::{ConfigEntry, EditRefusal, Error};

/// How often a file may change under an edit.
const ATTEMPTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetupDirection {
    Add,
    Remove,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FileAction {
    Create,
    Edit,
    Delete,
    Keep,
}

#[derive(Clone, Debug)]
pub struct ConfigChange {
    pub path: PathBuf,
    pub action: FileAction,
    pub entries: Vec<ConfigEntry>,
    direction: SetupDirection,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppliedChange {
    /// A copy of the file as it was.
    pub backup: Option<PathBuf>,
}

impl FileAction {
    pub fn verb(self) -> &'static str {
        self.into()
    }
}

impl ConfigChange {
    /// One for each file. It writes nothing, and fails if any file cannot be edited.
    pub fn plan(env: &Env, entries: &[ConfigEntry], direction: SetupDirection) -> Result<Vec<Self>, Error> {
        let plan = |entries: &[ConfigEntry]| {
            let (path, entries) = (entries[0].path.clone(), entries.to_vec());
            let change = Self { path, action: FileAction::Keep, entries, direction };
            Ok(Self { action: change.check(env)?, ..change })
        };
        entries.chunk_by(|one, next| one.path == next.path).map(plan).collect()
    }

    /// What it would do to the file as that is now.
    pub fn check(&self, env: &Env) -> Result<FileAction, Error> {
        let before = file::read(&self.path)?;
        let after = self.outcome(env, before.as_deref())?;
        if before != after && file::is_read_only(&self.path) {
            return Err(self.refused(EditRefusal::ReadOnly));
        }
        Ok(match (&before, &after) {
            _ if before == after => FileAction::Keep,
            (None, _) => FileAction::Create,
            (_, None) => FileAction::Delete,
            _ => FileAction::Edit,
        })
    }

    /// Running agents rewrite their settings, so the edit is made to the file as it is now.
    pub fn apply(&self, env: &Env) -> Result<AppliedChange, Error> {
        for _ in 0..ATTEMPTS {
            let before = file::read(&self.path)?;
            let after = self.outcome(env, before.as_deref())?;
            let original = self.without_entries(env, before.as_deref())?;
            let old = before.as_deref().filter(|_| before != after);
            let backup = old.map(|text| file::back_up(env, &self.path, text)).transpose()?;
            if before != after && !file::replace(&self.path, before.as_deref(), after.as_deref())? {
                tracing::debug!(path = %self.path.display(), "the file changed during the edit; trying again");
                continue;
            }
            match (self.direction, after) {
                (SetupDirection::Add, after) if after == before => {}
                (SetupDirection::Add, Some(written)) => {
                    Receipt::new(original, &written).save(env, &self.path)?
                }
                _ => Receipt::forget(env, &self.path)?,
            }
            return Ok(AppliedChange { backup });
        }
        Err(Error::Busy { path: self.path.clone() })
    }

    fn outcome(&self, env: &Env, text: Option<&str>) -> Result<Option<String>, Error> {
        if self.direction == SetupDirection::Remove {
            return self.without_entries(env, text);
        }
        let add = |text: Option<String>, entry: &ConfigEntry| entry.added(text.as_deref()).map(Some);
        self.entries.iter().try_fold(text.map(str::to_owned), add).map_err(|reason| self.refused(reason))
    }

    /// A file that nobody has touched since set-up gets its old bytes back.
    fn without_entries(&self, env: &Env, text: Option<&str>) -> Result<Option<String>, Error> {
        if let Some(receipt) = Receipt::load(env, &self.path).filter(|receipt| receipt.is_of(text)) {
            return Ok(receipt.original);
        }
        let remove = |text: Option<String>, entry: &ConfigEntry| entry.removed(text.as_deref());
        self.entries.iter().try_fold(text.map(str::to_owned), remove).map_err(|reason| self.refused(reason))
    }

    fn refused(&self, reason: EditRefusal) -> Error {
        Error::Refused { path: self.path.clone(), reason }
    }
}
