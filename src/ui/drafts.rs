//! What is about to leave in a bundle, as `pack` and `send` show it.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use baton_app::AppError;
use baton_bundle::{Draft, Manifest, SessionContents};
use baton_session::Session;

use super::{Output, bundles, style, to_json};
use crate::language::{self, t, translated};

/// The lines of a report: each name, with its value.
pub type Fields = Vec<(String, Vec<String>)>;

pub fn fields(draft: &Draft) -> Fields {
    fields_of(&draft.manifest, &draft.session, draft.note.as_deref())
}

pub fn fields_of(manifest: &Manifest, session: &Session, note: Option<&str>) -> Fields {
    let SessionContents { prompts, replies, tool_calls, images, notices, summaries, redactions, .. } =
        manifest.contents;
    let SessionContents { reasoning_left_out, subagents_left_out, .. } = manifest.contents;
    let carried = phrase(&[
        ("count-prompts", prompts),
        ("count-replies", replies),
        ("count-tool-calls", tool_calls),
        ("count-images", images),
        ("count-notices", notices),
        ("count-summaries", summaries),
    ]);
    let left_out =
        phrase(&[("count-reasoning", reasoning_left_out), ("count-subagents", subagents_left_out)]);
    let code = manifest.code.as_ref().map_or_else(
        || vec![t!("code-none")],
        |code| baton_app::language::code_summary(language::chosen(), code),
    );
    vec![
        (t!("field-from"), vec![session.reference()]),
        (t!("field-session"), carried),
        (t!("field-redacted"), vec![t!("redacted-secrets", count = redactions, images = images > 0)]),
        (t!("field-left-out"), left_out),
        (t!("field-code"), code),
        (t!("field-note"), bundles::note_lines(note, 200)),
    ]
}

/// One line without the zeros, or none.
fn phrase(counts: &[(&str, usize)]) -> Vec<String> {
    let phrases: Vec<String> =
        counts.iter().filter(|(_, count)| *count > 0).map(|(key, count)| t!(*key, count = count)).collect();
    if phrases.is_empty() { phrases } else { vec![phrases.join(&t!("comma"))] }
}

/// In the chosen language.
pub fn warnings(draft: &Draft) -> Vec<String> {
    let of_reading =
        |text: &String| translated!("reading-warning", detail = text).unwrap_or_else(|| text.clone());
    draft
        .warnings
        .iter()
        .map(of_reading)
        .chain(draft.no_code.iter().map(|reason| language::describe(reason)))
        .collect()
}

pub fn json_warnings(draft: &Draft) -> Vec<String> {
    draft.warnings.iter().cloned().chain(draft.no_code.iter().map(ToString::to_string)).collect()
}

pub fn print_contents(out: &mut Output, contents: &[(String, PathBuf)]) -> Result<(), AppError> {
    contents.iter().try_for_each(|(name, path)| {
        out.spans(&[(style::HEADING, &format!("\n==> {name} <=="))])?;
        each_line(path, &mut |line| out.line(line.trim_end_matches('\n')))
    })
}

/// The content is added to the report piece by piece, since it may be larger than memory.
pub fn print_json(out: &mut Output, report: &str, contents: &[(String, PathBuf)]) -> Result<(), AppError> {
    out.json(report.strip_suffix('}').unwrap_or(report))?;
    for (index, (name, path)) in contents.iter().enumerate() {
        out.json(&format!("{}{}:\"", if index == 0 { ",\"content\":{" } else { "," }, to_json(name)?))?;
        each_line(path, &mut |line| {
            to_json(&line).and_then(|quoted| out.json(&quoted[1..quoted.len() - 1]))
        })?;
        out.json(if index + 1 == contents.len() { "\"}" } else { "\"" })?;
    }
    Ok(out.line("}")?)
}

fn each_line(path: &Path, visit: &mut dyn FnMut(&str) -> io::Result<()>) -> Result<(), AppError> {
    let unreadable = || baton_state::Error::io("read", path);
    let (mut file, mut line) = (BufReader::new(File::open(path).map_err(unreadable())?), Vec::new());
    while file.read_until(b'\n', &mut line).map_err(unreadable())? > 0 {
        visit(&String::from_utf8_lossy(&line))?;
        line.clear();
    }
    Ok(())
}
