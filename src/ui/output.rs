use std::cell::RefCell;
use std::io::{self, BufWriter, Write};
use std::rc::Rc;

use anstyle::Style;
use baton_session::text::printable;
use baton_state::Env;
use unicode_width::UnicodeWidthStr;

use super::{pager, style, wrap};

const NAME_COLUMNS: usize = 9;

/// Standard output or a pager. It has no way to write text that has not been made safe.
pub struct Output {
    sink: BufWriter<Box<dyn Write>>,
    is_paged: bool,
    screen: Screen,
}

/// What is known of where an output ends up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Screen {
    pub has_color: bool,
    /// Those of a terminal that says how wide it is. Only there is prose wrapped.
    pub columns: Option<usize>,
}

/// Goes on when its reader has gone, for a command that still has work to do.
pub(super) struct IgnoreBrokenPipe<W>(pub W);

struct Captured(Rc<RefCell<Vec<u8>>>);

/// For a label that someone else chose. On a line of its own, it could pass for baton's words.
pub fn inline(text: &str) -> String {
    printable(text).replace('\n', " ")
}

impl Output {
    pub(super) fn to(sink: Box<dyn Write>, screen: Screen) -> Self {
        Self { sink: BufWriter::new(sink), is_paged: false, screen }
    }

    /// What `print` writes, as it would look without colour on a terminal of this width.
    pub fn capture(columns: usize, print: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<String> {
        let bytes = Rc::new(RefCell::new(Vec::new()));
        let mut out =
            Self::to(Box::new(Captured(bytes.clone())), Screen { has_color: false, columns: Some(columns) });
        print(&mut out)?;
        out.finish()?;
        String::from_utf8(bytes.take()).map_err(io::Error::other)
    }

    /// `None` if there is no pager, or it cannot be started.
    pub(super) fn paged(env: &Env, words: &[String], screen: Screen) -> Option<Self> {
        Some(Self { sink: BufWriter::new(Box::new(pager::start(env, words)?)), is_paged: true, screen })
    }

    pub fn styled(&mut self, style: Style, text: &str) -> io::Result<()> {
        let style = if self.screen.has_color && !text.is_empty() { style } else { Style::new() };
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
        self.hanging(&[(style::DIM, &field_name(name))], style::PLAIN, &inline(value))
    }

    /// The same, with a value that is to be copied, and so is never wrapped.
    pub fn command(&mut self, name: &str, command: &str) -> io::Result<()> {
        self.spans(&[(style::DIM, &field_name(name)), (style::PLAIN, &inline(command))])
    }

    /// `text` after `lead`, with its further rows indented as far.
    pub fn hanging(&mut self, lead: &[(Style, &str)], style: Style, text: &str) -> io::Result<()> {
        let indent: usize = lead.iter().map(|(_, text)| text.width()).sum();
        lead.iter().try_for_each(|(style, text)| self.styled(*style, text))?;
        self.spans(&[(style, &self.rows(indent, text).join(&format!("\n{:indent$}", "")))])
    }

    fn rows<'a>(&self, indent: usize, line: &'a str) -> Vec<&'a str> {
        wrap::rows(line, self.screen.columns.map(|columns| columns.saturating_sub(indent)))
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
            _ => self
                .rows(margin.1.width(), line)
                .into_iter()
                .try_for_each(|row| self.spans(&[margin, (style, row)])),
        })
    }

    /// Text from [`to_json`](super::to_json), or punctuation between such texts.
    pub fn json(&mut self, json: &str) -> io::Result<()> {
        self.text(json)
    }

    /// Only for a terminal.
    pub fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()
    }
}

fn field_name(name: &str) -> String {
    format!("  {name}{} ", " ".repeat(NAME_COLUMNS.saturating_sub(name.width())))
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

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<W: Write> Write for IgnoreBrokenPipe<W> {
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
