//! Chooses the Git LFS content that travels with the commits. It is screened as any other file is.

use std::collections::HashSet;
use std::fs::File;
use std::io;

use super::filter::OutgoingFilter;
use crate::lfs::{Pointer, Storage};
use crate::objects::output::{TreeChange, TreeEntry};
use crate::objects::temp_repo::TempRepo;
use crate::repo::Repo;
use crate::{CodeState, Error, LeftOutReason, LfsFile, MAX_FILE_BYTES, paths};

/// `index` is the tree that the staged changes lead to.
pub(super) fn choose(
    repo: &Repo<'_>,
    temp: &TempRepo<'_>,
    outgoing: &mut OutgoingFilter<'_>,
    index: &str,
    state: &mut CodeState,
) -> Result<(), Error> {
    let storage = Storage::of(repo)?;
    if !storage.0.is_dir() {
        return Ok(());
    }
    let changes = temp.diff(temp.or_empty(state.base.as_ref()), index)?;
    // The content of a file that was only moved has been pushed.
    let pushed: HashSet<&String> = changes.iter().flat_map(|change| &change.old).map(|old| &old.id).collect();
    let (paths, entries): (Vec<_>, Vec<_>) = changes
        .iter()
        .filter_map(|it| Some((&it.path, it.new.as_ref().filter(|new| !pushed.contains(&new.id))?)))
        .unzip();
    for (path, pointer) in paths.into_iter().zip(Pointer::in_each(temp, &entries)?) {
        // Content that is not here is on the server.
        let Some(content) = pointer.and_then(|pointer| File::open(storage.path(&pointer.sha256)).ok()) else {
            continue;
        };
        let mut objection = Some((LeftOutReason::LfsContent, None));
        if !state.commits.is_empty() && content.metadata().is_ok_and(|it| it.len() <= MAX_FILE_BYTES) {
            let id = temp
                .alone
                .stream(&["hash-object", "-w", "--stdin"], content, |out| io::read_to_string(out))?;
            let blob = id.trim_end().to_owned();
            let new = TreeEntry::new("100644", &blob);
            objection =
                outgoing.objections(&[TreeChange { path: path.clone(), old: None, new }], &[])?.remove(0);
            state.lfs_files.extend(objection.is_none().then(|| LfsFile { path: paths::show(path), blob }));
        }
        state.left_out.extend(objection.map(|objection| outgoing.name(path, objection)));
    }
    Ok(())
}
