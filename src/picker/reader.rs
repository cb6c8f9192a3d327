//! A session opened for reading: its lines, and the place in them.

use baton_app::AppError;
use baton_app::sessions::ShownSession;
use baton_history::shared::FullEvent;
use baton_history::{Query, Snippet};

use crate::ui::Output;
use crate::ui::events::EventPrinter;

/// So many lines stay in view above a match.
const CONTEXT: usize = 3;

#[derive(Debug, Default)]
pub struct Reader {
    /// `None` while they are being read.
    pub lines: Option<Result<Vec<ReaderLine>, String>>,
    pub top: usize,
    /// Whether tool output is shown whole.
    pub is_full: bool,
}

#[derive(Debug)]
pub struct ReaderLine {
    /// Of its event.
    pub position: usize,
    pub is_heading: bool,
    /// Its event holds the whole query.
    pub is_in_match: bool,
    pub text: Snippet,
}

/// What `baton show` would print. An event that holds the whole query is never shortened.
pub fn lines_of(
    mut shown: ShownSession,
    query: Option<&Query>,
    columns: usize,
    is_full: bool,
) -> Result<Vec<ReaderLine>, AppError> {
    let mut lines = Vec::new();
    while let Some(FullEvent { position, event, agent, .. }) = shown.next_event()? {
        let is_in_match = query.is_some_and(|query| query.is_met_by(&event.body));
        let agent = agent.as_deref().unwrap_or(&shown.session.agent);
        let printed = Output::capture(columns, |out| {
            let fold = !is_full && !is_in_match;
            EventPrinter { out, user: &shown.user, fold }.print(position, event.at, &event.body, agent)
        })?;
        // An event starts with an empty line.
        lines.extend(printed.lines().enumerate().map(|(index, line)| ReaderLine {
            position,
            is_heading: index == 1,
            is_in_match,
            text: Snippet::marked(line.to_owned(), query),
        }));
    }
    Ok(lines)
}

impl Reader {
    pub fn lines(&self) -> &[ReaderLine] {
        self.lines.iter().flatten().next().map_or(&[], Vec::as_slice)
    }

    /// The first lines open at the best match. Later ones keep the event that was at the top.
    pub fn show(&mut self, lines: Result<Vec<ReaderLine>, String>) {
        let position = self.lines().get(self.top).map(|line| line.position);
        self.lines = Some(lines);
        let first = |is_wanted: &dyn Fn(&ReaderLine) -> bool| self.lines().iter().position(is_wanted);
        let top = match position {
            Some(position) => first(&|line| line.position >= position),
            None => first(&|line| line.is_in_match && line.has_match())
                .or_else(|| first(&ReaderLine::has_match))
                .map(|line| line.saturating_sub(CONTEXT)),
        };
        self.top = top.unwrap_or_default();
    }

    pub fn scroll(&mut self, step: isize) {
        self.top = self.top.saturating_add_signed(step).min(self.lines().len().saturating_sub(1));
    }

    pub fn go_to_match(&mut self, is_forward: bool) {
        let matches = self.lines().iter().enumerate().filter(|(_, line)| line.has_match());
        let mut tops = matches.map(|(index, _)| index.saturating_sub(CONTEXT));
        let top =
            if is_forward { tops.find(|top| *top > self.top) } else { tops.rfind(|top| *top < self.top) };
        self.top = top.unwrap_or(self.top);
    }
}

impl ReaderLine {
    pub fn has_match(&self) -> bool {
        !self.text.highlights.is_empty()
    }
}
