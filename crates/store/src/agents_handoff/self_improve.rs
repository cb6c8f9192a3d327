//! `self-improve`: the entries whose brief is too short for their session.

use schemars::JsonSchema;
use serde::Serialize;

use crate::format::BRIEF;
use crate::format::disk::read_text;
use crate::format::layout::{self, ListedEntry};
use crate::{Error, Store};

/// A session of so many prompts and replies needs a brief of so many characters.
const LONG_SESSION: i64 = 40;
const SHORT_BRIEF: usize = 800;

/// A long session with a short brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ShortBrief {
    pub id: String,
    pub project: String,
    pub turns: i64,
    pub brief_chars: usize,
}

impl Store<'_> {
    pub fn short_briefs(&self) -> Result<Vec<ShortBrief>, Error> {
        let _lock = self.lock_for_reading()?;
        let mut thin = Vec::new();
        for ListedEntry { place, manifest } in layout::all(self.root())? {
            let count = |class| manifest.get("counts")[class].as_i64().unwrap_or_default();
            let turns = count("USER").saturating_add(count("AGENT"));
            if turns >= LONG_SESSION {
                let brief_chars = read_text(&place.dir(self.root()).join(BRIEF))?.chars().count();
                let found = ShortBrief { id: place.folder, project: place.project, turns, brief_chars };
                thin.extend((brief_chars < SHORT_BRIEF).then_some(found));
            }
        }
        Ok(thin)
    }
}
