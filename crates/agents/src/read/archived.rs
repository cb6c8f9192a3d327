//! Taking a session's own records out of its agent's store, and reading them from elsewhere.
//! How they are stored there is not known here.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_session::Span;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::input::Input;
use super::storage::{ArchivedLog, ArchivedSession, Storage};
use super::{Files, Mark, Records, Summary, Visitor};
use crate::{Agent, Error, Source};

/// One run of a session's records as UTF-8: a file, or the part of a store that is the session's.
pub struct RawLog {
    pub name: String,
    /// For errors.
    pub path: PathBuf,
    pub bytes: Box<dyn Read>,
}

/// What a [`Source`] knows from names and side files, which its records do not say again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceMetadata {
    pub key: String,
    pub id: Option<String>,
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub parent: Option<String>,
    pub modified: Timestamp,
    pub size: u64,
}

impl RawLog {
    /// The first `limit` bytes of a file, decompressed if it is compressed.
    pub(crate) fn file(path: &Path, limit: Option<u64>) -> Result<Self, Error> {
        let stream = Input::open(path).and_then(Input::into_stream).map_err(Error::read(path))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".zst").to_owned();
        Ok(Self { name, path: path.to_owned(), bytes: Box::new(stream.take(limit.unwrap_or(u64::MAX))) })
    }

    /// A line for each record, which is fetched only when the reading reaches it.
    pub(crate) fn of_records(
        name: &str,
        path: &Path,
        records: impl Iterator<Item = Result<Vec<u8>, Error>> + 'static,
    ) -> Self {
        let bytes = Box::new(RecordLines { records, line: Cursor::default() });
        Self { name: name.to_owned(), path: path.to_owned(), bytes }
    }
}

struct RecordLines<I> {
    records: I,
    line: Cursor<Vec<u8>>,
}

impl<I: Iterator<Item = Result<Vec<u8>, Error>>> Read for RecordLines<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64
            && let Some(record) = self.records.next()
        {
            let mut line = record.map_err(|error| io::Error::other(error.describe()))?;
            // In valid JSON a raw line break is only ever spacing.
            line.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
            line.push(b'\n');
            self.line = Cursor::new(line);
        }
        self.line.read(buffer)
    }
}

impl Source {
    /// A session that is read from `archived`. `folder` is given if `AGENT:ID` finds this very copy.
    pub fn archived(
        agent: Agent,
        metadata: SourceMetadata,
        folder: Option<&Path>,
        path: PathBuf,
        stamp: u64,
        archived: Arc<dyn ArchivedSession>,
    ) -> Self {
        let SourceMetadata { key, id, title, cwd, parent, modified, size } = metadata;
        let blank = Self::new(agent.0.reader, folder.map(Arc::from).as_ref(), &key, path);
        let storage = Storage::Archived(archived);
        Self { id, title, cwd, parent, modified, size, stamp, storage, is_resumable: false, ..blank }
    }

    pub fn is_archived(&self) -> bool {
        matches!(self.storage, Storage::Archived(_))
    }

    /// Whether it is a file with nothing in it.
    pub fn is_empty_file(&self) -> bool {
        self.size == 0 && self.part.is_none() && !self.is_archived()
    }

    pub fn metadata(&self) -> SourceMetadata {
        let Self { key, id, title, cwd, parent, modified, size, .. } = self.clone();
        SourceMetadata { key, id, title, cwd, parent, modified, size }
    }

    /// All the records that reading it goes through, in that order.
    pub fn originals(&self) -> Result<Vec<RawLog>, Error> {
        self.format.raw_logs(self)
    }

    pub(super) fn records(&self) -> Result<Box<dyn Records>, Error> {
        match &self.storage {
            Storage::Archived(archived) => Ok(Box::new(ArchivedRecords::new(archived.logs()?)?)),
            Storage::Live | Storage::Noting(_) => self.format.records(self),
        }
    }

    /// Damage to a copy is a warning if some of the conversation is left, and otherwise the error.
    pub(super) fn with_damage(&self, summary: Option<Summary>) -> Result<Option<Summary>, Error> {
        let Storage::Archived(archived) = &self.storage else { return Ok(summary) };
        match (archived.damage(), summary) {
            (None, summary) => Ok(summary),
            (Some(damage), Some(mut summary)) if summary.has_conversation => {
                summary.warnings.insert(0, damage);
                Ok(Some(summary))
            }
            (Some(damage), _) => Err(Error::read(self.path())(io::Error::other(damage))),
        }
    }
}

pub(super) struct ArchivedRecords(Files);

impl ArchivedRecords {
    pub fn new(logs: Vec<ArchivedLog>) -> Result<Self, Error> {
        let open = |log: ArchivedLog| {
            let name = PathBuf::from(&log.name);
            Input::archived(log).map_err(Error::read(&name)).map(|input| (name, input))
        };
        Ok(Self(Files::opened(logs.into_iter().map(open).collect::<Result<_, _>>()?)))
    }
}

impl Records for ArchivedRecords {
    fn scan(&mut self, marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error> {
        self.0.scan(marks, visitor)
    }

    fn fetch(&mut self, span: Span) -> Result<Vec<u8>, Error> {
        self.0.fetch(span)
    }

    /// A cursor without marks comes from the database that the session was in.
    fn only_grew(&mut self, marks: &[Mark]) -> Result<bool, Error> {
        Ok(!marks.is_empty() && self.0.only_grew(marks)?)
    }
}
