//! The names in folders, remembered between runs.
//!
//! Reading folders is a third of the time of a search. A folder's times move whenever a name in it
//! does, so while they stand still the old names are good. The files themselves are always looked at.

use std::io;
use std::path::Path;
use std::time::Duration;

use baton_os::fs::{Stat, path_to_bytes};
use baton_session::text::hash;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// The system's clock for files moves in steps, so a change this recent could be followed by another
/// with the same time.
const SETTLED: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DirCache {
    /// By a hash of the path.
    folders: HashMap<u64, Listing>,
    #[serde(skip)]
    has_news: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Listing {
    stat: Stat,
    /// In order, each followed by NUL, and a folder's by `/` before that.
    names: String,
    #[serde(skip)]
    is_used: bool,
}

impl DirCache {
    /// Nothing, if the bytes are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let whole = bytes.split_first_chunk().filter(|(sum, rest)| u64::from_le_bytes(**sum) == hash(rest));
        whole.and_then(|(_, rest)| postcard::from_bytes(rest).ok()).unwrap_or_default()
    }

    /// Only the folders that were listed in this run.
    pub fn to_bytes(&self) -> Vec<u8> {
        let used: HashMap<_, _> = self.folders.iter().filter(|(_, listing)| listing.is_used).collect();
        let bytes = postcard::to_stdvec(&used).unwrap_or_default();
        [&hash(&bytes).to_le_bytes(), &bytes[..]].concat()
    }

    /// How many names it knows, which is about the most sources that will be found.
    pub(super) fn names(&self) -> usize {
        self.folders.values().map(|listing| memchr::memchr_iter(0, listing.names.as_bytes()).count()).sum()
    }

    /// Whether any folder had to be read.
    pub fn has_news(&self) -> bool {
        self.has_news
    }

    /// Visits each name in `dir`, in order, with whether it is known to be a folder. `stat` is the
    /// folder's own. Names that are not UTF-8 are no agent's, and are passed over.
    pub(crate) fn each(
        &mut self,
        dir: &Path,
        stat: Stat,
        visit: &mut dyn FnMut(&str, bool),
    ) -> io::Result<()> {
        let mut visit_all = |names: &str| {
            let names = names.split_terminator('\0');
            names.for_each(|name| visit(name.trim_end_matches('/'), name.ends_with('/')));
        };
        let key = hash(path_to_bytes(dir));
        if let Some(known) = self.folders.get_mut(&key).filter(|known| known.stat == stat) {
            known.is_used = true;
            visit_all(&known.names);
            return Ok(());
        }
        let may_keep = stat.is_older_than(SETTLED);
        let names = read(dir)?;
        visit_all(&names);
        if may_keep {
            self.has_news = true;
            self.folders.insert(key, Listing { stat, names, is_used: true });
        }
        Ok(())
    }
}

fn read(dir: &Path) -> io::Result<String> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(dir)? {
        let entry = entry?;
        let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
        names.extend(entry.file_name().into_string().map(|name| (name, if is_dir { "/\0" } else { "\0" })));
    }
    names.sort_unstable();
    Ok(names.iter().flat_map(|(name, ending)| [name, *ending]).collect())
}
