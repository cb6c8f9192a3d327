//! Records in files: one to a line, or one document to a file.

use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use baton_os::fs::Stat;
use baton_session::Span;
use baton_session::text::hash;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::input::{Input, skip_mark};
use super::json::{Json, LONG_RECORD};
use super::lines::{each_record, shorten, sound_record};
use super::{Interest, Records, Visitor};
use crate::Error;

/// The largest line or document. The largest line reported in use is 13 MB.
pub(crate) const MAX_RECORD: u64 = 256 << 20;
pub(crate) const NOT_JSON: &str = "it is not valid JSON";
/// How much of each end of a file is parsed for a summary.
const ENDS: u64 = 192 << 10;
/// How much of each end of what was read is compared, to tell an append from a rewrite.
const DIGEST: u64 = 4 << 10;

/// How far one file has been read, and what it looked like then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mark {
    offset: u64,
    lines: u64,
    stamp: Stat,
    /// `None` if reading cannot go on from here.
    digest: Option<u64>,
}

pub(crate) struct Files(Vec<File>);

struct File {
    path: PathBuf,
    /// Only this many bytes belong to the session.
    limit: Option<u64>,
    input: Option<Input>,
}

impl Files {
    pub fn new(files: impl IntoIterator<Item = (PathBuf, Option<u64>)>) -> Self {
        Self(files.into_iter().map(|(path, limit)| File { path, limit, input: None }).collect())
    }

    pub(super) fn opened(files: Vec<(PathBuf, Input)>) -> Self {
        Self(files.into_iter().map(|(path, input)| File { path, limit: None, input: Some(input) }).collect())
    }

    /// A file's first line, if it is of a reasonable length.
    pub fn first_line(path: &Path) -> Result<Vec<u8>, Error> {
        let read = || {
            let (mut input, mut line) = (Input::open(path)?, Vec::new());
            let mut stream = input.stream(0)?;
            skip_mark(&mut stream)?;
            stream.take(4 << 20).read_until(b'\n', &mut line).map(|_| line)
        };
        read().map_err(Error::read(path))
    }
}

