use std::io::{self, BufWriter, Write};

use anstyle::Style;
use baton_session::text::printable;
use baton_state::Env;
use unicode_width::UnicodeWidthStr;

use super::pager;

const NAME_COLUMNS: usize = 9;

/// Standard output or a pager. It has no way to write text that has not been made safe.
pub struct Output {
    sink: BufWriter<Box<dyn Write>>,
    is_paged: bool,
    has_color: bool,
}

/// Goes on when its reader has gone, for a command that still has work to do.
pub(super) struct Unheeded<W>(pub W);

/// For a label that someone else chose. On a line of its own, it could pass for baton's words.
pub fn inline(text: &str) -> String {
    printable(text).replace('\n', " ")
}

impl Output {
    pub(super) fn to(sink: Box<dyn Write>, has_color: bool) -> Self {
        Self { sink: BufWriter::new(sink), is_paged: false, has_color }
    }

    /// `None` if there is no pager, or it cannot be started.
    pub(super) fn paged(env: &Env, words: &[String], has_color: bool) -> Option<Self> {
        Some(Self { sink: BufWriter::new(Box::new(pager::start(env, words)?)), is_paged: true, has_color })
    }

    pub fn styled(&mut self, style: Style, text: &str) -> io::Result<()> {
        let style = if self.has_color && !text.is_empty() { style } else { Style::new() };
        write!(self.sink, "{style}{}{style:#}", printable(text))
    }

    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.styled(Style::new(), text)
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        self.spans(&[(Style::new(), text)])
    }

    /// One line of several styles.
    pub fn spans(&mut self, spans: &[(Style, &str)]) -> io::Result<()> {
        spans.iter().try_for_each(|(style, text)| self.styled(*style, text))?;
        self.sink.write_all(b"\n")
    }

    /// An indented line of a report: a name, and its value, which cannot start another line.
    pub fn field(&mut self, name: &str, value: &str) -> io::Result<()> {
        let gap = " ".repeat(NAME_COLUMNS.saturating_sub(name.width()));
        self.spans(&[(super::style::DIM, &format!("  {name}{gap} ")), (Style::new(), &inline(value))])
    }

    /// The same, with a value of several lines.
    pub fn fields(&mut self, name: &str, lines: &[String]) -> io::Result<()> {
        lines
            .iter()
            .enumerate()
            .try_for_each(|(index, line)| self.field(if index == 0 { name } else { "" }, line))
    }

    /// Each row on one line, with its cells in columns. `last` makes the rest of the line, from the
    /// row's index and the width that the columns take.
    pub fn table<const N: usize>(
        &mut self,
        styles: [Style; N],
        rows: &[[String; N]],
        last: impl Fn(usize, usize) -> String,
    ) -> io::Result<()> {
        let rows: Vec<[String; N]> = rows.iter().map(|row| row.each_ref().map(|cell| inline(cell))).collect();
        let widths: [usize; N] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0) + 2);
        for (index, row) in rows.iter().enumerate() {
            for ((cell, width), style) in row.iter().zip(widths).zip(styles) {
                self.styled(style, cell)?;
                self.text(&" ".repeat(width - cell.width()))?;
            }
            self.line(&inline(&last(index, widths.iter().sum())))?;
        }
        Ok(())
    }

    /// Each line of `text` after `margin`.
    pub fn block(&mut self, margin: (Style, &str), style: Style, text: &str) -> io::Result<()> {
        printable(text).trim_matches('\n').lines().try_for_each(|line| match line {
            "" => self.spans(&[(margin.0, margin.1.trim_end())]),
            _ => self.spans(&[margin, (style, line)]),
        })
    }

    /// Text from [`to_json`](super::to_json), or punctuation between such texts.
    pub fn json(&mut self, json: &str) -> io::Result<()> {
        self.text(json)
    }

    /// Only for a terminal.
    pub fn clear_screen(&mut self) -> io::Result<()> {
        self.sink.write_all(b"\x1b[H\x1b[J")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()
    }
}

impl Drop for Output {
    /// The terminal is the pager's until the user leaves it, also after an error.
    fn drop(&mut self) {
        if self.is_paged {
            self.sink = BufWriter::new(Box::new(io::sink()));
            pager::wait();
        }
    }
}

impl<W: Write> Write for Unheeded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| unless_closed(error, bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| unless_closed(error, ()))
    }
}

fn unless_closed<T>(error: io::Error, done: T) -> io::Result<T> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(done) } else { Err(error) }
}
