//! Checks files out so that a private key among them is never readable by another user.

use std::collections::HashSet;
use std::path::Path;

use baton_session::text::decode;
use baton_session::{Redactor, scan};

use super::incoming::Incoming;
use crate::objects::output::{TreeChange, TreeEntries, TreeEntry};
use crate::run::Git;
use crate::{Error, MAX_FILE_BYTES, paths};

/// Git takes a new file's mode from the umask alone, and only an alias can set that for one command.
const PRIVATE_GIT: &str = "with-private-umask";

/// Changes the files and the index of `git` from the tree `from` to the incoming files.
///
/// The keys are first written as empty files, so that their folders get the usual mode.
pub(super) fn write_files(
    git: &Git<'_>,
    root: &Path,
    incoming: &Incoming<'_>,
    from: &str,
) -> Result<(), Error> {
    let without_keys = incoming.temp.tree(&incoming.files, &emptied_keys(incoming, from)?)?;
    git.call(&["read-tree", "-m", "-u", from, &without_keys], b"")?;
    if without_keys == incoming.files {
        return Ok(());
    }
    if baton_os::platform::IS_WINDOWS {
        // There is no umask, and git would give the files their folder's ACL.
        for TreeChange { path, new, .. } in incoming.temp.diff(&without_keys, &incoming.files)? {
            let Some(TreeEntry { id, .. }) = new else { continue };
            let content = incoming.temp.git.run(&["cat-file", "blob", &id], b"")?;
            baton_os::fs::replace(&paths::on_disk(root, &path), &content)?;
        }
        return Ok(());
    }
    let git = git.clone().setting(format!("alias.{PRIVATE_GIT}"), "!umask 077 && git");
    git.call(&[PRIVATE_GIT, "read-tree", "-m", "-u", &without_keys, &incoming.files], b"")
}

/// An empty file for each private key that the sender included, and that `from` does not have yet.
fn emptied_keys(incoming: &Incoming<'_>, from: &str) -> Result<TreeEntries, Error> {
    let Incoming { temp, state, files, .. } = incoming;
    let mut keys = TreeEntries::new();
    if state.included.is_empty() {
        return Ok(keys);
    }
    let included: HashSet<&String> = state.included.iter().collect();
    let changes = temp.diff(from, files)?;
    let mut candidates: Vec<_> = changes
        .iter()
        .filter(|change| included.contains(&paths::show(&change.path)))
        .filter_map(|change| Some((change, change.new.as_ref()?)))
        .filter(|(_, entry)| !entry.is_link() && !entry.is_submodule())
        .collect();
    let sizes = temp.sizes(candidates.iter().map(|(_, entry)| &entry.id))?;
    candidates.retain(|(_, entry)| sizes.get(&entry.id).is_some_and(|size| *size <= MAX_FILE_BYTES));

    let empty = temp.alone.text(&["hash-object", "-w", "--stdin"], b"")?;
    let ids: Vec<&str> = candidates.iter().map(|(_, entry)| entry.id.as_str()).collect();
    let mut candidates = candidates.iter();
    temp.read(&ids, |_, content| {
        if let Some((change, entry)) = candidates.next()
            && holds_private_key(&change.file_name(), content)
        {
            keys.insert(change.path.clone(), Some(TreeEntry { mode: entry.mode.clone(), id: empty.clone() }));
        }
    })?;
    Ok(keys)
}

fn holds_private_key(name: &str, content: &[u8]) -> bool {
    scan::is_key_file(name, content)
        || Redactor::default().find(&decode(content)).iter().any(|(_, kind)| *kind == "private-key")
}
