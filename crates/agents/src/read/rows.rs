//! Records that are not lines of a file: the rows of a database, or what is left after a log has been replayed.

use std::path::{Path, PathBuf};

use baton_session::Span;

use super::json::with_parsed;
use super::{Interest, Mark, RawLog, Records, Visitor};
use crate::Error;

/// How many of the last rows are read for a summary.
const LAST_ROWS: usize = 3;

/// One session's records as JSON text. The first describes the session. They hold nothing else of their store.
pub(crate) trait Rows {
    fn count(&self) -> usize;

    /// Empty if the row is missing.
    fn row(&self, index: usize) -> Result<Vec<u8>, Error>;

    /// What was lost in making the rows.
    fn damage(&self) -> &[String] {
        &[]
    }
}

#[derive(Default)]
pub(crate) struct RowsInMemory {
    pub rows: Vec<String>,
    pub damage: Vec<String>,
}

impl Rows for RowsInMemory {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, index: usize) -> Result<Vec<u8>, Error> {
        Ok(self.rows[index].clone().into_bytes())
    }

    fn damage(&self) -> &[String] {
        &self.damage
    }
}

/// Any change to the rows has the whole session read again.
pub(super) struct RowRecords {
    rows: Box<dyn Rows>,
    path: PathBuf,
}

impl RowRecords {
    pub fn new(rows: Box<dyn Rows>, path: &Path) -> Self {
        Self { rows, path: path.to_owned() }
    }

    pub fn into_raw_log(self) -> RawLog {
        let Self { rows, path } = self;
        RawLog::of_records("session.jsonl", &path, (0..rows.count()).map(move |index| rows.row(index)))
    }
}

impl Records for RowRecords {
    fn scan(&mut self, _marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error> {
        self.rows.damage().iter().for_each(|message| visitor.damage(message.clone(), false));
        for index in 0..self.rows.count() {
            if index + LAST_ROWS < self.rows.count() && !matches!(visitor.interest(), Interest::All) {
                visitor.skipped();
                continue;
            }
            let span = Span { offset: index as u64, ..Span::default() };
            if with_parsed(self.rows.row(index)?, |record| visitor.record(span, record)).is_none() {
                visitor.damage(format!("message {index} is missing or damaged, and was skipped"), false);
            }
        }
        Ok(())
    }

    fn fetch(&mut self, span: Span) -> Result<Vec<u8>, Error> {
        let index = usize::try_from(span.offset).ok().filter(|index| *index < self.rows.count());
        self.rows.row(index.ok_or_else(|| Error::Changed { path: self.path.clone() })?)
    }
}
