//! Listing an agent's folders, where one unreadable entry must not hide the others.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Error, Found, Source};

#[derive(Debug)]
pub(crate) struct Node {
    pub name: String,
    pub path: PathBuf,
    pub metadata: Metadata,
}

impl Node {
    pub fn is_dir(&self) -> bool {
        self.metadata.is_dir()
    }

    /// The name without `ending`, if this is a regular file that has it.
    pub fn stem(&self, ending: &str) -> Option<&str> {
        self.name.strip_suffix(ending).filter(|_| self.metadata.is_file())
    }
}

impl Found {
    /// What `dir` holds, by name, with links followed. A missing folder is empty.
    pub(crate) fn list(&mut self, dir: &Path) -> Vec<Node> {
        let mut nodes = Vec::new();
        let entries = match fs::read_dir(dir) {
            Ok(entries) => entries,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return nodes;
            }
            Err(error) => {
                self.warn(&Error::read(dir)(error));
                return nodes;
            }
        };
        for entry in entries.flatten() {
            let path = entry.path();
            match entry.metadata().and_then(|own| if own.is_symlink() { path.metadata() } else { Ok(own) }) {
                Ok(metadata) => {
                    nodes.push(Node {
                        name: entry.file_name().to_string_lossy().into_owned(),
                        path,
                        metadata,
                    });
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => self.warn(&Error::read(path)(error)),
            }
        }
        nodes.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        nodes
    }

    /// The files in `dir` and in folders up to `depth` below it.
    pub(crate) fn list_deep(&mut self, dir: &Path, depth: usize) -> Vec<Node> {
        let mut files = Vec::new();
        for node in self.list(dir) {
            match (node.is_dir(), depth) {
                (false, _) => files.push(node),
                (true, 0) => {}
                (true, _) => files.append(&mut self.list_deep(&node.path, depth - 1)),
            }
        }
        files
    }

    pub(crate) fn warn(&mut self, error: &Error) {
        self.warnings.push(error.describe());
    }

    /// Of sources with one key, keeps the one that ranks highest, or the first among equals.
    pub(crate) fn keep_best<R: Ord>(&mut self, rank: impl Fn(&Source) -> R) {
        let mut best: HashMap<&str, usize> = HashMap::with_capacity(self.sources.len());
        for (index, source) in self.sources.iter().enumerate() {
            let holder = best.entry(&source.key).or_insert(index);
            if *holder != index && rank(source) > rank(&self.sources[*holder]) {
                *holder = index;
            }
        }
        let mut keep = vec![false; self.sources.len()];
        best.into_values().for_each(|index| keep[index] = true);
        let mut keep = keep.into_iter();
        self.sources.retain(|_| keep.next() == Some(true));
    }
}
