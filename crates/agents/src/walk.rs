//! Listing an agent's folders, where one unreadable entry must not hide the others.

use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;
use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use serde::{Deserialize, Serialize};

use crate::{Discovery, Error, Source};

/// The cheapest way to open a folder whose files are to be looked at.
#[cfg(target_os = "linux")]
const ONLY_LOOK: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const ONLY_LOOK: OFlags = OFlags::RDONLY;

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
        Self {
            len: metadata.len(),
            inode: metadata.ino(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    fn of_raw(stat: &rustix::fs::Stat) -> Self {
        Self {
            len: stat.st_size as u64,
            inode: stat.st_ino as u64,
            modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }

    pub fn modified(&self) -> Timestamp {
        Timestamp::from_nanosecond(self.modified.into()).unwrap_or_default()
    }

    /// Never true on a file system whose times are too coarse to say.
    pub fn is_older_than(&self, age: Duration) -> bool {
        let is_precise = self.changed % 10_000_000 != 0;
        is_precise
            && Timestamp::now().as_nanosecond() - i128::from(self.changed) > age.as_nanos().cast_signed()
    }
}

fn nanoseconds(seconds: i64, part: i64) -> i64 {
    seconds.saturating_mul(1_000_000_000).saturating_add(part)
}

impl Node {
    /// Follows a link. `None` for a socket or the like.
    fn new(dir: &Path, handle: &OwnedFd, name: &str, is_dir: bool) -> io::Result<Option<Self>> {
        let raw = (!is_dir).then(|| rustix::fs::statat(handle, name, AtFlags::empty())).transpose()?;
        let kind = raw.map_or(FileType::Directory, |raw| FileType::from_raw_mode(raw.st_mode));
        let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + name.len());
        path.extend([dir, Path::new(name)]);
        let stat = raw.as_ref().map(Stat::of_raw).unwrap_or_default();
        Ok((kind.is_dir() || kind.is_file()).then(|| Self {
            name: name.to_owned(),
            path,
            stat,
            is_dir: kind.is_dir(),
        }))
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
        let (mut nodes, Self { listings, warnings, .. }) = (Vec::new(), self);
        let mut warn = |path: PathBuf, error: io::Error| {
            if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                warnings.push(Error::read(path)(error).describe());
            }
        };
        let mut read =
            || {
                let handle =
                    rustix::fs::open(dir, ONLY_LOOK | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
                listings.each(dir, Stat::of_raw(&rustix::fs::fstat(&handle)?), &mut |name, is_dir| {
                    match Node::new(dir, &handle, name, is_dir) {
                        Ok(node) => nodes.extend(node),
                        Err(error) => warn(dir.join(name), error),
                    }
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
        best.into_values().for_each(|index| keep[index] = true);
        let mut keep = keep.into_iter();
        self.sources.retain(|_| keep.next() == Some(true));
    }
}
