//! Lets the user send a file that would be left out because it holds a secret.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use baton_git::{CodeState, LeftOut, in_repository};

use crate::prompter::confirm_if_possible;
use crate::{App, AppError, Message, Prompter, message};

/// With more such files than this, the user names those that they want.
const MAX_QUESTIONS: usize = 8;

impl App {
    /// Packs with the files in `include`. If other files were left out and `may_ask`, it asks about each, and
    /// packs again with those that the user wants. If it could not ask, it returns a hint to show.
    pub(crate) fn pack_including<T>(
        &self,
        include: &[PathBuf],
        may_ask: bool,
        prompter: &dyn Prompter,
        mut pack: impl FnMut(Vec<PathBuf>) -> Result<T, AppError>,
        code_of: impl Fn(&T) -> Option<&CodeState>,
    ) -> Result<(T, Option<Message>), AppError> {
        let named: Vec<PathBuf> = include.iter().flat_map(|path| self.meanings(path)).collect();
        let packed = pack(named.clone())?;
        let Some(code) = code_of(&packed) else { return Ok((packed, None)) };
        // A mistyped path would otherwise pass unnoticed.
        for path in include.iter().filter(|path| !self.was_included(path, code)) {
            prompter.warn(message!("include-unneeded", path = path.display()));
        }
        let files = includable(code);
        let hint = (!files.is_empty()).then(|| message!("hint-include"));
        if !may_ask || self.is_inside_agent() || files.len() > MAX_QUESTIONS {
            return Ok((packed, hint));
        }
        let mut wanted = Vec::new();
        for (path, left_out) in files {
            match confirm_if_possible(prompter, message!("include-question", what = left_out), "--include")? {
                Some(is_wanted) => wanted.extend(is_wanted.then_some(path)),
                None => return Ok((packed, hint)),
            }
        }
        Ok((if wanted.is_empty() { packed } else { pack([named, wanted].concat())? }, None))
    }

    /// A path starts from the current folder. If nothing is there, it may also start from the repository's
    /// root, as the paths that baton prints do. The first meaning stays, for a file that only a commit has.
    fn meanings(&self, path: &Path) -> Vec<PathBuf> {
        let from_root = Path::new(":").join(path);
        let is_from_root = !path.starts_with(":")
            && self.env.resolve(path).symlink_metadata().is_err()
            && self.name_in_repository(&from_root) != self.name_in_repository(path);
        [path.to_owned()].into_iter().chain(is_from_root.then_some(from_root)).collect()
    }

    /// git quotes a name that is not ASCII, so such a name gets the benefit of the doubt.
    fn was_included(&self, path: &Path, code: &CodeState) -> bool {
        let mut names = self.meanings(path).into_iter().map(|path| self.name_in_repository(&path));
        names.any(|name| code.included.iter().any(|included| included.contains(&name) || !name.is_ascii()))
    }

    fn name_in_repository(&self, path: &Path) -> String {
        String::from_utf8_lossy(&in_repository(&self.env, &self.env.project_root(), path)).into_owned()
    }
}

/// Each file once, although several commits may have held it back.
fn includable(code: &CodeState) -> Vec<(PathBuf, &LeftOut)> {
    let mut seen = HashSet::new();
    let files = code.left_out.iter().filter_map(|left_out| Some((left_out.includable()?, left_out)));
    files.filter(|(path, _)| seen.insert(path.clone())).collect()
}
