//! Where one session is stored.

use std::collections::HashMap;
use std::fmt;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use baton_os::fs::Stat;
use foldhash::quality::FixedState;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::storage::Storage;
use super::{Format, FormatKind, LogKind, Node};
use crate::Agent;

/// Separates a session's id from that of a subagent whose turns are inside the same file.
const EMBEDDED: char = '+';

/// A session's location, and what is known about it without reading it.
#[derive(Clone)]
pub struct Source {
    pub(crate) format: &'static dyn Format,
    /// Tells it from the agent's other sessions. It is the id, where names give that.
    pub key: String,
    pub id: Option<String>,
    /// In reading order; never empty.
    pub(crate) files: SmallVec<[PathBuf; 1]>,
    /// Other files of the same session. Only their model calls count, such as those of turns that were rewound.
    pub(crate) superseded: Vec<PathBuf>,
    /// The agent's own folder. `None` for a file that the user named.
    pub(crate) root: Option<Arc<Path>>,
    /// Which of the sessions in the file, where there are several.
    pub(crate) part: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) cwd: Option<String>,
    pub parent: Option<String>,
    pub(crate) storage: Storage,
    /// Whether its agent would resume it from where it lies.
    pub(crate) is_resumable: bool,
    /// It was found through a `roots` setting, so the agent that baton would start cannot see it.
    pub is_other_accounts: bool,
    /// Whether it is known to have no messages.
    pub(crate) is_stub: bool,
    /// No event is later than this.
    pub modified: Timestamp,
    /// Bytes on disk, where it has files of its own.
    pub size: u64,
    pub(crate) stamp: u64,
    /// A hash of its agent, key and paths. It is taken while they are in the processor's cache.
    pub(crate) location: u64,
    /// For a session that builds on the files of others. The sources of one discovery share it.
    pub(crate) store_files: Option<Arc<OnceLock<FilesById>>>,
}

pub(crate) type FilesById = HashMap<String, Vec<PathBuf>>;

impl Source {
    pub(crate) fn new(
        format: &'static dyn Format,
        root: Option<&Arc<Path>>,
        id: &str,
        path: PathBuf,
    ) -> Self {
        Self {
            format,
            location: FixedState::default().hash_one((format.name(), id, path.as_os_str())),
            key: id.to_owned(),
            id: Some(id.to_owned()),
            files: [path].into(),
            superseded: Vec::new(),
            root: root.cloned(),
            part: None,
            title: None,
            cwd: None,
            parent: None,
            storage: Storage::Live,
            is_resumable: root.is_some(),
            is_other_accounts: false,
            is_stub: false,
            modified: Timestamp::MIN,
            size: 0,
            stamp: 0,
            store_files: None,
        }
    }

    /// Accounts for one of its files.
    pub(crate) fn with_file(mut self, stat: Stat) -> Self {
        self.modified = self.modified.max(stat.modified());
        self.size += stat.len;
        self.stamp = FixedState::default().hash_one((self.stamp, stat));
        self
    }

    /// Adds a file in which the session goes on.
    pub(crate) fn with_later_file(mut self, file: Node) -> Self {
        self.location = FixedState::default().hash_one((self.location, file.path.as_os_str()));
        self.files.push(file.path);
        self.with_file(file.stat)
    }

    /// The subagent with this id, if its turns are inside this session's own file.
    pub fn embedded(&self, id: &str) -> Option<Self> {
        let (parent, part) = Self::split_embedded(id)?;
        Some(Self {
            key: format!("{}{EMBEDDED}{part}", self.key),
            id: Some(id.to_owned()),
            part: Some(part.to_owned()),
            parent: Some(parent.to_owned()),
            is_resumable: false,
            ..self.clone()
        })
    }

    /// Its key or, for a subagent whose turns are inside another session's file, that session's.
    pub fn file_key(&self) -> &str {
        let outer = Self::split_embedded(&self.key).filter(|(_, part)| self.part.as_deref() == Some(*part));
        outer.map_or(&self.key, |(key, _)| key)
    }

    /// The parent's id and the rest, if `id` is that of an embedded subagent.
    pub fn split_embedded(id: &str) -> Option<(&str, &str)> {
        id.rsplit_once(EMBEDDED)
    }

    pub fn embedded_id(parent: &str, part: &str) -> String {
        format!("{parent}{EMBEDDED}{part}")
    }

    /// The name of the agent that wrote it, or `generic`.
    pub fn format_name(&self) -> &'static str {
        self.format.name()
    }

    /// Where it came from, in prose.
    pub fn format_label(&self) -> &'static str {
        self.format.label()
    }

    pub fn agent(&self) -> Option<Agent> {
        Agent::named(self.format.name())
    }

    /// Whether it may have this id. Some are named by only the start of theirs.
    pub fn may_have_id(&self, id: &str) -> bool {
        self.id.as_deref().map_or_else(|| id.starts_with(&self.key), |known| known == id)
    }

    /// False for a file of nothing but metadata, which must not hide another of the same name.
    pub(crate) fn has_conversation(&self) -> bool {
        self.read_summary().is_ok_and(|summary| summary.has_conversation)
    }

    /// Whether it has later work than another copy of the same session. A file that was only copied is newer too.
    pub(crate) fn went_on_after(&self, other: &Self) -> bool {
        self.modified > other.modified && (self.size != other.size || self.part.is_some())
    }

    /// Whether it is a plain `handoff.json`: another party's account of its work, which nobody signed.
    pub fn is_unsigned_brief(&self) -> bool {
        self.format.kind() == FormatKind::ForeignHandoffJson
    }

    /// `None` for anything but a log from a tool that baton has no reader for.
    pub fn log_kind(&self) -> Option<LogKind> {
        match self.format.kind() {
            FormatKind::Log(kind) => Some(kind),
            FormatKind::Session | FormatKind::ForeignHandoffJson => None,
        }
    }

    /// Whether it was found in its agent's folder, so that `AGENT:ID` finds it again.
    pub fn is_in_store(&self) -> bool {
        self.root.is_some()
    }

    /// Whether [`Self::path`] changes whenever the session does. A database keeps its latest changes in another file.
    pub fn is_plain_file(&self) -> bool {
        self.size > 0 && self.path().extension().is_none_or(|extension| extension != "db")
    }

    /// The file that is being written to.
    pub fn path(&self) -> &Path {
        self.files.last().map_or(Path::new(""), PathBuf::as_path)
    }

    /// Changes whenever reading it again might give another result.
    pub fn stamp(&self) -> u64 {
        let Self { stamp, location, title, cwd, parent, is_resumable, .. } = self;
        FixedState::default().hash_one((stamp, location, title, cwd, parent, is_resumable))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} in {}", self.format.name(), self.key, self.path().display())
    }
}
