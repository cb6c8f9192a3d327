//! Lets the user send a file that would be left out for holding a secret.

use std::collections::HashSet;
use std::path::PathBuf;

use baton_app::{App, AppError};
use baton_git::{CodeState, in_repository};

use crate::Context;
use crate::language::t;
use crate::ui::ask;

/// With more such files than this, the user names those that they want.
const MAX_QUESTIONS: usize = 8;

/// Packs with the files in `include`. If others were left out and `may_ask`, it asks about each, and packs
/// again with those that the user wants.
pub fn pack<T>(
    context: &Context,
    include: &[PathBuf],
    may_ask: bool,
    mut pack: impl FnMut(Vec<PathBuf>) -> Result<T, AppError>,
    code_of: impl Fn(&T) -> Option<&CodeState>,
) -> Result<T, AppError> {
    let packed = pack(include.to_vec())?;
    let Some(code) = code_of(&packed) else { return Ok(packed) };
    warn_of_unneeded(context, include, code);
    let mut seen = HashSet::new();
    let mut files: Vec<_> =
        code.left_out.iter().filter_map(|each| Some((each.includable()?, each))).collect();
    files.retain(|(path, _)| seen.insert(path.clone()));
    if !may_ask || !ask::is_possible() || context.app.is_inside_agent() || files.len() > MAX_QUESTIONS {
        files.first().iter().for_each(|_| context.ui.hint(&t!("hint-include")));
        return Ok(packed);
    }
    let mut wanted = include.to_vec();
    for (path, left_out) in files {
        if ask::confirm(&t!("include-question", what = left_out), "--include")? {
            wanted.push(path);
        }
    }
    if wanted.len() > include.len() { pack(wanted) } else { Ok(packed) }
}

/// A slip in a path would otherwise pass unnoticed.
fn warn_of_unneeded(
    Context { app: App { env, .. }, ui, .. }: &Context,
    include: &[PathBuf],
    code: &CodeState,
) {
    let is_needed = |path: &&PathBuf| {
        let name = String::from_utf8_lossy(&in_repository(env, &env.project_root(), path)).into_owned();
        code.included.iter().any(|included| included.contains(&name) || !name.is_ascii())
    };
    let unneeded = include.iter().filter(|path| !is_needed(path));
    ui.warn(&unneeded.map(|path| t!("include-unneeded", path = path.display())).collect::<Vec<_>>());
}
