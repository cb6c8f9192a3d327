//! Where an entry is in a store.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{PROJECTS, names};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EntryPlace {
    pub project: String,
    pub folder: String,
}

impl EntryPlace {
    pub fn dir(&self, root: &Path) -> PathBuf {
        root.join(PROJECTS).join(&self.project).join(&self.folder)
    }

    pub fn is_inside(&self) -> bool {
        names::is_one_name(&self.project) && names::is_one_name(&self.folder)
    }

    pub fn is_taken(&self, root: &Path) -> bool {
        self.dir(root).symlink_metadata().is_ok()
    }
}

impl fmt::Display for EntryPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.project, self.folder)
    }
}