impl Records for Files {
    fn scan(&mut self, marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error> {
        let unfinished = marks.len().saturating_sub(1);
        marks.resize(self.0.len(), Mark::default());
        for (index, (file, mark)) in (0..).zip(self.0.iter_mut().zip(marks)).skip(unfinished) {
            file.scan(index, mark, visitor).map_err(failure(&file.path))?;
        }
        Ok(())
    }

    fn fetch(&mut self, span: Span) -> Result<Vec<u8>, Error> {
        let last = self.0.last().map(|file| file.path.clone()).unwrap_or_default();
        let file = self.0.get_mut(span.file as usize).ok_or(Error::Changed { path: last })?;
        file.input()
            .and_then(|input| input.read_at(span.offset, span.len as usize))
            .map_err(failure(&file.path))
    }

    fn only_grew(&mut self, marks: &[Mark]) -> Result<bool, Error> {
        if marks.len() > self.0.len() {
            return Ok(false);
        }
        for (index, (file, mark)) in self.0.iter_mut().zip(marks).enumerate() {
            let is_last = index + 1 == marks.len();
            if !file.only_grew(mark, is_last).map_err(failure(&file.path))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl File {
    fn input(&mut self) -> io::Result<&mut Input> {
        let input = self.input.take().map_or_else(|| Input::open(&self.path), Ok)?;
        Ok(self.input.insert(input))
    }

    fn only_grew(&mut self, mark: &Mark, is_last: bool) -> io::Result<bool> {
        let input = self.input()?;
        let stamp = input.stat;
        if stamp == mark.stamp {
            return Ok(!is_last || mark.digest.is_some());
        }
        let is_same_file_but_longer = stamp.len > mark.stamp.len && stamp.inode == mark.stamp.inode;
        Ok(is_last
            && is_same_file_but_longer
            && input.is_plain()
            && mark.digest == Some(digest(input, mark.offset)?))
    }

    fn scan(&mut self, index: u32, mark: &mut Mark, visitor: &mut dyn Visitor) -> io::Result<()> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let limit = self.limit;
        let input = self.input()?;
        mark.stamp = input.stat;
        let is_plain = input.is_plain();
        let end = limit.unwrap_or(if is_plain { input.len() } else { u64::MAX });
        let mut stream = input.stream(mark.offset)?;
        let is_at_start = mark.offset == 0;
        if is_at_start {
            mark.offset = skip_mark(&mut stream)?;
        }
        let is_document = is_at_start && is_document(&name, stream.fill_buf()?);
        let mut scan =
            Scan { name, file: index, mark, end, is_document, has_skipped: false, is_garbled: false };
        // Where a compressed file ends is not known until it has been read.
        let middle = ENDS..if is_plain { end.saturating_sub(ENDS) } else { 0 };
        scan.lines(&mut *stream, middle, visitor)?;
        drop(stream);
        let can_go_on = is_plain && !scan.is_document && !scan.has_skipped;
        mark.digest = if can_go_on { Some(digest(input, mark.offset)?) } else { None };
        Ok(())
    }
}

struct Scan<'a> {
    name: String,
    file: u32,
    mark: &'a mut Mark,
    end: u64,
    is_document: bool,
    has_skipped: bool,
    /// It has been reported that a line is not UTF-8.
    is_garbled: bool,
}

impl Scan<'_> {
    /// Of the lines that lie within `middle`, only those that the visitor wants are parsed.
    fn lines(
        &mut self,
        stream: &mut dyn BufRead,
        middle: Range<u64>,
        visitor: &mut dyn Visitor,
    ) -> io::Result<()> {
        let mut stream = stream.take(self.end.saturating_sub(self.mark.offset));
        let mut line = Vec::new();
        loop {
            let start = self.mark.offset;
            let interest = if start < middle.start { Interest::All } else { visitor.interest() };
            let is_unwanted = |line: &[u8]| matches!(interest, Interest::Only(marks) if !marks.are_in(line));
            if matches!(interest, Interest::None) {
                return Ok(());
            }
            match self.next_line(&mut stream, &mut line, visitor) {
                Ok(0) => return Ok(()),
                Ok(len) if start + len < middle.end && is_unwanted(&line) => {
                    (self.mark.offset, self.mark.lines, self.has_skipped) =
                        (start + len, self.mark.lines + 1, true);
                    visitor.skipped();
                }
                Ok(len) => self.visit(&mut line, len, visitor),
                // A compressed file that was cut short still has its first part.
                Err(error) if self.mark.lines > 0 && error.raw_os_error().is_none() => {
                    visitor.damage(
                        format!("{}: the rest after line {} is damaged: {error}", self.name, self.mark.lines),
                        false,
                    );
                    return Ok(());
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Returns the line's length, which is more than `line` holds if it is too long or was shortened.
    fn next_line(
        &mut self,
        stream: &mut impl BufRead,
        line: &mut Vec<u8>,
        visitor: &dyn Visitor,
    ) -> io::Result<u64> {
        line.clear();
        line.shrink_to(LONG_RECORD);
        let len = if self.is_document {
            stream.take(MAX_RECORD).read_to_end(line)? as u64
        } else {
            // A visitor that can do without whole records needs no more than the ends of a long string.
            read_line(&mut stream.take(MAX_RECORD), line, || matches!(visitor.interest(), Interest::Only(_)))?
        };
        self.has_skipped |= len > line.len() as u64;
        let beyond = match len {
            MAX_RECORD if self.is_document => io::copy(stream, &mut io::sink())?,
            MAX_RECORD if !line.ends_with(b"\n") => stream.skip_until(b'\n')? as u64,
            _ => 0,
        };
        Ok(len + beyond)
    }

    fn visit(&mut self, line: &mut Vec<u8>, len: u64, visitor: &mut dyn Visitor) {
        let (start, number) = (self.mark.offset, self.mark.lines + 1);
        let is_too_long = len > MAX_RECORD;
        let has_ended = line.ends_with(b"\n") || self.is_document || is_too_long;
        let mut read_up_to = 0;
        let mut visit = |range: Range<usize>, record: Json<'_>| {
            read_up_to = range.end as u64;
            visitor.record(
                Span { file: self.file, offset: start + range.start as u64, len: range.len() as u32 },
                record,
            );
        };
        let is_sound = !is_too_long && sound_record(line, &mut visit);
        let is_whole = is_sound || !is_too_long && each_record(line, &mut visit);
        self.mark.lines += u64::from(has_ended);
        // The agent may be in the middle of writing the last line, so the next read tries it again.
        self.mark.offset += if is_whole || has_ended { len } else { read_up_to };
        if !is_whole {
            let message = match (is_too_long, self.is_document, has_ended) {
                (true, ..) => format!("line {number} is over {} MiB and was skipped", MAX_RECORD >> 20),
                (_, true, _) => format!("{NOT_JSON}: {}", syntax_error(line).unwrap_or_default()),
                (_, _, true) => format!("line {number} is damaged and was skipped"),
                (_, _, false) => format!("line {number} is incomplete and was skipped"),
            };
            visitor.damage(format!("{}: {message}", self.name), !has_ended);
        } else if !is_sound
            && !self.is_garbled
            && let Err(fault) = str::from_utf8(line)
        {
            self.is_garbled = true;
            let number = number + memchr::memchr_iter(b'\n', &line[..fault.valid_up_to()]).count() as u64;
            visitor.damage(format!("{}: {}", self.name, not_utf8(number)), false);
        }
    }
}

/// Whether a file is to be read whole, and not a line at a time. That is so if the parser finds that its first
/// value goes on past a line's end. `start` is as much as has been read.
fn is_document(name: &str, start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    let first_line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let mut values = serde_json::Deserializer::from_slice(start).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => values.byte_offset() > first_line.len(),
        // It is longer than `start`, or is damaged. Then only a list, a lone bracket or its name can tell.
        Some(Err(error)) if error.is_eof() && (error.line() > 1 || start.starts_with(b"[")) => {
            !name.contains(".jsonl") || !start.starts_with(b"{\"")
        }
        Some(Err(error)) => {
            let is_spread = error.line() > 1 && (start.starts_with(b"[") || first_line.trim_ascii() == b"{");
            is_spread || (start.starts_with(b"{") || start.starts_with(b"[")) && name.ends_with(".json")
        }
        None => false,
    }
}

fn syntax_error(document: &[u8]) -> Option<String> {
    let values = serde_json::Deserializer::from_slice(document);
    values.into_iter::<IgnoredAny>().find_map(Result::err).map(|error| error.to_string())
}

pub(crate) fn not_utf8(line: u64) -> String {
    format!("line {line} is not UTF-8, so characters were lost; save the file as UTF-8")
}

/// A file ends early if it was cut while it was being read.
fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| match error.kind() {
        io::ErrorKind::UnexpectedEof if error.get_ref().is_none() => Error::Changed { path: path.to_owned() },
        _ => Error::read(path)(error),
    }
}

/// `read_until`, with a vectorised search: finding line ends is a tenth of the work of reading.
///
/// Returns how many bytes it read. If the line is long and `may_shorten`, it holds fewer.
fn read_line(
    stream: &mut impl BufRead,
    line: &mut Vec<u8>,
    may_shorten: impl Fn() -> bool,
) -> io::Result<u64> {
    let (mut read, mut searched, mut shorten_at) = (0, 0, LONG_RECORD);
    loop {
        let available = stream.fill_buf()?;
        let end = memchr::memchr(b'\n', available);
        let len = end.map_or(available.len(), |at| at + 1);
        line.extend_from_slice(&available[..len]);
        stream.consume(len);
        read += len as u64;
        if end.is_some() || len == 0 {
            return Ok(read);
        }
        if line.len() > shorten_at && may_shorten() {
            searched = shorten(line, searched);
            // A string that cannot be cut is then not searched again for every part that is read.
            shorten_at = LONG_RECORD.max(2 * line.len());
        }
    }
}

fn digest(input: &mut Input, offset: u64) -> io::Result<u64> {
    let len = offset.min(DIGEST);
    Ok(hash([input.read_at(0, len as usize)?, input.read_at(offset - len, len as usize)?].concat()))
}
