//! The files that hold the code, in formats that plain git reads.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use baton_state::Env;

use super::repo::Repo;
use super::run::{Git, lines};
use super::scratch::{TempRepo, outcome};
use super::screen::OutgoingFilter;
use super::{CodeState, Error, MAX_PART_BYTES, ObjectFormat};

pub(super) const COMMITS: &str = "commits.bundle";
pub(super) const STAGED: &str = "staged.patch";
pub(super) const UNSTAGED: &str = "unstaged.patch";
pub(super) const UNTRACKED: &str = "untracked.patch";
const PATCHES: [&str; 3] = [STAGED, UNSTAGED, UNTRACKED];

/// Every name that a part can have, in the order in which they apply.
pub const PARTS: [&str; 4] = [COMMITS, STAGED, UNSTAGED, UNTRACKED];

const DIFF: [&str; 6] = ["diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-renames"];

/// No patch shows a secret that its files held before, in its context or in a line that it removes.
pub(super) fn write(
    repo: &Repo<'_>,
    scratch: &TempRepo<'_>,
    state: &CodeState,
    trees: &[String; 4],
    screen: &OutgoingFilter<'_>,
    dir: &Path,
) -> Result<(), Error> {
    std::fs::create_dir_all(dir).map_err(Error::io("create", dir))?;
    let create = |name| {
        let (path, mut options) = (dir.join(name), OpenOptions::new());
        options
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(&path)
            .map_err(Error::io("write", &path))
    };
    if let Some(head) = state.commits.last() {
        let mut file = create(COMMITS)?;
        file.write_all(&header(state, &head.id)).map_err(Error::io("write", dir.join(COMMITS)))?;
        // Left to choose for itself, git may pack more than was screened.
        let objects =
            repo.git.run(&["rev-list", "--objects", "--no-object-names", "--stdin"], &range(state))?;
        scratch.git.copy(&["pack-objects", "-q", "--stdout", "--delta-base-offset"], &objects, &mut file)?;
    }
    let (mut git, mut diff) = (scratch.git.clone(), DIFF.to_vec());
    if screen.has_earlier_secrets {
        // The heading of a hunk quotes a line too.
        git = git.setting("diff.default.xfuncname", "a^");
        diff.push("--unified=0");
    }
    for (at, name) in PATCHES.into_iter().enumerate().filter(|(_, name)| state.parts().contains(name)) {
        let (mut file, from, to) = (create(name)?, &trees[at], &trees[at + 1]);
        let changes = scratch.diff(from, to)?;
        let cleaned = scratch.tree(from, &outcome(changes.iter().filter(|it| screen.removes_secret(it))))?;
        let as_binary = scratch.git.clone().setting("diff.default.binary", "true");
        let first = [&DIFF[..], &[from, &cleaned, "--"]].concat();
        as_binary.stream(&first, Git::input(b"")?, |patch| copy_without_old_content(patch, &mut file))?;
        git.copy(&[&diff[..], &[&cleaned, to, "--"]].concat(), b"", &mut file)?;
    }
    Ok(())
}

/// A binary patch has a hunk that makes the new file, and then one that makes the old, which git can do without.
fn copy_without_old_content(patch: &mut dyn BufRead, to: &mut dyn Write) -> io::Result<()> {
    let (mut hunks, mut to) = (0, io::BufWriter::new(to));
    for line in patch.split(b'\n') {
        let line = line?;
        if line.starts_with(b"diff --git ") {
            hunks = 0;
        } else if line.starts_with(b"literal ") || line.starts_with(b"delta ") {
            hunks += 1;
        }
        if hunks < 2 {
            to.write_all(&line).and_then(|()| to.write_all(b"\n"))?;
        }
    }
    to.flush()
}

/// The commits that travel, for `rev-list --stdin`.
pub(super) fn range(state: &CodeState) -> Vec<u8> {
    lines(state.required().map(|id| format!("^{id}")).chain(state.head.clone()))
}

/// `git bundle create` needs a ref for the head, and there may be none.
fn header(state: &CodeState, head: &str) -> Vec<u8> {
    let version = match state.object_format {
        ObjectFormat::Sha1 => "# v2 git bundle",
        ObjectFormat::Sha256 => "# v3 git bundle\n@object-format=sha256",
    };
    let required: String = state.required().map(|id| format!("-{id} \n")).collect();
    format!("{version}\n{required}{head} HEAD\n\n").into()
}

pub(super) fn open(dir: &Path, name: &str) -> Result<File, Error> {
    let path = dir.join(name);
    let found = path.symlink_metadata().map_err(Error::io("read", &path))?;
    if !found.is_file() || found.len() > MAX_PART_BYTES {
        return Err(Error::refused(format!("{name} is not a file of at most {} MiB", MAX_PART_BYTES >> 20)));
    }
    File::open(&path).map_err(Error::io("read", &path))
}

/// Checks the commits' objects as `git fsck` would, and stores them in `scratch`.
pub(super) fn unbundle(scratch: &TempRepo<'_>, state: &CodeState, dir: &Path) -> Result<(), Error> {
    if state.commits.is_empty() {
        return Ok(());
    }
    let mut file = open(dir, COMMITS)?;
    skip_header(&mut file).map_err(|error| Error::refused(format!("{COMMITS}: {error}")))?;
    let drain = |out: &mut dyn BufRead| io::copy(out, &mut io::sink()).map(drop);
    scratch.git.stream(&["index-pack", "--stdin", "--strict"], file, drain).map_err(Error::blame(COMMITS))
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

/// Writes what the parts hold, as patches: each commit, then the rest as it is. The bytes are the files'
/// own, so they are not safe for a terminal. Commits are shown if a repository at `dir` has their base.
pub fn describe(
    env: &Env,
    dir: &Path,
    state: &CodeState,
    parts_dir: &Path,
    out: &mut dyn Write,
) -> Result<(), Error> {
    state.validate()?;
    let parts_dir = env.cwd().join(parts_dir);
    for name in state.parts() {
        writeln!(out, "==> {name} <==").map_err(Error::io("show", name))?;
        if name != COMMITS {
            io::copy(&mut open(&parts_dir, name)?, out).map_err(Error::io("show", name))?;
            continue;
        }
        let repo = match Repo::require(env, dir).and_then(|repo| repo.require_base(state).map(|()| repo)) {
            Ok(repo) => repo,
            Err(error) => {
                writeln!(out, "The commits cannot be shown: {error}").map_err(Error::io("show", name))?;
                continue;
            }
        };
        let scratch = TempRepo::new(&repo)?;
        unbundle(&scratch, state, &parts_dir)?;
        for commit in &state.commits {
            describe_commit(&scratch, &commit.id, out)?;
        }
    }
    Ok(())
}

/// A commit carries its new files whole and nothing of the old ones, so a diff would show too little and
/// too much: a secret that it removes, for one.
fn describe_commit(scratch: &TempRepo<'_>, id: &str, out: &mut dyn Write) -> Result<(), Error> {
    let summary =
        ["diff-tree", "-r", "--root", "--always", "-c", "--name-status", "--pretty=fuller", id, "--"];
    scratch.git.copy(&summary, b"", out)?;
    let parents = scratch.git.text(&["rev-parse", &format!("{id}^@")], b"")?;
    let files = scratch.introduced(&parents.lines().map(str::to_owned).collect::<Vec<_>>(), id)?;
    let tree = scratch.tree(&scratch.empty_tree, &outcome(&files))?;
    scratch.git.copy(&[&DIFF[..], &[&scratch.empty_tree, &tree, "--"]].concat(), b"", out)
}
