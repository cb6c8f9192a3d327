//! A clone that was made with `--filter` has only the files that it has checked out, and fetches others when they are
//! needed. Those that an apply needs are fetched here, since every other command is kept off the network.

use std::time::Duration;

use crate::repo::Repo;
use crate::{CodeState, Error, paths};

const TIMEOUT: Duration = Duration::from_mins(10);

pub(super) fn fetch_base(repo: &Repo<'_>, state: &CodeState) -> Result<(), Error> {
    let marks = r"^(remote\..*\.promisor|extensions\.partialclone)$";
    if repo.git.ask(&["config", "--get-regexp", marks])?.is_none() {
        return Ok(());
    }
    let git =
        repo.git.clone().connecting("file:git:http:https:ssh").var("GIT_NO_LAZY_FETCH", "0").within(TIMEOUT);
    let from =
        repo.head.clone().map_or_else(|| git.text(&["hash-object", "-t", "tree", "--stdin"], b""), Ok)?;
    let fetch = |commit: &String| {
        // To count the changed lines, git fetches both sides of each file, all at once.
        git.call(&["diff-tree", "-r", "--shortstat", "--no-renames", &from, commit, "--"], b"")?;
        // A sparse checkout may lack those that the patches change too.
        let patched =
            state.listed().filter_map(|path| paths::unquote(path)).filter(|path| !path.contains(&b'\n'));
        let input: Vec<u8> =
            patched.flat_map(|path| [commit.as_bytes(), b":", &path, b"\n"].concat()).collect();
        git.call(&["cat-file", "--batch-check"], &input)
    };
    state.required().try_for_each(fetch).map_err(|error| match error {
        Error::Git { message, .. } => Error::NotFetched { message },
        other => other,
    })
}
