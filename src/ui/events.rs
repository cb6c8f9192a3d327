//! Events as a person reads them in a terminal.

use std::io;

use anstyle::Style;
use baton_session::text::{count, printable};
use baton_session::{Action, Body, FileChange, Image, NoticeKind, PlanChange, ToolCall};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Output, inline, style};

const MARGIN: &str = "     ";
const GUTTER: &str = "     │ ";
/// How many lines of long output a folded view keeps, and how many characters of each.
const FOLDED_LINES: usize = 8;
const FOLDED_CHARS: usize = 240;

pub struct EventPrinter<'a> {
    pub out: &'a mut Output,
    /// Who types the prompts.
    pub user: &'a str,
    /// Whether to shorten what tools read and wrote.
    pub fold: bool,
}

impl EventPrinter<'_> {
    /// `agent` is the one that the event was made in.
    pub fn print(
        &mut self,
        position: usize,
        at: Option<Timestamp>,
        body: &Body,
        agent: &str,
    ) -> io::Result<()> {
        let (name, name_style) = match body {
            Body::Prompt(_) => (self.user, style::USER),
            Body::Reply { .. } => (agent, style::AGENT),
            Body::Reasoning { .. } => ("reasoning", style::DIM),
            Body::Compaction { .. } => ("compaction", style::WARNING),
            Body::Notice { notice: notice @ (NoticeKind::RateLimited | NoticeKind::Error), .. } => {
                (notice.name(), style::FAILURE)
            }
            Body::Notice { notice, .. } => (notice.name(), style::DIM),
            Body::Tool(call) => (call.name.as_str(), style::ACCENT),
        };
        self.out.line("")?;
        self.out.styled(style::DIM, &format!("{position:>4} "))?;
        self.out.styled(name_style, &inline(name))?;
        match (body, at) {
            (Body::Tool(call), _) => self.call(call)?,
            (Body::Prompt(_) | Body::Reply { .. }, Some(at)) => {
                let time = at.to_zoned_datetime(TimeZone::system());
                self.out.spans(&[(style::DIM, &time.strftime("  %F %R").to_string())])?
            }
            _ => self.out.line("")?,
        }
        match body {
            Body::Prompt(_) | Body::Reply { .. } => {
                self.out.block((style::PLAIN, MARGIN), style::PLAIN, body.text())?
            }
            _ => self.quote(MARGIN, style::DIM, body.text())?,
        }
        body.images().iter().try_for_each(|image| {
            self.out.spans(&[(style::DIM, &format!("{MARGIN}[{}]", media_type(image)))])
        })
    }

    fn call(&mut self, call: &ToolCall) -> io::Result<()> {
        let subject = match &call.action {
            Action::Plan { change: PlanChange::Set { .. } } => String::new(),
            _ => call.subject(),
        };
        let (first, rest) = subject.split_once('\n').unwrap_or((&subject, ""));
        let status = call.trouble().map(|status| format!("  [{status}]")).unwrap_or_default();
        let first = if first.is_empty() { String::new() } else { format!("  {}", self.shorten(first)) };
        self.out.spans(&[(style::PLAIN, &first), (style::FAILURE, &status)])?;
        self.quote(MARGIN, style::PLAIN, rest)?;
        self.quote(MARGIN, style::PLAIN, &details(&call.action))?;
        self.quote(GUTTER, style::DIM, call.result.as_ref().map_or("", |result| &result.content.text))
    }

    fn quote(&mut self, margin: &str, text_style: Style, text: &str) -> io::Result<()> {
        let text = printable(text.trim_end());
        let lines: Vec<&str> = text.lines().collect();
        if !self.fold {
            return self.out.block((style::DIM, margin), text_style, &text);
        }
        let hidden = lines.len().saturating_sub(FOLDED_LINES);
        let cut = FOLDED_LINES / 2..FOLDED_LINES / 2 + if hidden > 1 { hidden } else { 0 };
        let shown = lines.iter().enumerate().filter_map(|(index, line)| match cut.contains(&index) {
            true => (index == cut.start).then(|| format!("… {}", count(hidden, "more line"))),
            false => Some(self.shorten(line)),
        });
        let shown = shown.collect::<Vec<_>>().join("\n");
        self.out.block((style::DIM, margin), text_style, &shown)
    }

    fn shorten(&self, line: &str) -> String {
        match line.char_indices().nth(FOLDED_CHARS).filter(|_| self.fold) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.to_owned(),
        }
    }
}

/// Only the characters that a media type can have, since it is whatever the session says.
pub fn media_type(image: &Image) -> String {
    image.media_type.replace(|c: char| !c.is_ascii_alphanumeric() && !"/+.-".contains(c), "")
}

/// What a call's subject leaves out: a diff, a plan, an assignment.
pub fn details(action: &Action) -> String {
    let signed =
        |sign: &str, text: &str| text.lines().map(|line| format!("{sign} {line}\n")).collect::<String>();
    match action {
        Action::Write { content, .. } => signed("+", content),
        Action::Edit { files } => {
            let each = files.iter().map(|file| {
                let name = if files.len() > 1 { format!("{}\n", file.path) } else { String::new() };
                name + &match &file.change {
                    FileChange::Update { replacements, .. } => replacements
                        .iter()
                        .map(|edit| signed("-", &edit.old) + &signed("+", &edit.new))
                        .collect(),
                    FileChange::Create { content } => signed("+", content),
                    FileChange::Delete => "(deleted)\n".to_owned(),
                }
            });
            each.collect()
        }
        Action::Plan { change: PlanChange::Set { items } } => {
            items.iter().map(|item| format!("[{}] {}\n", item.status.name(), item.text)).collect()
        }
        Action::Subagent { description, prompt } if !description.is_empty() => prompt.clone(),
        Action::Shell { .. }
        | Action::Read { .. }
        | Action::Search { .. }
        | Action::Plan { .. }
        | Action::Subagent { .. }
        | Action::Other => String::new(),
    }
}
