//! What was learnt of large sessions that the index has not read. To describe a session takes a pass over
//! its whole file, and someone who never searches must not pay for that at every command.

use std::collections::HashMap;
use std::path::PathBuf;

use baton_agents::{Source, Summary};
use baton_os::fs;

use super::Folder;
use super::record::stamp_of;

/// A smaller file is described as fast as it is looked up.
const MIN_BYTES: u64 = 256 << 10;
/// Less reading than this is not worth a write.
const WORTH_SAVING: u64 = 64 << 20;
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug)]
pub(crate) struct SummaryCache {
    path: PathBuf,
    /// By the stamp of the source. `None` until one is asked for.
    known: Option<HashMap<u64, Summary>>,
    unsaved_bytes: u64,
}

impl SummaryCache {
    pub fn new(folder: &Folder) -> Self {
        Self { path: folder.summary_cache_file(), known: None, unsaved_bytes: 0 }
    }

    pub fn of(&mut self, source: &Source) -> Option<Summary> {
        (source.size >= MIN_BYTES).then(|| self.known().get(&stamp_of(source)).cloned())?
    }

    pub fn add(&mut self, source: &Source, summary: &Summary) {
        if source.size >= MIN_BYTES {
            self.known().insert(stamp_of(source), summary.clone());
            self.unsaved_bytes += source.size;
        }
    }

    /// Keeps only what is still true of `sources`.
    pub fn save_if_worth_it(&mut self, sources: &[Source]) {
        let Some(known) = self.known.as_ref().filter(|_| self.unsaved_bytes >= WORTH_SAVING) else { return };
        let current = sources.iter().filter_map(|source| known.get_key_value(&stamp_of(source)));
        let bytes = postcard::to_stdvec(&current.collect::<HashMap<_, _>>()).unwrap_or_default();
        // It is only a cache, and the home may be read-only.
        drop(fs::replace(&self.path, &bytes));
        self.unsaved_bytes = 0;
    }

    fn known(&mut self) -> &mut HashMap<u64, Summary> {
        let load = || postcard::from_bytes(&fs::read_at_most(&self.path, MAX_FILE_BYTES).ok()?).ok();
        self.known.get_or_insert_with(|| load().unwrap_or_default())
    }
}
