//! Writes a session in the neutral form, redacted, one event at a time.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use baton_agents::{Transcript, neutral};
use baton_os::FileError;
use baton_session::{Body, EventLoader, Kind, Redactor};

use crate::{Error, SessionContents};

pub(crate) fn write(
    path: &Path,
    transcript: &mut Transcript,
    redactor: &mut Redactor,
) -> Result<SessionContents, Error> {
    let known = redactor.known();
    let contents = copy(path, transcript, &mut |body| redactor.event(body))?;
    // A secret that was found only now may stand bare in an earlier event, and in the title.
    if redactor.known() > known {
        edit_text(path, &mut |text| redactor.repeats(text))?;
    }
    Ok(contents)
}

/// Rewrites a session that [`write`] has written.
pub(crate) fn edit_text(path: &Path, edit: &mut dyn FnMut(&mut String)) -> Result<(), Error> {
    let first = path.with_extension("first");
    baton_os::fs::rename(path, &first)?;
    let mut again = neutral::source(&first, path)?.open()?;
    let session = &mut again.summary.session;
    [&mut session.title, &mut session.branch].into_iter().flatten().for_each(&mut *edit);
    copy(path, &mut again, &mut |body| body.edit_text(&mut |_, text| edit(text)))?;
    Ok(std::fs::remove_file(&first).map_err(FileError::at("remove", first))?)
}

fn copy(
    path: &Path,
    transcript: &mut Transcript,
    edit: &mut dyn FnMut(&mut Body),
) -> Result<SessionContents, Error> {
    let Transcript { summary, outline, bodies, .. } = transcript;
    let mut out = BufWriter::new(File::create(path).map_err(FileError::at("write", path))?);
    neutral::write_header(&mut out, &summary.session).map_err(FileError::at("write", path))?;
    let mut contents = SessionContents::default();
    for entry in &outline.entries {
        *match entry.kind() {
            Kind::Prompt => &mut contents.prompts,
            Kind::Reply => &mut contents.replies,
            Kind::Tool => &mut contents.tool_calls,
            Kind::Notice => &mut contents.notices,
            Kind::Compaction => &mut contents.summaries,
            Kind::Reasoning => &mut contents.reasoning_left_out,
        } += 1;
        if entry.kind() != Kind::Reasoning {
            let mut event = bodies.load(entry)?;
            edit(&mut event.body);
            contents.images += event.body.images().len();
            neutral::write_event(&mut out, &event).map_err(FileError::at("write", path))?;
        }
    }
    out.flush().map_err(FileError::at("write", path))?;
    Ok(contents)
}
