//! Listing an agent's folders, where one unreadable entry must not hide the others.

use std::io;
use std::path::{Path, PathBuf};

use baton_os::fs::{Dir, FileKind, Stat, is_absent, native};
use foldhash::{HashMap, HashMapExt};

use super::{DirCache, Source};
use crate::Error;

/// An agent's sessions, and what kept any from being listed.
#[derive(Debug, Default)]
pub struct Discovery {
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
    pub dir_cache: DirCache,
}

/// A folder or a regular file.
#[derive(Debug)]
pub(crate) struct Node {
    pub name: String,
    pub path: PathBuf,
    /// All zero for a folder, which is not worth a system call.
    pub stat: Stat,
    is_dir: bool,
}

impl Node {
    /// Follows a link. `None` for a socket or the like.
    fn new(dir: &Path, handle: &Dir, name: &str, is_dir: bool) -> io::Result<Option<Self>> {
        let (kind, stat) = if is_dir { (FileKind::Dir, Stat::default()) } else { handle.stat_entry(name)? };
        let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + name.len());
        path.extend([dir, Path::new(name)]);
        let is_dir = kind == FileKind::Dir;
        Ok((is_dir || kind == FileKind::File).then(|| Self { name: name.to_owned(), path, stat, is_dir }))
    }

    pub fn is_dir(&self) -> bool {
        self.is_dir
    }

    /// The name without `ending`, if this is a file that has it.
    pub fn stem(&self, ending: &str) -> Option<&str> {
        self.name.strip_suffix(ending).filter(|_| !self.is_dir)
    }
}

impl Discovery {
    /// What `dir` holds, by name. A missing folder is empty.
    pub(crate) fn list(&mut self, dir: &Path) -> Vec<Node> {
        let dir = &*native(dir);
        let (mut nodes, Self { dir_cache, warnings, .. }) = (Vec::new(), self);
        let mut warn = |path: PathBuf, error: io::Error| {
            if !is_absent(&error) {
                warnings.push(Error::read(path)(error).describe());
            }
        };
        let mut read = || {
            let handle = Dir::open(dir)?;
            dir_cache.each(dir, handle.stat()?, &mut |name, is_dir| match Node::new(
                dir, &handle, name, is_dir,
            ) {
                Ok(node) => nodes.extend(node),
                Err(error) => warn(dir.join(name), error),
            })
        };
        if let Err(error) = read() {
            warn(dir.to_owned(), error);
        }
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

    /// The file at `path`, if there is one. It costs less than listing its folder.
    pub(crate) fn file(&mut self, path: PathBuf) -> Option<Node> {
        match Stat::at(&path) {
            Ok((FileKind::File, stat)) => {
                let name = path.file_name()?.to_str()?.to_owned();
                return Some(Node { name, path: native(&path).into(), stat, is_dir: false });
            }
            Err(error) if !is_absent(&error) => self.warn(&Error::read(path)(error)),
            Ok(_) | Err(_) => {}
        }
        None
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
        if best.len() == self.sources.len() {
            return;
        }
        let mut keep = vec![false; self.sources.len()];
        best.values().for_each(|index| keep[*index] = true);
        let losers = self.sources.iter().zip(&keep).filter(|(_, keep)| !**keep);
        let losers = losers.filter(|(source, _)| source.size > 0 && source.part.is_none());
        let losers: Vec<_> =
            losers.map(|(source, _)| (best[&*source.key], source.path().to_owned())).collect();
        for (best, path) in losers {
            let best = &mut self.sources[best];
            best.superseded.extend(best.part.is_none().then_some(path));
        }
        let mut keep = keep.into_iter();
        self.sources.retain(|_| keep.next() == Some(true));
    }
}
