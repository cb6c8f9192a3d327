//! How a checkout's index and files differ from its HEAD.

use baton_os::FileError;

use crate::objects::output::{self, TreeEntries, TreeEntry, records};
use crate::objects::temp_repo::TempRepo;
use crate::repo::Repo;
use crate::run::{Git, lines};
use crate::{Error, paths};

#[derive(Default)]
pub struct CheckoutStatus {
    pub staged: TreeEntries,
    /// The files that differ from the index or are in conflict, each with what the index has.
    pub unstaged: TreeEntries,
    /// A nested repository ends in `/`.
    pub untracked: Vec<Vec<u8>>,
}

impl CheckoutStatus {
    pub(crate) fn of(git: &Git<'_>) -> Result<Self, Error> {
        Self::read(git, &["--untracked-files=all", "--ignore-submodules=none"])
    }

    /// Only what an apply could overwrite: it never enters a submodule.
    pub(crate) fn tracked(git: &Git<'_>) -> Result<Self, Error> {
        Self::read(git, &["--untracked-files=no", "--ignore-submodules=all"])
    }

    fn read(git: &Git<'_>, options: &[&str]) -> Result<Self, Error> {
        let output =
            git.run(&[&["status", "--porcelain=v2", "-z", "--no-renames"], options].concat(), b"")?;
        Self::parse(&output).ok_or_else(|| Error::unreadable("status"))
    }

    /// Of `status --porcelain=v2 -z --no-renames`.
    pub fn parse(output: &[u8]) -> Option<Self> {
        let mut status = Self::default();
        for record in records(output) {
            let count = match record.first() {
                Some(b'1') => 8,
                Some(b'u') => 10,
                _ => 1,
            };
            let mut pieces = record.splitn(count + 1, |byte| *byte == b' ');
            let fields: Vec<_> =
                pieces.by_ref().take(count).filter_map(|field| str::from_utf8(field).ok()).collect();
            let path = pieces.next().unwrap_or_default().to_vec();
            match fields[..] {
                ["1", letters, _, _, mode, _, _, id] => {
                    if !letters.starts_with('.') {
                        status.staged.insert(path.clone(), TreeEntry::new(mode, id));
                    }
                    if !letters.ends_with('.') {
                        status.unstaged.insert(path, TreeEntry::new(mode, id));
                    }
                }
                ["u", _, _, _, our_mode, _, _, _, our_id, _] => {
                    status.unstaged.insert(path, TreeEntry::new(our_mode, our_id));
                }
                ["?"] => status.untracked.push(path),
                ["#"] => {}
                _ => return None,
            }
        }
        Some(status)
    }

    pub fn changed(&self) -> Vec<String> {
        let unstaged = self.unstaged.keys().filter(|path| !self.staged.contains_key(*path));
        self.staged.keys().chain(unstaged).map(|path| paths::show(path)).collect()
    }
}

/// The file or link at `path`, if git would see one there.
pub(crate) fn file_at(repo: &Repo<'_>, path: &[u8]) -> Result<Option<std::fs::Metadata>, FileError> {
    let stat = |part| match paths::on_disk(&repo.root, part).symlink_metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(FileError::at("read", paths::on_disk(&repo.root, path))),
    };
    for parent in paths::parents(path) {
        if !stat(parent)?.is_some_and(|found| found.is_dir()) {
            return Ok(None);
        }
    }
    Ok(stat(path)?.filter(|found| !found.is_dir()))
}

/// Stores `files` in `temp` as `git add` would. Each comes with what the index has for it, which
/// decides its line endings, and its mode where the file system has none.
pub(crate) fn store(repo: &Repo<'_>, temp: &TempRepo<'_>, files: &TreeEntries) -> Result<TreeEntries, Error> {
    if files.is_empty() {
        return Ok(TreeEntries::new());
    }
    let known = temp.sizes(files.values().flatten().map(|entry| &entry.id))?;
    if !known.is_empty() {
        // The same pack may be made twice, and on Windows git cannot replace one that it has open.
        let name =
            format!("objects/pack/{}", temp.path("objects/pack").read_dir().map_or(0, Iterator::count));
        temp.git.call(&["pack-objects", "-q", "--window=0", &name], &lines(known.keys()))?;
    }
    let git = repo.git.clone().var("GIT_OBJECT_DIRECTORY", temp.path("objects")).index(&temp.path("files"));
    git.call(&["read-tree", "--empty"], b"")?;
    temp.put(&git, files)?;
    git.call(&["update-index", "--add", "--replace", "-z", "--stdin"], &paths::joined(files.keys()))?;
    let listed = git.run(&["ls-files", "--stage", "-z"], b"")?;
    let stored = output::index(&listed).ok_or_else(|| Error::unreadable("ls-files"))?;
    Ok(stored.into_iter().map(|(path, entry)| (path.into(), Some(entry))).collect())
}
