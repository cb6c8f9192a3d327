//! Git LFS, which keeps a file's content beside git's objects, and only a pointer to it among them.
//!
//! Content that a commit adds is on no server until that commit is pushed, so it travels in the commits' pack.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use baton_os::FileError;
use baton_state::Env;
use sha2::{Digest, Sha256};

use crate::objects::output::{TreeEntry, path_of};
use crate::objects::temp_repo::TempRepo;
use crate::repo::Repo;
use crate::{Error, LfsFile, MAX_FILE_BYTES, MAX_TOTAL_BYTES, paths};

const MAX_POINTER_BYTES: u64 = 1_024;

pub(crate) struct Pointer {
    pub sha256: String,
    size: u64,
}

impl Pointer {
    /// The pointer that each of `entries` is, if it is one.
    pub fn in_each(temp: &TempRepo<'_>, entries: &[&TreeEntry]) -> Result<Vec<Option<Self>>, Error> {
        let sizes = temp.sizes(entries.iter().map(|entry| &entry.id))?;
        let is_small = |entry: &TreeEntry| {
            !entry.is_submodule() && sizes.get(&entry.id).is_some_and(|it| *it < MAX_POINTER_BYTES)
        };
        let small: Vec<&str> =
            entries.iter().filter(|entry| is_small(entry)).map(|entry| &*entry.id).collect();
        let mut found = Vec::new();
        temp.read(&small, |_, content| found.push(Self::parse(content)))?;
        let mut found = found.into_iter();
        Ok(entries.iter().map(|entry| if is_small(entry) { found.next()? } else { None }).collect())
    }

    fn parse(content: &[u8]) -> Option<Self> {
        let text =
            str::from_utf8(content).ok()?.strip_prefix("version https://git-lfs.github.com/spec/v1\n")?;
        let field = |start: &str| text.lines().find_map(|line| line.strip_prefix(start));
        let sha256 =
            field("oid sha256:").filter(|digits| digits.len() == 64 && hex::decode(digits).is_ok())?;
        Some(Self { sha256: sha256.to_owned(), size: field("size ")?.parse().ok()? })
    }

    /// Whether `file` has the content that this points to.
    pub fn matches(&self, file: File) -> io::Result<bool> {
        if file.metadata()?.len() != self.size {
            return Ok(false);
        }
        let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 20, file), Sha256::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            hasher.update(bytes);
            reader.consume(length);
        }
        Ok(hex::encode(hasher.finalize()) == self.sha256)
    }
}

/// The folder of a repository's LFS content.
pub(crate) struct Storage(pub PathBuf);

impl Storage {
    pub fn of(repo: &Repo<'_>) -> Result<Self, Error> {
        let shared = repo.root.join(path_of(&repo.git.run(&["rev-parse", "--git-common-dir"], b"")?));
        let own = repo.git.ask(&["config", "lfs.storage"])?;
        Ok(Self(shared.join(own.as_deref().unwrap_or("lfs")).join("objects")))
    }

    pub fn path(&self, sha256: &str) -> PathBuf {
        self.0.join(&sha256[..2]).join(&sha256[2..4]).join(sha256)
    }
}

/// Refuses content that is missing from the pack, or that no sender would have put there.
pub(crate) fn check(temp: &TempRepo<'_>, files: &[LfsFile]) -> Result<(), Error> {
    if files.is_empty() {
        return Ok(());
    }
    let sizes = temp.sizes(files.iter().map(|file| &file.blob))?;
    let size = |file: &LfsFile| sizes.get(&file.blob).filter(|size| **size <= MAX_FILE_BYTES);
    match files.iter().map(size).sum::<Option<u64>>() {
        Some(..=MAX_TOTAL_BYTES) => Ok(()),
        _ => Err(Error::refused("its Git LFS files are missing or too large")),
    }
}

/// Puts the content where `git lfs pull` finds it. Each is named by its own hash, so none can pass for another.
pub(crate) fn store(repo: &Repo<'_>, temp: &TempRepo<'_>, files: &[LfsFile]) -> Result<(), Error> {
    if files.is_empty() {
        return Ok(());
    }
    let (storage, mut stored) = (Storage::of(repo)?, Ok::<(), FileError>(()));
    temp.read(&files.iter().map(|file| &*file.blob).collect::<Vec<_>>(), |_, content| {
        let path = storage.path(&hex::encode(Sha256::digest(content)));
        if stored.is_ok() && !path.exists() {
            stored = baton_os::fs::replace(&path, content);
        }
    })?;
    Ok(stored?)
}

/// Has git check out again those of `files` that are still pointers. Their content is here, so nothing is downloaded.
pub(crate) fn fill_in(env: &Env, root: &Path, files: &[LfsFile]) -> Result<(), Error> {
    if files.is_empty() {
        return Ok(());
    }
    let repo = Repo::require(env, root)?;
    let storage = Storage::of(&repo)?;
    let list = |arguments: &[&str]| -> Result<HashSet<Vec<u8>>, Error> {
        Ok(repo.git.run(arguments, b"")?.split(|byte| *byte == 0).map(<[u8]>::to_vec).collect())
    };
    let (tracked, changed) = (list(&["ls-files", "-z"])?, list(&["ls-files", "-z", "--modified"])?);
    let is_pointer_to_stored = |file: &Path| {
        let is_small = file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() < MAX_POINTER_BYTES);
        let pointer = is_small.then(|| Pointer::parse(&fs::read(file).ok()?)).flatten();
        pointer.is_some_and(|it| storage.path(&it.sha256).metadata().is_ok_and(|file| file.len() == it.size))
    };
    let mut pointers = Vec::new();
    for path in files.iter().filter_map(|file| paths::unquote(&file.path)) {
        let file = paths::on_disk(root, &path);
        if tracked.contains(&path) && !changed.contains(&path) && is_pointer_to_stored(&file) {
            // Git leaves alone a file that matches the index.
            fs::remove_file(&file).map_err(FileError::at("remove", &file))?;
            pointers.push(path);
        }
    }
    let git = repo.git.var("GIT_LFS_SKIP_SMUDGE", "0");
    git.call(&["checkout-index", "--index", "-z", "--stdin"], &paths::joined(&pointers))
}
