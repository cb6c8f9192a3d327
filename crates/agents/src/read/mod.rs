//! The one way that every format is read: records, then decoded items, then changes.
//!
//! A [`Format`] supplies a stateless `decode` from a record to its items, and a [`Fold`] that decides which
//! items are on the live branch. This module runs the two for every purpose, and calls `decode` alone to load
//! an event again.

mod archived;
mod calls;
mod dir_cache;
mod discovery;
pub(crate) mod editors;
pub(crate) mod external_output;
mod files;
pub(crate) mod header;
mod input;
pub(crate) mod instructions;
mod inventory;
pub(crate) mod item;
pub(crate) mod json;
mod label;
mod lines;
mod log;
mod privacy;
mod reader;
mod reading;
pub(crate) mod request;
mod rewrites;
pub(crate) mod rows;
mod secrets;
pub(crate) mod side_file;
mod source;
pub(crate) mod sqlite;
mod storage;
mod summary;
mod transcript;
pub(crate) mod tree;
mod unknown;

use aho_corasick::AhoCorasick;
use baton_session::{Action, CARRIED_STATE_LABEL, Span};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use archived::{RawLog, SourceMetadata};
pub use calls::{ModelCall, ModelCalls};
pub use dir_cache::DirCache;
pub use discovery::Discovery;
pub(crate) use discovery::Node;
pub(crate) use files::{Files, MAX_RECORD, Mark, NOT_JSON, not_utf8};
pub use inventory::LogInventory;
pub(crate) use item::{DecodedItem, ItemValue};
pub use label::{LogKind, TurnLabel};
pub(crate) use log::Log;
pub use log::Quota;
pub use privacy::Privacy;
pub(crate) use reader::Reader;
pub use reading::Reading;
pub(crate) use source::FilesById;
pub use source::Source;
pub use storage::{ArchivedLog, ArchivedSession};
pub use summary::Summary;
pub use transcript::{Loader, Transcript};
pub(crate) use unknown::unknown;

use crate::Error;
use json::Json;
use rows::{RowRecords, Rows};

/// Whose format it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FormatKind {
    /// An agent's, or baton's own in a bundle.
    Session,
    /// That of a tool which baton has no reader for.
    Log(LogKind),
    ForeignHandoffJson,
}

/// One way of recording sessions.
pub(crate) trait Format: Sync {
    fn name(&self) -> &'static str;

    fn label(&self) -> &'static str;

    /// Whether this record shows that a file is in this format.
    fn recognises(&self, record: Json<'_>) -> bool;

    /// The records of a session that are not simply those in its files.
    fn rows(&self, _source: &Source) -> Result<Option<Box<dyn Rows>>, Error> {
        Ok(None)
    }

    fn records(&self, source: &Source) -> Result<Box<dyn Records>, Error> {
        Ok(match self.rows(source)? {
            Some(rows) => Box::new(RowRecords::new(rows, source.path())),
            None => Box::new(Files::new(source.files.iter().map(|path| (path.clone(), None)))),
        })
    }

    /// All that [`Self::records`] reads, in a form that reads the same from plain files.
    fn raw_logs(&self, source: &Source) -> Result<Vec<RawLog>, Error> {
        match self.rows(source)? {
            Some(rows) => Ok(vec![RowRecords::new(rows, source.path()).into_raw_log()]),
            None => source.files.iter().map(|path| RawLog::file(path, None)).collect(),
        }
    }

    /// The kinds of record, or of part, in this record that are neither read nor known to be of no use.
    fn unknown_kinds(&self, _record: Json<'_>) -> Vec<String> {
        Vec::new()
    }

    /// What a record says, whatever came before it. The same record always gives the same items.
    fn decode(&self, record: Json<'_>, source: &Source) -> Vec<DecodedItem>;

    /// A new fold, or a saved one. `None` if the saved one cannot be read.
    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>>;

    fn kind(&self) -> FormatKind {
        FormatKind::Session
    }

    /// The neutral form of a call, if the tool is one of its own.
    fn read_tool(&self, _name: &str, _input: Json<'_>) -> Option<Action> {
        None
    }

    /// What a summary must look for between a session's start and its end. With `None` it reads everything.
    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        None
    }
}

/// Texts that mark the records which describe a session as a whole, such as those that give it a title.
pub(crate) struct Landmarks(Option<AhoCorasick>);

impl Landmarks {
    /// A closing note is one in every format.
    pub fn new(texts: &[&str]) -> Self {
        Self(AhoCorasick::new(texts.iter().chain([&CARRIED_STATE_LABEL])).ok())
    }

    pub fn are_in(&self, record: &[u8]) -> bool {
        self.0.as_ref().is_none_or(|texts| texts.is_match(record))
    }
}

/// Which of the records between here and near the end a visitor wants.
pub(crate) enum Interest {
    All,
    Only(&'static Landmarks),
    None,
}

/// Decides, record by record, which items become events.
pub(crate) trait Fold: Save {
    fn record(&mut self, record: Json<'_>, items: Vec<DecodedItem>, log: &mut Log<'_>);

    /// Called after the last record that is there for now.
    fn settle(&mut self, _log: &mut Log<'_>) {}
}

pub(crate) trait Save {
    fn save(&self) -> Vec<u8>;
}

impl<T: Serialize> Save for T {
    fn save(&self) -> Vec<u8> {
        // An empty cursor does not load, so at worst the next read starts again.
        postcard::to_stdvec(self).unwrap_or_default()
    }
}

/// The body of [`Format::fold`].
pub(crate) fn fold<F: Fold + Default + DeserializeOwned + 'static>(
    saved: Option<&[u8]>,
) -> Option<Box<dyn Fold>> {
    Some(Box::new(saved.map_or(Some(F::default()), |bytes| postcard::from_bytes(bytes).ok())?))
}

/// The container that a session's records are in.
pub(crate) trait Records {
    /// Visits the records after `marks` and moves the marks on.
    fn scan(&mut self, marks: &mut Vec<Mark>, visitor: &mut dyn Visitor) -> Result<(), Error>;

    /// One record again, as JSON text.
    fn fetch(&mut self, span: Span) -> Result<Vec<u8>, Error>;

    /// Whether all that changed since `marks` is that records were appended.
    fn only_grew(&mut self, _marks: &[Mark]) -> Result<bool, Error> {
        Ok(false)
    }

    /// Whether records change in place. Such a format's fold only ever adds whole events.
    fn rewrites_in_place(&self) -> bool {
        false
    }
}

pub(crate) trait Visitor {
    fn record(&mut self, span: Span, record: Json<'_>);

    /// Something was lost. A provisional loss, like a line still being written, is not remembered.
    fn damage(&mut self, _message: String, _is_provisional: bool) {}

    fn interest(&self) -> Interest {
        Interest::All
    }

    /// A record was passed over.
    fn skipped(&mut self) {}
}
