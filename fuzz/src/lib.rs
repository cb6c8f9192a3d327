//! A fuzz target for each parser that baton wrote. `scripts/fuzz` runs them.
//!
//! A target must not panic on any input. Where a signature or a checksum would stop the fuzzer at the
//! door, the target makes a valid one.
//!
//! This crate is internal to baton and is not a public API.
#![allow(clippy::unwrap_used, reason = "a target fails by panicking")]

mod bundles;
mod git;
mod history;
mod links;
mod names;
mod sessions;
mod store;
mod texts;

use std::fs;
use std::path::{Path, PathBuf};

use baton_state::{Env, Settings};
use tempfile::TempDir;

pub struct Target {
    pub name: &'static str,
    pub seeds: fn(&Home) -> Vec<Vec<u8>>,
    /// Whether the input was accepted.
    pub run: fn(&Home, &[u8]) -> bool,
}

pub const TARGETS: &[Target] = &[
    sessions::READERS,
    sessions::QUERIES,
    history::SEGMENTS,
    history::COPIES,
    history::CURSORS,
    bundles::ARCHIVE,
    bundles::PARTS,
    git::OUTPUT,
    git::PATHS,
    git::GITHUB,
    git::SHARES,
    links::INVITATION,
    links::FRAMES,
    links::SERVICES,
    links::ANSWERS,
    names::INBOX,
    names::CARDS,
    names::SEALED,
    names::FILES,
    texts::TEXT,
    texts::SETTINGS,
    store::STORE,
];

/// A temporary home with every agent's fixtures.
pub struct Home {
    env: Env,
    settings: Settings,
    _dir: TempDir,
}

impl Default for Home {
    fn default() -> Self {
        let dir = tempfile::tempdir().unwrap();
        baton_testkit::install(dir.path());
        let env = Env::isolated(dir.path()).with_var(baton_os::platform::TEMP_VARIABLE, dir.path());
        Self { env, settings: Settings::default(), _dir: dir }
    }
}

impl Home {
    fn write(&self, relative: &str, bytes: &[u8]) -> PathBuf {
        let path = self.env.home().join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

fn in_repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// Every file at or below `path`, in order.
fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else {
        return path.exists().then(|| path.to_owned()).into_iter().collect();
    };
    let mut found: Vec<_> = entries.flat_map(|entry| files(&entry.unwrap().path())).collect();
    found.sort();
    found
}

fn seeds(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A target whose seeds are refused would never reach the code that it is for.
    #[test]
    fn every_seed_is_accepted_and_no_past_find_panics() {
        for target in TARGETS {
            let home = Home::default();
            for (number, seed) in (target.seeds)(&home).iter().enumerate() {
                assert!((target.run)(&home, seed), "{} refused seed {number}", target.name);
            }
            for find in files(&in_repository("fuzz/finds").join(target.name)) {
                (target.run)(&home, &fs::read(find).unwrap());
            }
        }
    }
}
