//! What is about to leave in a bundle, as the user sees it before `pack` or `send` acts.

use std::path::PathBuf;

use baton_bundle::{Draft, Manifest, SessionContents};
use baton_session::Session;
use baton_session::text::{one_line, printable};

use crate::language::code_summary;
use crate::{App, AppError, Describe, Language, Message, message, translation};

const NOTE_LINES_SHOWN: usize = 12;
const NOTE_LINE_CHARS: usize = 200;

pub struct Preview {
    pub title: Message,
    /// Who gets it, and all that they get.
    pub fields: Vec<PreviewField>,
    pub warnings: Vec<Message>,
    /// How to include a file that was left out.
    pub hint: Option<Message>,
}

/// A field with no lines is not shown.
pub struct PreviewField {
    pub name: Message,
    pub lines: Vec<Message>,
}

/// A part of a bundle as text, for a dry run. The file lasts as long as its plan.
pub struct ContentFile {
    pub name: String,
    pub path: PathBuf,
}

impl PreviewField {
    pub(super) fn new(name: Message, line: impl Into<Message>) -> Self {
        Self { name, lines: vec![line.into()] }
    }
}

pub(super) fn title(session: &Session) -> Message {
    one_line(&printable(session.label()), usize::MAX).into()
}

pub(super) fn bundle_fields(
    language: Language,
    manifest: &Manifest,
    session: &Session,
    note: Option<&str>,
) -> Vec<PreviewField> {
    let contents: &SessionContents = &manifest.contents;
    let carried = counts(&[
        ("count-prompts", contents.prompts),
        ("count-replies", contents.replies),
        ("count-tool-calls", contents.tool_calls),
        ("count-images", contents.images),
        ("count-notices", contents.notices),
        ("count-summaries", contents.summaries),
    ]);
    let left_out = counts(&[
        ("count-reasoning", contents.reasoning_left_out),
        ("count-subagents", contents.subagents_left_out),
    ]);
    let redacted = message!("redacted-secrets", count = contents.redactions, images = contents.images > 0);
    let code = match &manifest.code {
        Some(code) => code_summary(language, code).into_iter().map(Message::from).collect(),
        None => vec![message!("code-none")],
    };
    vec![
        PreviewField::new(message!("field-from"), session.reference()),
        PreviewField { name: message!("field-session"), lines: carried },
        PreviewField::new(message!("field-redacted"), redacted),
        PreviewField { name: message!("field-left-out"), lines: left_out },
        PreviewField { name: message!("field-code"), lines: code },
        PreviewField { name: message!("field-note"), lines: note_lines(note, NOTE_LINE_CHARS) },
    ]
}

/// One line with the counts that are not zero, or no line.
fn counts(counts: &[(&str, usize)]) -> Vec<Message> {
    let present = counts.iter().filter(|(_, count)| *count > 0);
    let phrases: Vec<Message> = present.map(|(key, count)| message!(*key, count = count)).collect();
    if phrases.is_empty() { phrases } else { vec![Message::join(phrases, message!("comma"))] }
}

/// The first lines of a note, each cut at `max_chars`.
pub fn note_lines(note: Option<&str>, max_chars: usize) -> Vec<Message> {
    let mut lines = note.into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty());
    let mut shown: Vec<Message> =
        lines.by_ref().take(NOTE_LINES_SHOWN).map(|line| one_line(line, max_chars).into()).collect();
    shown.extend(Some(lines.count()).filter(|more| *more > 0).map(|more| message!("and-more", count = more)));
    shown
}

pub(super) fn draft_warnings(draft: &Draft) -> Vec<Message> {
    let of_reading = |text: &String| {
        Message::with_translation(text.clone(), translation!("reading-warning", detail = text))
    };
    draft.warnings.iter().map(of_reading).chain(draft.no_code.iter().map(Describe::describe)).collect()
}

pub(super) fn content_files(app: &App, draft: &Draft) -> Result<Vec<ContentFile>, AppError> {
    Ok(draft.contents(&app.env)?.into_iter().map(|(name, path)| ContentFile { name, path }).collect())
}
