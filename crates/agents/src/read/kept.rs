//! Taking a session's own records out of its agent's store, and reading them from elsewhere.
//! How they are stored there is not known here.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use baton_session::Span;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::input::Input;
use super::{Files, Mark, Records, Summary, Visitor};
use crate::{Agent, Error, Source};

/// One run of a session's records as UTF-8: a file, or the part of a store that is the session's.
pub struct RawLog {
    pub name: String,
    /// For errors.
    pub path: PathBuf,
    pub bytes: Box<dyn Read>,
}

/// A copy of a session's [`RawLog`]s, and of the tool output that they point at.
pub trait ArchivedSession: Send + Sync {
    /// In reading order.
    fn logs(&self) -> Result<Vec<ArchivedLog>, Error>;

    /// The file that the records call `named`.
    fn spilled(&self, named: &str) -> Option<Vec<u8>>;

    /// What reading has found to be damaged so far.
    fn damage(&self) -> Option<String>;
}

pub struct ArchivedLog {
    pub name: String,
    /// What it is stored in, which tells a later read whether it changed.
    pub file: File,
    pub len: u64,
    pub bytes: Box<dyn ReadSeek>,
}

pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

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

#[derive(Clone)]
pub(crate) enum Storage {
    Live,
    Kept(Arc<dyn ArchivedSession>),
    /// Live, and the files of spilled output are noted instead of read.
    Noting(Arc<Mutex<BTreeMap<String, PathBuf>>>),
}

impl RawLog {
    /// The first `limit` bytes of a file, decompressed if it is compressed.
    pub(crate) fn file(path: &Path, limit: Option<u64>) -> Result<Self, Error> {
        let stream = Input::open(path).and_then(Input::into_stream).map_err(Error::read(path))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".zst").to_owned();
        Ok(Self { name, path: path.to_owned(), bytes: Box::new(stream.take(limit.unwrap_or(u64::MAX))) })
    }
}

impl Source {
    /// A session that is read from `kept`. `folder` is given if `AGENT:ID` finds this very copy.
    pub fn archived(
        agent: Agent,
        facts: SourceMetadata,
        folder: Option<&Path>,
        path: PathBuf,
        stamp: u64,
        kept: Arc<dyn ArchivedSession>,
    ) -> Self {
        let SourceMetadata { key, id, title, cwd, parent, modified, size } = facts;
        let blank = Self::new(agent.0, folder, "", path);
        let storage = Storage::Kept(kept);
        Self { key, id, title, cwd, parent, modified, size, stamp, storage, is_resumable: false, ..blank }
    }

    pub fn is_archived(&self) -> bool {
        matches!(self.storage, Storage::Kept(_))
    }

    /// Whether it is a file with nothing in it.
    pub fn is_empty_file(&self) -> bool {
        self.size == 0 && self.part.is_none() && !self.is_archived()
    }

    pub fn facts(&self) -> SourceMetadata {
        let Self { key, id, title, cwd, parent, modified, size, .. } = self.clone();
        SourceMetadata { key, id, title, cwd, parent, modified, size }
    }

    /// All the records that reading it goes through, in that order.
    pub fn originals(&self) -> Result<Vec<RawLog>, Error> {
        self.format.originals(self)
    }

    pub(super) fn records(&self) -> Result<Box<dyn Records>, Error> {
        match &self.storage {
            Storage::Kept(kept) => Ok(Box::new(KeptRecords::new(kept.logs()?)?)),
            Storage::Live | Storage::Noting(_) => self.format.records(self),
        }
    }

    /// Damage to a copy is a warning if some of the conversation is left, and otherwise the error.
    pub(super) fn with_damage(&self, summary: Option<Summary>) -> Result<Option<Summary>, Error> {
        let Storage::Kept(kept) = &self.storage else { return Ok(summary) };
        match (kept.damage(), summary) {
            (None, summary) => Ok(summary),
            (Some(damage), Some(mut summary)) if summary.has_conversation => {
                summary.warnings.insert(0, damage);
                Ok(Some(summary))
            }
            (Some(damage), _) => Err(Error::read(self.path())(std::io::Error::other(damage))),
        }
    }
}

pub(super) struct KeptRecords(Files);

impl KeptRecords {
    pub fn new(logs: Vec<ArchivedLog>) -> Result<Self, Error> {
        let open = |log: ArchivedLog| {
            let name = PathBuf::from(&log.name);
            Input::kept(log).map_err(Error::read(&name)).map(|input| (name, input))
        };
        Ok(Self(Files::opened(logs.into_iter().map(open).collect::<Result<_, _>>()?)))
    }
}

impl Records for KeptRecords {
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
