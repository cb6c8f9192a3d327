//! Reads the files that hold the code. They are in formats that plain git reads.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::Path;

use baton_os::FileError;

use crate::objects::temp_repo::TempRepo;
use crate::run::lines;
use crate::state::COMMITS;
use crate::{CodeState, Error, MAX_PART_BYTES};

/// The command that prints a patch which `git apply` takes, whatever the files hold.
pub(crate) const DIFF: [&str; 6] = ["diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-renames"];

/// The commits that travel, for `rev-list --stdin`.
pub(crate) fn range(state: &CodeState) -> Vec<u8> {
    lines(state.required().map(|id| format!("^{id}")).chain(state.head.clone()))
}

pub(crate) fn open(dir: &Path, name: &str) -> Result<File, Error> {
    let path = dir.join(name);
    let found = path.symlink_metadata().map_err(FileError::at("read", &path))?;
    if !found.is_file() || found.len() > MAX_PART_BYTES {
        return Err(Error::refused(format!("{name} is not a file of at most {} MiB", MAX_PART_BYTES >> 20)));
    }
    Ok(File::open(&path).map_err(FileError::at("read", &path))?)
}

/// Checks the commits' objects as `git fsck` would, and stores them in `temp`.
pub(crate) fn unbundle(temp: &TempRepo<'_>, state: &CodeState, dir: &Path) -> Result<(), Error> {
    if state.commits.is_empty() {
        return Ok(());
    }
    let mut file = open(dir, COMMITS)?;
    skip_header(&mut file).map_err(|error| Error::refused(format!("{COMMITS}: {error}")))?;
    let drain = |out: &mut dyn BufRead| io::copy(out, &mut io::sink()).map(drop);
    temp.git.stream(&["index-pack", "--stdin", "--strict"], file, drain).map_err(Error::blame(COMMITS))
}

/// The header's ids and refs are never used: the signed state has them.
fn skip_header(file: &mut File) -> io::Result<()> {
    let mut start = Vec::new();
    (&*file).take(1 << 20).read_to_end(&mut start)?;
    let end = header_len(&start).ok_or_else(|| io::Error::other("it is not a git bundle"))?;
    file.seek(SeekFrom::Start(end as u64)).map(drop)
}

/// Where the pack starts in a git bundle.
pub fn header_len(start: &[u8]) -> Option<usize> {
    let is_bundle = start.starts_with(b"# v2 git bundle\n") || start.starts_with(b"# v3 git bundle\n");
    start.windows(2).position(|pair| pair == b"\n\n").filter(|_| is_bundle).map(|at| at + 2)
}
