//! Reads what git's commands print. `None` is output of another shape than the command's.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use baton_os::fs::path_from_bytes;

/// What a tree or an index has at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub mode: String,
    pub id: String,
}

impl TreeEntry {
    /// None for the zeros with which git says that nothing is there.
    pub(crate) fn new(mode: &str, id: &str) -> Option<Self> {
        (mode != "000000").then(|| Self { mode: mode.into(), id: id.into() })
    }

    pub(crate) fn is_link(&self) -> bool {
        self.mode == "120000"
    }

    pub(crate) fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

/// What to put at each path. None removes it.
pub type TreeEntries = BTreeMap<Vec<u8>, Option<TreeEntry>>;

#[derive(Clone, Debug)]
pub struct TreeChange {
    pub path: Vec<u8>,
    pub old: Option<TreeEntry>,
    pub new: Option<TreeEntry>,
}

impl TreeChange {
    pub(crate) fn file_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.path.rsplit(|byte| *byte == b'/').next().unwrap_or_default())
    }
}

/// Of `diff-tree -z --no-renames`. Each comes with its commit, which only `--stdin` names.
pub fn changes(output: &[u8]) -> Option<Vec<(String, TreeChange)>> {
    let (mut records, mut commit, mut changes) = (records(output), "", Vec::new());
    while let Some(record) = records.next() {
        let record = str::from_utf8(record).ok()?;
        let Some(fields) = record.strip_prefix(':') else {
            commit = record.trim();
            continue;
        };
        let [old_mode, mode, old_id, id, _] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (old, new) = (TreeEntry::new(old_mode, old_id), TreeEntry::new(mode, id));
        changes.push((commit.to_owned(), TreeChange { path: records.next()?.into(), old, new }));
    }
    Some(changes)
}

/// Of `ls-tree -z`.
pub fn tree(output: &[u8]) -> Option<Vec<(&[u8], TreeEntry)>> {
    listing(output, 2)
}

/// Of `ls-files --stage -z`.
pub fn index(output: &[u8]) -> Option<Vec<(&[u8], TreeEntry)>> {
    listing(output, 1)
}

fn listing(output: &[u8], id_column: usize) -> Option<Vec<(&[u8], TreeEntry)>> {
    let entry = |record: &[u8], tab: usize| {
        let fields: Vec<_> = str::from_utf8(&record[..tab]).ok()?.split(' ').collect();
        TreeEntry::new(fields.first()?, fields.get(id_column)?)
    };
    records(output)
        .map(|record| {
            let tab = record.iter().position(|byte| *byte == b'\t')?;
            Some((&record[tab + 1..], entry(record, tab)?))
        })
        .collect()
}

/// Of `worktree list --porcelain -z`: each checkout, with the ref that it is on.
pub fn worktrees(output: &[u8]) -> Vec<(PathBuf, Option<String>)> {
    let mut found = Vec::new();
    for record in records(output) {
        if let Some(path) = record.strip_prefix(b"worktree ") {
            found.push((path_of(path), None));
        } else if let Some((name, last)) = record.strip_prefix(b"branch ").zip(found.last_mut()) {
            last.1 = Some(String::from_utf8_lossy(name).into());
        }
    }
    found
}

pub(crate) fn path_of(line: &[u8]) -> PathBuf {
    path_from_bytes(line.strip_suffix(b"\n").unwrap_or(line))
}

/// The records of a command's `-z`.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|record| record.strip_suffix(&[0]).unwrap_or(record))
}
