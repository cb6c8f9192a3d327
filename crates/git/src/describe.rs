//! Shows the code that a bundle holds, for a person to read before it is sent or applied.

use std::io::{self, Write};
use std::path::Path;

use baton_os::FileError;
use baton_state::Env;

use crate::objects::output::{TreeEntries, TreeEntry};
use crate::objects::temp_repo::{TempRepo, outcome};
use crate::parts::{DIFF, open, unbundle};
use crate::repo::Repo;
use crate::state::COMMITS;
use crate::{CodeState, Error, LfsFile, paths};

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
        writeln!(out, "==> {name} <==").map_err(FileError::at("show", name))?;
        if name != COMMITS {
            io::copy(&mut open(&parts_dir, name)?, out).map_err(FileError::at("show", name))?;
            continue;
        }
        let repo = match Repo::require(env, dir).and_then(|repo| repo.require_base(state).map(|()| repo)) {
            Ok(repo) => repo,
            Err(error) => {
                writeln!(out, "The commits cannot be shown: {error}").map_err(FileError::at("show", name))?;
                continue;
            }
        };
        let temp = TempRepo::new(&repo)?;
        unbundle(&temp, state, &parts_dir)?;
        for commit in &state.commits {
            describe_commit(&temp, &commit.id, out)?;
        }
        let entry =
            |file: &LfsFile| Some((paths::unquote(&file.path)?, TreeEntry::new("100644", &file.blob)));
        describe_files(&temp, &state.lfs_files.iter().filter_map(entry).collect(), out)?;
    }
    Ok(())
}

/// A commit carries its new files whole and nothing of the old ones, so a diff would show too little and
/// too much: a secret that it removes, for one.
fn describe_commit(temp: &TempRepo<'_>, id: &str, out: &mut dyn Write) -> Result<(), Error> {
    let summary =
        ["diff-tree", "-r", "--root", "--always", "-c", "--name-status", "--pretty=fuller", id, "--"];
    temp.git.copy(&summary, b"", out)?;
    let parents = temp.git.text(&["rev-parse", &format!("{id}^@")], b"")?;
    let files = temp.introduced(&parents.lines().map(str::to_owned).collect::<Vec<_>>(), id)?;
    describe_files(temp, &outcome(&files), out)
}

fn describe_files(temp: &TempRepo<'_>, files: &TreeEntries, out: &mut dyn Write) -> Result<(), Error> {
    let tree = temp.tree(&temp.empty_tree, files)?;
    temp.git.copy(&[&DIFF[..], &[&temp.empty_tree, &tree, "--"]].concat(), b"", out)
}
