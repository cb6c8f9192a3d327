//! Where a source's bytes come from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Error;

/// A copy of a session's [`RawLog`](crate::RawLog)s, and of the tool output that they point at.
pub trait ArchivedSession: Send + Sync {
    /// In reading order.
    fn logs(&self) -> Result<Vec<ArchivedLog>, Error>;

    /// The file that the records call `named`.
    fn external_output(&self, named: &str) -> Option<Vec<u8>>;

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

#[derive(Clone)]
pub(crate) enum Storage {
    Live,
    Archived(Arc<dyn ArchivedSession>),
    /// Live, and the files of external output are noted instead of read.
    Noting(Arc<Mutex<BTreeMap<String, PathBuf>>>),
}
