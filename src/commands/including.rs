use std::path::PathBuf;

use baton_app::AppError;
use baton_git::CodeState;

use crate::Context;
use crate::language::say;

pub fn pack<T>(
    context: &Context,
    include: &[PathBuf],
    may_ask: bool,
    pack: impl FnMut(Vec<PathBuf>) -> Result<T, AppError>,
    code_of: impl Fn(&T) -> Option<&CodeState>,
) -> Result<T, AppError> {
    let (packed, hint) = context.app.pack_including(include, may_ask, context, pack, code_of)?;
    hint.iter().for_each(|hint| context.ui.hint(&say(hint)));
    Ok(packed)
}
