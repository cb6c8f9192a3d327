//! The events of another host's session, fetched a page at a time as they are read.

use baton_history::shared::{FullEvent, Page, Start};
use baton_remote::history::Target;
use baton_session::Session;
use baton_session::text::count;

use super::remote::Remote;
use crate::AppError;

pub(super) struct RemoteEvents {
    remote: Remote,
    target: Target,
    last: usize,
    waiting: std::vec::IntoIter<FullEvent>,
    next_cursor: Option<String>,
    pub total: usize,
    is_full: bool,
    warnings: Vec<String>,
    pub secrets: usize,
    too_old: usize,
    clipped: usize,
}

impl RemoteEvents {
    pub fn new(remote: Remote, session: &Session, first: i64, last: usize) -> Result<Self, AppError> {
        let mut events = Self {
            remote,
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
        let answer = self.remote.connection().show(self.target.clone(), start, self.last)?;
        let Page { events, next_cursor, total_events, outside_lookback, undated, secrets, warnings, .. } =
            answer.content.1;
        self.too_old = self.too_old.saturating_add(outside_lookback).saturating_add(undated);
        self.clipped += events.iter().filter(|each| each.is_clipped).count();
        self.secrets = self.secrets.max(secrets);
        (self.total, self.is_full, self.warnings) = (total_events, answer.terms.is_full, warnings);
        (self.waiting, self.next_cursor) = (events.into_iter(), next_cursor);
        Ok(())
    }

    pub fn next_event(&mut self) -> Result<Option<FullEvent>, AppError> {
        if self.waiting.as_slice().is_empty()
            && let Some(cursor) = self.next_cursor.take()
        {
            self.fetch(Start::Cursor(cursor))?;
        }
        Ok(self.waiting.next())
    }

    /// What has turned out to be missing.
    pub fn gaps(&self) -> Vec<String> {
        let host = &self.remote.host.name;
        let (old, large) = (count(self.too_old, "event"), count(self.clipped, "large event"));
        let notes = [
            (!self.is_full, format!("{host} does not share prompts, or the arguments and output of calls")),
            (self.too_old > 0, format!("{host} withholds {old} from before the period that it shares")),
            (self.clipped > 0, format!("{host} cut {large} short")),
        ];
        let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
        self.warnings.iter().cloned().chain(notes).collect()
    }
}
