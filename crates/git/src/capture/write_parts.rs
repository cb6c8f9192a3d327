//! Writes the files that hold the code.

use std::io::{self, BufRead, Write};
use std::path::Path;

use baton_os::FileError;
use baton_os::fs::{open_private, truncate};

use super::filter::OutgoingFilter;
use crate::objects::temp_repo::{TempRepo, outcome};
use crate::parts::{DIFF, range};
use crate::repo::Repo;
use crate::run::{Git, lines};
use crate::state::{COMMITS, STAGED, UNSTAGED, UNTRACKED};
use crate::{CodeState, Error, ObjectFormat};

const PATCHES: [&str; 3] = [STAGED, UNSTAGED, UNTRACKED];

/// No patch shows a secret that its files held before, in its context or in a line that it removes.
pub(super) fn write_parts(
    repo: &Repo<'_>,
    temp: &TempRepo<'_>,
    state: &CodeState,
    trees: &[String; 4],
    outgoing: &OutgoingFilter<'_>,
    dir: &Path,
) -> Result<(), Error> {
    std::fs::create_dir_all(dir).map_err(FileError::at("create", dir))?;
    let create = |name| {
        let path = dir.join(name);
        let file = open_private(&path)?;
        truncate(&file, 0).map(|()| file).map_err(FileError::at("write", &path))
    };
    if let Some(head) = state.commits.last() {
        let mut file = create(COMMITS)?;
        file.write_all(&header(state, &head.id)).map_err(FileError::at("write", dir.join(COMMITS)))?;
        // Left to choose for itself, git may pack more than was checked for secrets.
        let mut objects =
            repo.git.run(&["rev-list", "--objects", "--no-object-names", "--stdin"], &range(state))?;
        objects.extend(lines(state.lfs_files.iter().map(|file| &file.blob)));
        temp.git.copy(&["pack-objects", "-q", "--stdout", "--delta-base-offset"], &objects, &mut file)?;
    }
    let (mut git, mut diff) = (temp.git.clone(), DIFF.to_vec());
    if outgoing.has_earlier_secrets {
        // The heading of a hunk quotes a line too.
        git = git.setting("diff.default.xfuncname", "a^");
        diff.push("--unified=0");
    }
    for (at, name) in PATCHES.into_iter().enumerate().filter(|(_, name)| state.parts().contains(name)) {
        let (mut file, from, to) = (create(name)?, &trees[at], &trees[at + 1]);
        let changes = temp.diff(from, to)?;
        let cleaned = temp.tree(from, &outcome(changes.iter().filter(|it| outgoing.removes_secret(it))))?;
        let as_binary = temp.git.clone().setting("diff.default.binary", "true");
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

/// `git bundle create` needs a ref for the head, and there may be none.
fn header(state: &CodeState, head: &str) -> Vec<u8> {
    let version = match state.object_format {
        ObjectFormat::Sha1 => "# v2 git bundle",
        ObjectFormat::Sha256 => "# v3 git bundle\n@object-format=sha256",
    };
    let required: String = state.required().map(|id| format!("-{id} \n")).collect();
    format!("{version}\n{required}{head} HEAD\n\n").into()
}
