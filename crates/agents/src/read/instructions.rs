//! The files in which a project tells an agent how to work. Each agent reads its own.

use std::path::{Path, PathBuf};

use baton_state::Env;

use crate::read::side_file;
use crate::{Agent, Discovery};

const MAX_NAMED: usize = 12;

impl Agent {
    /// The files that `sources` read in `cwd` and that this agent does not, as paths from `cwd`. `root` is
    /// that of the project.
    pub fn unread_instructions(self, env: &Env, sources: &[Self], root: &Path, cwd: &Path) -> Vec<String> {
        let mut dirs: Vec<&Path> = cwd.ancestors().take_while(|dir| dir.starts_with(root)).collect();
        dirs.reverse();
        let read: Vec<String> =
            self.0.reader.instruction_files(env, &dirs).iter().map(|path| side_file::text(path)).collect();
        let is_unread = |path: &PathBuf| {
            let (text, name) =
                (side_file::text(path), path.file_name().unwrap_or_default().to_string_lossy());
            // One file is often a link to the other, a copy of it, or a line that imports it.
            let has_own_words = text.lines().any(|line| !line.trim().is_empty() && !line.starts_with('@'));
            has_own_words && !read.iter().any(|other| *other == text || other.contains(&format!("@{name}")))
        };
        let mut unread: Vec<PathBuf> =
            sources.iter().flat_map(|agent| agent.0.reader.instruction_files(env, &dirs)).collect();
        unread.sort();
        unread.dedup();
        let shown = |path: PathBuf| path.strip_prefix(cwd).unwrap_or(&path).to_string_lossy().into_owned();
        unread.into_iter().filter(is_unread).take(MAX_NAMED).map(shown).collect()
    }
}

/// Those of `names` that are in any of `dirs`.
pub(crate) fn all_of(dirs: &[&Path], names: &[&str]) -> Vec<PathBuf> {
    dirs.iter()
        .flat_map(|dir| names.iter().map(|name| dir.join(name)))
        .filter(|path| path.is_file())
        .collect()
}

/// In each of `dirs`, the first of `names` that is there.
pub(crate) fn first_of(dirs: &[&Path], names: &[&str]) -> Vec<PathBuf> {
    dirs.iter().filter_map(|dir| all_of(&[dir], names).into_iter().next()).collect()
}

/// The files with this `ending` in the `folder` of any of `dirs`, and up to two folders further down.
pub(crate) fn below(dirs: &[&Path], folder: &str, ending: &str) -> Vec<PathBuf> {
    let files = dirs.iter().flat_map(|dir| Discovery::default().list_deep(&dir.join(folder), 2));
    files.filter(|file| file.stem(ending).is_some()).map(|file| file.path).collect()
}
