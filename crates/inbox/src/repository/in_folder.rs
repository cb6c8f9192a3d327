//! A repository in a folder. Its end of a fetch or a push runs here, as the user, so nothing in it is let run.

use std::path::Path;

use baton_git::run::Git;
use baton_os::FileError;
use baton_state::Env;

use crate::Error;

/// Git takes these from the command alone: it passes no setting on to a repository in a folder.
pub(super) const RECEIVE_PACK: &str = "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false \
    -c core.alternateRefsCommand=true -c receive.autoGC=false -c receive.denyCurrentBranch=refuse receive-pack";
pub(super) const UPLOAD_PACK: &str =
    "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack";

pub(crate) fn is_missing(folder: &Path) -> bool {
    folder.read_dir().map_or(!folder.exists(), |mut files| files.next().is_none())
}

/// Whoever is in the folder's group can write to it. The folder above must exist, since it may be a share that is
/// not mounted.
pub(crate) fn create(env: &Env, folder: &Path) -> Result<(), Error> {
    if !folder.exists() {
        std::fs::create_dir(folder).map_err(FileError::at("create", folder))?;
    }
    let init = ["init", "--quiet", "--bare", "--shared=group", "--template=", "--initial-branch=main"];
    Git::new(env, folder).call(&init, b"")?;
    Ok(())
}
