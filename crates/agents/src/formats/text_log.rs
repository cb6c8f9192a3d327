//! Plain text in which a line like `User:`, `## Assistant:` or `tool>` starts each turn.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use baton_session::{Action, NoticeKind, Span, ToolResult, text};
use serde_json::json;

use super::fences::{self, Fence};
use super::{InOrder, LABEL, NAME};
use crate::read::json::{Json, with_parsed};
use crate::read::{self, DecodedItem, Fold, Format, FormatKind, LogKind, Mark, Records, Visitor};
use crate::{Error, Source};

/// The file is held in memory.
const MAX_BYTES: u64 = 256 << 20;
/// A log's first turn starts within this many bytes.
const OPENING: u64 = 64 << 10;

pub(super) struct TextLog;

impl TextLog {
    /// Whether the file starts like such a log.
    pub fn opens(path: &Path) -> Result<bool, Error> {
        let text = read_text(path, OPENING)?;
        let is_conversation = |(role, _)| matches!(role, "user" | "assistant");
        Ok(!text.trim_start().starts_with('{')
            && marked_lines(&text).filter_map(|(_, marker)| marker).any(is_conversation))
    }
}

impl Format for TextLog {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        LABEL
    }

    fn kind(&self) -> FormatKind {
        FormatKind::Log(LogKind::Text)
    }

    fn recognises(&self, _turn: Json<'_>) -> bool {
        true
    }

    fn records(&self, source: &Source) -> Result<Box<dyn Records>, Error> {
        let path = source.path().to_owned();
        if source.size > MAX_BYTES {
            return Err(Error::too_large(path, "a text log", MAX_BYTES));
        }
        let (mut turns, mut stray_lines) = (Vec::<(&str, String)>::new(), 0);
        let log = read_text(&path, MAX_BYTES)?;
        for (line, marker) in marked_lines(&log) {
            match (marker, turns.last_mut()) {
                (Some((role, text)), _) => turns.push((role, text.to_owned())),
                (None, Some((_, text))) => text.extend(["\n", line]),
                (None, None) => stray_lines += usize::from(!line.trim().is_empty()),
            }
        }
        if let Some((_, text)) = turns.last_mut().filter(|_| log.ends_with('\n')) {
            text.push('\n');
        }
        Ok(Box::new(Turns {
            path,
            turns,
            stray_lines,
            lost: log.matches(char::REPLACEMENT_CHARACTER).count(),
        }))
    }

    fn decode(&self, turn: Json<'_>, _source: &Source) -> Vec<DecodedItem> {
        let text = turn.text("text");
        match turn.text("role") {
            "user" => DecodedItem::user_side(&[text], Vec::new(), None),
            "assistant" => DecodedItem::reply(text).into_iter().collect(),
            "tool" => {
                let (input, output) = text.split_once('\n').unwrap_or((text, ""));
                let result = ToolResult::new(output.to_owned().into(), false, None);
                vec![DecodedItem::call_as("", "tool", input.into(), Action::Other, Some(result))]
            }
            _ => DecodedItem::user_side(&[text], Vec::new(), Some(NoticeKind::Info)),
        }
    }

    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>> {
        read::fold::<InOrder>(saved)
    }
}

struct Turns {
    path: PathBuf,
    turns: Vec<(&'static str, String)>,
    stray_lines: usize,
    /// Characters that could not be read.
    lost: usize,
}

impl Records for Turns {
    fn scan(&mut self, _marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error> {
        if self.stray_lines > 0 {
            visitor.damage(
                format!("skipped {} before the first turn", text::count(self.stray_lines, "line")),
                false,
            );
        }
        if self.lost > 0 {
            visitor.damage(
                format!("lost {}; save the log as UTF-8", text::count(self.lost, "character")),
                false,
            );
        }
        for offset in 0..self.turns.len() as u64 {
            let span = Span { offset, ..Span::default() };
            with_parsed(self.fetch(span)?, |turn| visitor.record(span, turn));
        }
        Ok(())
    }

    fn fetch(&mut self, span: Span) -> Result<Vec<u8>, Error> {
        let (role, text) =
            self.turns.get(span.offset as usize).ok_or_else(|| Error::Changed { path: self.path.clone() })?;
        let trailing = &text[text.trim_end().len()..];
        let turn =
            json!({ "role": role, "text": text.trim(), "seq": span.offset, "trailing_space": trailing });
        Ok(turn.to_string().into_bytes())
    }
}

fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(Error::read(path))?;
    text::refuse_unmarked_utf16(&bytes).map_err(Error::read(path))?;
    // A log captured from a terminal has colour codes around its markers, and may end lines in CR.
    // Logs that were joined each keep their byte order mark.
    Ok(text::printable(&text::decode(&bytes)).replace("\n\u{feff}", "\n"))
}

/// Each line, with its marker unless that is inside a code fence.
fn marked_lines(log: &str) -> impl Iterator<Item = (&str, Option<(&'static str, &str)>)> {
    let fence_lines = log.lines().enumerate().filter_map(|(number, line)| {
        let after_marker = marker(line).map(|(_, rest)| rest);
        Fence::on(number, after_marker.unwrap_or(line), after_marker.is_some())
    });
    let mut blocks = fences::blocks(&fence_lines.collect::<Vec<_>>()).into_iter().peekable();
    log.lines().enumerate().map(move |(number, line)| {
        blocks.next_if(|block| block.end <= number);
        let is_code = blocks.peek().is_some_and(|block| block.contains(&number));
        (line, marker(line).filter(|_| !is_code))
    })
}

/// The role that a line names, and the rest of it. An indented line is quoted or is code.
fn marker(line: &str) -> Option<(&'static str, &str)> {
    let unadorned = if line.starts_with('#') { line.trim_start_matches(['#', ' ']) } else { line };
    let (name, rest) = unadorned.split_once([':', '>', '：'])?;
    let rest = if name.starts_with("**") { rest.strip_prefix("**").unwrap_or(rest) } else { rest };
    let role = match name.trim_end().trim_matches('*').to_lowercase().as_str() {
        "user" | "human" => "user",
        "assistant" | "ai" => "assistant",
        "tool" => "tool",
        "system" => "system",
        _ => return None,
    };
    Some((role, rest))
}
