//! What is about to leave in a bundle, as `pack` and `send` show it.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use baton_app::AppError;
use baton_app::share::{ContentFile, Preview};
use baton_os::FileError;
use serde::Serialize;

use super::{Output, Ui, style, to_json};
use crate::language::{say, say_all};

pub fn print_warnings(ui: &Ui, preview: &Preview) {
    preview.hint.iter().for_each(|hint| ui.hint(&say(hint)));
    ui.warn(&say_all(&preview.warnings));
}

pub fn print(out: &mut Output, heading: &str, preview: &Preview) -> io::Result<()> {
    out.spans(&[(style::HEADING, heading), (style::PLAIN, &say(&preview.title))])?;
    preview.fields.iter().try_for_each(|field| out.fields(&say(&field.name), &say_all(&field.lines)))
}

pub fn print_contents(out: &mut Output, contents: &[ContentFile]) -> Result<(), AppError> {
    contents.iter().try_for_each(|ContentFile { name, path }| {
        out.spans(&[(style::HEADING, &format!("\n==> {name} <=="))])?;
        each_line(path, &mut |line| out.line(line.trim_end_matches('\n')))
    })
}

/// The content is added to the report piece by piece, since it may be larger than memory.
pub fn print_json(
    out: &mut Output,
    report: &impl Serialize,
    contents: &[ContentFile],
) -> Result<(), AppError> {
    let report = to_json(report)?;
    out.json(report.strip_suffix('}').unwrap_or(&report))?;
    for (index, ContentFile { name, path }) in contents.iter().enumerate() {
        out.json(&format!("{}{}:\"", if index == 0 { ",\"content\":{" } else { "," }, to_json(name)?))?;
        each_line(path, &mut |line| {
            to_json(&line).and_then(|quoted| out.json(&quoted[1..quoted.len() - 1]))
        })?;
        out.json(if index + 1 == contents.len() { "\"}" } else { "\"" })?;
    }
    Ok(out.line("}")?)
}

fn each_line(path: &Path, visit: &mut dyn FnMut(&str) -> io::Result<()>) -> Result<(), AppError> {
    let unreadable = || FileError::at("read", path);
    let (mut file, mut line) = (BufReader::new(File::open(path).map_err(unreadable())?), Vec::new());
    while file.read_until(b'\n', &mut line).map_err(unreadable())? > 0 {
        visit(&String::from_utf8_lossy(&line))?;
        line.clear();
    }
    Ok(())
}
