//! Names that the sender's system allows and the receiver's does not.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::Error;
use crate::objects::output::records;
use crate::objects::temp_repo::TempRepo;
use crate::paths::{self, Case};
use crate::repo::Repo;

pub(super) fn check_system(all: impl Iterator<Item = Vec<u8>>) -> Result<(), Error> {
    let bad: BTreeSet<String> =
        all.filter(|path| !paths::fits_this_system(path)).map(|path| paths::show(&path)).collect();
    if bad.is_empty() { Ok(()) } else { Err(Error::BadNames { paths: bad.into_iter().collect() }) }
}

/// Where the disk ignores case, a new file in `tree` would overwrite one whose name differs only in that, or take the
/// place of such a folder.
pub(super) fn check_case(repo: &Repo<'_>, temp: &TempRepo<'_>, tree: &str) -> Result<(), Error> {
    let case @ Case::Ignored = repo.case()? else { return Ok(()) };
    let listed = temp.git.run(&["ls-tree", "-r", "-z", "--name-only", tree], b"")?;
    let changes = temp.diff(temp.or_empty(repo.head.as_ref()), tree)?;
    let added: HashSet<&[u8]> = changes.iter().filter(|it| it.old.is_none()).map(|it| &it.path[..]).collect();
    let files: HashMap<Vec<u8>, &[u8]> = records(&listed).map(|path| (case.key(path), path)).collect();
    let mut colliding = BTreeSet::new();
    for path in records(&listed) {
        let rivals =
            paths::parents(path).chain([path]).filter_map(|place| files.get(&case.key(place)).copied());
        for rival in rivals.filter(|rival| *rival != path && (added.contains(path) || added.contains(rival)))
        {
            colliding.extend([rival, path].map(paths::show));
        }
    }
    if colliding.is_empty() {
        Ok(())
    } else {
        Err(Error::SameNames { paths: colliding.into_iter().collect() })
    }
}
