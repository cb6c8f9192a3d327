//! Listing an agent's folders, where one unreadable entry must not hide the others.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Error, Found, Source};

/// A folder or a regular file.
#[derive(Debug)]
pub(crate) struct Node {
    pub name: String,
    pub path: PathBuf,
    /// All zero for a folder, which is not worth a system call.
    pub stat: Stat,
    is_dir: bool,
}

/// What tells one state of a file from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stat {
    pub len: u64,
    pub inode: u64,
    /// In nanoseconds. The second catches a tool that rewrites a file and puts the first back.
    modified: i64,
    changed: i64,
}

impl Stat {
    pub fn of(metadata: &Metadata) -> Self {
        let nanoseconds =
            |seconds: i64, part: i64| seconds.saturating_mul(1_000_000_000).saturating_add(part);
        Self {
            len: metadata.len(),
            inode: metadata.ino(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    pub fn modified(&self) -> Timestamp {
        Timestamp::from_nanosecond(self.modified.into()).unwrap_or_default()
    }
}

impl Node {
    /// Follows a link. `None` for a socket or the like.
    fn new(dir: &Path, entry: &DirEntry) -> io::Result<Option<Self>> {
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + name.len());
        path.extend([dir.as_os_str(), &name]);
        let name = name.into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
        if kind.is_dir() {
            return Ok(Some(Self { name, path, stat: Stat::default(), is_dir: true }));
        }
        let metadata = if kind.is_symlink() { path.metadata() } else { entry.metadata() }?;
        let is_dir = metadata.is_dir();
        Ok((is_dir || metadata.is_file()).then(|| Self { name, path, stat: Stat::of(&metadata), is_dir }))
    }

    pub fn is_dir(&self) -> bool {
        self.is_dir
    }

    /// The name without `ending`, if this is a file that has it.
    pub fn stem(&self, ending: &str) -> Option<&str> {
        self.name.strip_suffix(ending).filter(|_| !self.is_dir)
    }
}

impl Found {
    /// What `dir` holds, by name. A missing folder is empty.
    pub(crate) fn list(&mut self, dir: &Path) -> Vec<Node> {
        let mut nodes = Vec::new();
        match fs::read_dir(dir) {
            Ok(entries) => {
                for entry in entries.flatten() {
                    match Node::new(dir, &entry) {
                        Ok(node) => nodes.extend(node),
                        Err(error) if error.kind() == ErrorKind::NotFound => {}
                        Err(error) => self.warn(&Error::read(entry.path())(error)),
                    }
                }
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => self.warn(&Error::read(dir)(error)),
        }
        nodes.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        nodes
    }

    /// The files in `dir` and in folders up to `depth` below it.
    pub(crate) fn list_deep(&mut self, dir: &Path, depth: usize) -> Vec<Node> {
        let mut files = Vec::new();
        self.walk(dir, depth, &mut |_, file| files.push(file));
        files
    }

    /// The same, one at a time.
    pub(crate) fn walk(&mut self, dir: &Path, depth: usize, visit: &mut dyn FnMut(&mut Self, Node)) {
        for node in self.list(dir) {
            match (node.is_dir, depth) {
                (false, _) => visit(self, node),
                (true, 0) => {}
                (true, _) => self.walk(&node.path, depth - 1, visit),
            }
        }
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
