//! Listing an agent's folders, where one unreadable entry must not hide the others.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use baton_os::fs::{Dir, FileKind, Stat, is_absent, native};
use foldhash::{HashMap, HashMapExt};

use super::{DirCache, Source};
use crate::Error;

/// The sessions of some agents, and what kept any from being listed.
#[derive(Debug, Default)]
pub struct Discovery {
    /// A reader only adds to these. It changes no others than its [`Self::own_sources`].
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
    pub dir_cache: DirCache,
    /// How many of the sources were there before the current reader started.
    pub(super) earlier: usize,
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
    /// `None` for a socket or the like.
    fn new(dir: &Path, name: &str, kind: FileKind, stat: Stat) -> Option<Self> {
        let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + name.len());
        path.extend([dir, Path::new(name)]);
        let is_dir = kind == FileKind::Dir;
        (is_dir || kind == FileKind::File).then(|| Self { name: name.to_owned(), path, stat, is_dir })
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
    /// It reads no folder that is as `dir_cache` last saw it.
    pub fn new(dir_cache: DirCache) -> Self {
        // Room that is never used costs nothing, and a list that grows is copied to fresh memory each time.
        Self { sources: Vec::with_capacity(dir_cache.names()), dir_cache, ..Self::default() }
    }

    /// Those that the current reader has added.
    pub(crate) fn own_sources(&mut self) -> &mut [Source] {
        &mut self.sources[self.earlier..]
    }

    /// What `dir` holds, by name. A missing folder is empty.
    pub(crate) fn list(&mut self, dir: &Path) -> Vec<Node> {
        self.open(dir).map(|(_, nodes)| nodes).unwrap_or_default()
    }

    fn open(&mut self, dir: &Path) -> Option<(Dir, Vec<Node>)> {
        let dir = &*native(dir);
        let opened = Dir::open(dir).and_then(|handle| Ok((handle.stat()?, handle)));
        let (stat, handle) =
            opened.map_err(|error| warn_unless_absent(&mut self.warnings, dir, error)).ok()?;
        let nodes = self.nodes(dir, stat, |name| handle.stat_entry(name));
        Some((handle, nodes))
    }

    /// What a folder in `parent` holds. To open it would cost more than to look at a few files through its parent.
    fn list_through(&mut self, parent: &Dir, folder: &Node) -> Vec<Node> {
        let mut relative = format!("{}{MAIN_SEPARATOR}", folder.name);
        let stat_entry = |name: &str| {
            relative.replace_range(folder.name.len() + 1.., name);
            parent.stat_entry(&relative)
        };
        match parent.stat_entry(&folder.name) {
            Ok((FileKind::Dir, stat)) => return self.nodes(&folder.path, stat, stat_entry),
            Ok(_) => {}
            Err(error) => warn_unless_absent(&mut self.warnings, &folder.path, error),
        }
        Vec::new()
    }

    /// `stat` is that of `dir` itself.
    fn nodes(
        &mut self,
        dir: &Path,
        stat: Stat,
        mut stat_entry: impl FnMut(&str) -> io::Result<(FileKind, Stat)>,
    ) -> Vec<Node> {
        let mut nodes = Vec::new();
        let listed = self.dir_cache.each(dir, stat, &mut |name, is_dir| match if is_dir {
            Ok((FileKind::Dir, Stat::default()))
        } else {
            stat_entry(name)
        } {
            Ok((kind, stat)) => nodes.extend(Node::new(dir, name, kind, stat)),
            Err(error) => warn_unless_absent(&mut self.warnings, &dir.join(name), error),
        });
        listed.unwrap_or_else(|error| warn_unless_absent(&mut self.warnings, dir, error));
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
        let Some((handle, nodes)) = self.open(dir) else { return };
        for node in nodes {
            match (node.is_dir, depth) {
                (false, _) => visit(self, node),
                (true, 0) => {}
                (true, 1) => {
                    let files = self.list_through(&handle, &node).into_iter().filter(|node| !node.is_dir);
                    files.for_each(|file| visit(self, file));
                }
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
            Ok(_) => {}
            Err(error) => warn_unless_absent(&mut self.warnings, &path, error),
        }
        None
    }

    pub(crate) fn warn(&mut self, error: &Error) {
        self.warnings.push(error.describe());
    }

    /// Of its own sources with one key, keeps the one that ranks highest, or the first among equals.
    pub(crate) fn keep_best<R: Ord>(&mut self, rank: impl Fn(&Source) -> R) {
        let sources = self.own_sources();
        let mut best: HashMap<&str, usize> = HashMap::with_capacity(sources.len());
        for (index, source) in sources.iter().enumerate() {
            let holder = best.entry(&source.key).or_insert(index);
            if *holder != index && rank(source) > rank(&sources[*holder]) {
                *holder = index;
            }
        }
        if best.len() == sources.len() {
            return;
        }
        let mut keep = vec![false; sources.len()];
        best.values().for_each(|index| keep[*index] = true);
        let losers = sources.iter().zip(&keep).filter(|(_, keep)| !**keep);
        let losers = losers.filter(|(source, _)| source.size > 0 && source.part.is_none());
        let losers: Vec<_> =
            losers.map(|(source, _)| (best[&*source.key], source.path().to_owned())).collect();
        for (best, path) in losers {
            let best = &mut sources[best];
            best.superseded.extend(best.part.is_none().then_some(path));
        }
        let mut keep = std::iter::repeat_n(true, self.earlier).chain(keep);
        self.sources.retain(|_| keep.next() == Some(true));
    }
}

fn warn_unless_absent(warnings: &mut Vec<String>, path: &Path, error: io::Error) {
    if !is_absent(&error) {
        warnings.push(Error::read(path)(error).describe());
    }
}
