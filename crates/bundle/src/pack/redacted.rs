//! Writes a session and its code into the folder of a draft, with every secret removed from both.

use std::path::{Path, PathBuf};

use baton_agents::{Source, Summary};
use baton_git::CodeState;
use baton_session::{Redactor, SubagentChange};
use baton_state::Env;

use super::{NoCode, PackOptions, transcript};
use crate::manifest::{CODE, SESSION};
use crate::{Error, SessionContents};

/// What is known of the session and the code that were written.
pub(super) struct Redacted {
    pub summary: Summary,
    pub contents: SessionContents,
    pub subagent_changes: Vec<SubagentChange>,
    /// The checkpoint that this work went on from.
    pub predecessor: Option<String>,
    pub directory: Option<PathBuf>,
    pub code: Option<CodeState>,
    pub no_code: Option<NoCode>,
}

impl Redacted {
    /// Also redacts the note and the additions of `options`, in place.
    pub fn write(
        env: &Env,
        source: &Source,
        options: &mut PackOptions<'_>,
        folder: &Path,
    ) -> Result<Self, Error> {
        let (mut original, mut redactor) = baton_history::open_with_secrets(env, source)?;
        if !original.summary.has_conversation {
            return Err(Error::Empty { path: original.summary.session.path });
        }
        baton_history::place_in_task(env, source, &mut original.summary);
        let mut subagent_changes = baton_history::subagent_changes(env, source, &mut original.summary);
        let subagents = baton_history::subagents(env, source, &original.summary).len();
        let directory = options.directory.take().or(original.summary.session.cwd.as_ref().map(PathBuf::from));
        let predecessor = predecessor(env, &mut original.summary);

        options.note.take_if(|note| note.trim().is_empty());
        let mut edit_the_rest = |edit: &mut dyn FnMut(&mut String)| {
            options.note.iter_mut().for_each(&mut *edit);
            options.additions.edit_text(edit);
            subagent_changes.iter_mut().for_each(|change| edit(&mut change.path));
        };
        // Before, so that the session loses the secrets that these give away; after, the other way round.
        edit_the_rest(&mut |text| redactor.text(text));
        redactor.session(&mut original.summary.session);
        let mut contents = transcript::write(&folder.join(SESSION), &mut original, &mut redactor)?;
        edit_the_rest(&mut |text| redactor.text(text));
        (contents.redactions, contents.subagents_left_out) = (redactor.secrets(), subagents);
        drop((original.outline, original.bodies));

        let directory = directory.map(|directory| env.resolve(&directory));
        let known = redactor.known();
        let captured =
            || capture(env, directory.as_deref(), &folder.join(CODE), &options.include, &mut redactor);
        let (code, no_code) = match options.with_code.then(captured).transpose()? {
            Some(Ok(code)) => (Some(code), None),
            other => (None, other.and_then(Result::err)),
        };
        // A secret that only a file gives away may stand bare in the session too.
        if redactor.known() > known {
            edit_the_rest(&mut |text| redactor.repeats(text));
            transcript::edit_text(&folder.join(SESSION), &mut |text| redactor.repeats(text))?;
            contents.redactions = redactor.secrets();
        }
        let summary = original.summary;
        Ok(Self { summary, contents, subagent_changes, predecessor, directory, code, no_code })
    }
}

/// A database that cannot be read costs only a warning.
fn predecessor(env: &Env, summary: &mut Summary) -> Option<String> {
    baton_handoff::last_checkpoint(env, &summary.session).unwrap_or_else(|error| {
        summary.warnings.push(baton_state::describe(&error));
        None
    })
}

fn capture(
    env: &Env,
    directory: Option<&Path>,
    folder: &Path,
    include: &[PathBuf],
    redactor: &mut Redactor,
) -> Result<Result<CodeState, NoCode>, Error> {
    let Some(directory) = directory else { return Ok(Err(NoCode::NoDirectory)) };
    if !directory.is_dir() {
        return Ok(Err(NoCode::Missing(directory.to_owned())));
    }
    baton_os::fs::create_private_dir(folder)?;
    match baton_git::capture(env, directory, folder, include, redactor) {
        Err(baton_git::Error::NoGit) => Ok(Err(NoCode::NoGit)),
        other => Ok(other?.ok_or_else(|| NoCode::NoRepository(directory.to_owned()))),
    }
}
