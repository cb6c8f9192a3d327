//! Another host's session for `show`, fetched a page at a time as it is printed.

use std::ops::RangeInclusive;

use baton_app::AppError;
use baton_history::shared::{FullEvent, Page, Start};
use baton_remote::RemoteHost;
use baton_remote::history::Target;
use baton_session::Session;
use baton_session::text::count;

use crate::commands::show::Events;

pub struct RemoteEvents<'a> {
    peer: RemoteHost<'a>,
    target: Target,
    last: usize,
    waiting: std::vec::IntoIter<FullEvent>,
    next_cursor: Option<String>,
    pub total: usize,
    is_full: bool,
    warnings: Vec<String>,
    secrets: usize,
    too_old: usize,
    clipped: usize,
}

impl<'a> RemoteEvents<'a> {
    /// A range wins over a number of `latest` events.
    pub fn new(
        peer: RemoteHost<'a>,
        session: &Session,
        range: Option<&RangeInclusive<usize>>,
        latest: Option<usize>,
    ) -> Result<Self, AppError> {
        let signed = |number: usize| i64::try_from(number).unwrap_or(i64::MAX);
        let (first, last) = match (range, latest) {
            (Some(range), _) => (signed(*range.start()), *range.end()),
            (None, Some(0)) => (1, 0),
            (None, Some(latest)) => (-signed(latest), usize::MAX),
            (None, None) => (1, usize::MAX),
        };
        let mut events = Self {
            peer,
            target: session.into(),
            last,
            waiting: Vec::new().into_iter(),
            next_cursor: None,
            total: 0,
            is_full: false,
            warnings: Vec::new(),
            secrets: 0,
            too_old: 0,
            clipped: 0,
        };
        events.fetch(Start::Position(first)).map(|()| events)
    }

    fn fetch(&mut self, start: Start) -> Result<(), AppError> {
        let answer = self.peer.show(self.target.clone(), start, self.last)?;
        let Page { events, next_cursor, total_events, outside_lookback, undated, secrets, warnings, .. } =
            answer.content.1;
        self.too_old = self.too_old.saturating_add(outside_lookback).saturating_add(undated);
        self.clipped += events.iter().filter(|each| each.is_clipped).count();
        self.secrets = self.secrets.max(secrets);
        (self.total, self.is_full, self.warnings) = (total_events, answer.terms.is_full, warnings);
        (self.waiting, self.next_cursor) = (events.into_iter(), next_cursor);
        Ok(())
    }
}

impl Iterator for RemoteEvents<'_> {
    type Item = Result<FullEvent, AppError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.waiting.as_slice().is_empty() {
            let cursor = self.next_cursor.take()?;
            if let Err(error) = self.fetch(Start::Cursor(cursor)) {
                return Some(Err(error));
            }
        }
        self.waiting.next().map(Ok)
    }
}

impl Events for RemoteEvents<'_> {
    fn secrets(&self) -> Option<usize> {
        Some(self.secrets)
    }

    fn gaps(&self) -> Vec<String> {
        let host = &self.peer.host.name;
        let notes = [
            (!self.is_full, format!("{host} does not share prompts, or the arguments and output of calls")),
            (self.too_old > 0, format!("{host} withholds {} by its lookback", count(self.too_old, "event"))),
            (self.clipped > 0, format!("{host} cut {} short", count(self.clipped, "large event"))),
        ];
        let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
        self.warnings.iter().cloned().chain(notes).collect()
    }
}
