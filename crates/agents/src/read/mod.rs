//! The one way that every format is read: records, then pieces, then changes.

mod detect;
mod files;
pub(crate) mod header;
mod input;
pub(crate) mod kept;
mod lines;
mod log;
pub(crate) mod piece;
pub(crate) mod request;
mod rewrites;
pub(crate) mod spill;
pub(crate) mod survey;
mod transcript;
pub(crate) mod tree;

use aho_corasick::AhoCorasick;
use baton_session::{Change, EventId, EventLocation, LEDGER_LABEL, Lineage, Session, Span};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use detect::detect;
pub(crate) use files::{Files, MAX_RECORD, Mark, not_utf8};
pub(crate) use kept::RawLog;
pub(crate) use log::Log;
pub(crate) use piece::{DecodedItem, Item};
pub use transcript::{Loader, Transcript};

use crate::json::Json;
use crate::{Error, Source, generic};
use log::LogState;
use rewrites::Rewrites;

/// One way of recording sessions.
pub(crate) trait Format: Sync {
    fn name(&self) -> &'static str;

    fn label(&self) -> &'static str;

    /// Whether this record shows that a file is in this format.
    fn recognises(&self, record: Json<'_>) -> bool;

    fn records(&self, source: &Source) -> Result<Box<dyn Records>, Error> {
        Ok(Box::new(Files::new(source.files.iter().map(|path| (path.clone(), None)))))
    }

    /// All that [`Self::records`] reads, in a form that reads the same from plain files.
    fn originals(&self, source: &Source) -> Result<Vec<RawLog>, Error> {
        source.files.iter().map(|path| RawLog::file(path, None)).collect()
    }

    /// What a record says, whatever came before it. The same record always gives the same pieces.
    fn decode(&self, record: Json<'_>, source: &Source) -> Vec<DecodedItem>;

    /// A new fold, or a saved one. `None` if the saved one cannot be read.
    fn fold(&self, saved: Option<&[u8]>) -> Option<Box<dyn Fold>>;

    fn log_kind(&self) -> Option<generic::LogKind> {
        None
    }

    /// What a skim must look for between a session's start and its end. With `None` it reads everything.
    fn landmarks(&self, _source: &Source) -> Option<&'static Landmarks> {
        None
    }
}

/// Texts that mark the records which describe a session as a whole, such as those that give it a title.
pub(crate) struct Landmarks(Option<AhoCorasick>);

impl Landmarks {
    /// A closing note is one in every format.
    pub fn new(texts: &[&str]) -> Self {
        Self(AhoCorasick::new(texts.iter().chain([&LEDGER_LABEL])).ok())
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

/// Decides, record by record, which pieces become events.
pub(crate) trait Fold: Save {
    fn record(&mut self, record: Json<'_>, pieces: Vec<DecodedItem>, log: &mut Log<'_>);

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

/// What is known of a session as a whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub session: Session,
    /// False for a file of nothing but metadata, which is not a session.
    pub has_conversation: bool,
    /// Whether its agent can resume it is.
    pub is_resumable: bool,
    /// The subagents that the transcript names.
    pub subagents: Vec<String>,
    /// Each directory that it has left, with the first event that came after.
    pub earlier_dirs: Vec<(EventId, String)>,
    /// The recorded time of its last request, reply or call. `None` for a copy that nobody has worked in.
    pub worked_at: Option<Timestamp>,
    /// When it hit a usage limit, if there has been no work since.
    pub limited_at: Option<Timestamp>,
    /// The session that its agent forked it from, where that is recorded.
    pub forked_from: Option<String>,
    /// A hash of its first request and that request's time. A fork has the same as its original.
    pub opening: Option<u64>,
    /// Set for a copy.
    pub lineage: Option<Lineage>,
    /// A copy's events before this one are another session's.
    pub first_own_event: EventId,
    pub warnings: Vec<String>,
}

impl Summary {
    /// Names the state of its own work.
    pub fn work_mark(&self) -> String {
        baton_session::work_mark(&self.session.reference(), self.worked_at)
    }

    /// The directory that an event ran in, if the session has left it since.
    pub fn earlier_dir(&self, event: EventId) -> Option<&str> {
        earlier_dir(&self.earlier_dirs, event)
    }
}

fn earlier_dir(dirs: &[(EventId, String)], event: EventId) -> Option<&str> {
    dirs.get(dirs.partition_point(|(next, _)| *next <= event)).map(|(_, dir)| dir.as_str())
}

/// The outcome of a read, from which a later one can go on.
pub struct Reading {
    pub summary: Summary,
    cursor: Cursor,
    fold: Box<dyn Fold>,
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    marks: Vec<Mark>,
    log: LogState,
    rewrites: Rewrites,
}

impl Reading {
    /// Whether something was skipped for good, unlike a last line that is still being written.
    pub fn has_damage(&self) -> bool {
        self.cursor.log.has_damage()
    }

    /// Opaque, and only for this build of baton.
    pub fn cursor(&self) -> Vec<u8> {
        (&self.cursor, self.fold.save()).save()
    }
}

impl Source {
    /// Streams what changed since `cursor`, or everything if there is none.
    pub fn read(&self, cursor: Option<&[u8]>, sink: &mut dyn FnMut(Change)) -> Result<Reading, Error> {
        self.scan(cursor, None, sink)
    }

    /// Describes the session, from its two ends and its landmarks where that is enough.
    pub fn read_summary(&self) -> Result<Summary, Error> {
        Ok(self.scan(None, self.format.landmarks(self), &mut |_| {})?.summary)
    }

    fn scan(
        &self,
        saved: Option<&[u8]>,
        landmarks: Option<&'static Landmarks>,
        sink: &mut dyn FnMut(Change),
    ) -> Result<Reading, Error> {
        let mut records = self.records()?;
        let in_place = records.rewrites_in_place();
        let (mut cursor, mut fold) = (Cursor::default(), None);
        match saved.map(postcard::from_bytes::<(Cursor, Vec<u8>)>) {
            None => {}
            Some(Ok((old, _))) if in_place && old.marks.is_empty() => cursor.rewrites = old.rewrites,
            Some(Ok((old, old_fold))) if records.only_grew(&old.marks)? => {
                fold = self.format.fold(Some(&old_fold));
                if fold.is_some() { cursor = old } else { sink(Change::Truncate(0)) }
            }
            Some(_) => sink(Change::Truncate(0)),
        }
        let unknown = || Error::UnknownFormat { path: self.path().to_owned() };
        let mut fold = fold.or_else(|| self.format.fold(None)).ok_or_else(unknown)?;

        let Cursor { marks, log, rewrites } = &mut cursor;
        let mut filtered = |change| if in_place { rewrites.pass(change, sink) } else { sink(change) };
        let mut folding = Folding { log: Log::new(self, log, &mut filtered), fold: &mut *fold, landmarks };
        records.scan(marks, &mut folding)?;
        folding.fold.settle(&mut folding.log);
        if folding.log.has_skipped_too_much() {
            return self.scan(None, None, &mut |_| {});
        }
        let summary = self.with_damage(folding.log.summary())?.ok_or_else(unknown)?;
        if in_place {
            rewrites.finish(log.next_id(), sink);
        }
        Ok(Reading { summary, cursor, fold })
    }
}

struct Folding<'a> {
    log: Log<'a>,
    fold: &'a mut dyn Fold,
    /// Set in a skim.
    landmarks: Option<&'static Landmarks>,
}

impl Visitor for Folding<'_> {
    fn record(&mut self, span: Span, record: Json<'_>) {
        let source = self.log.source;
        self.log.begin_record(span, || source.format.recognises(record));
        let mut pieces = source.format.decode(record, source);
        (0..).zip(&mut pieces).for_each(|(index, piece)| piece.place = EventLocation { span, piece: index });
        self.fold.record(record, pieces, &mut self.log);
    }

    fn damage(&mut self, message: String, is_provisional: bool) {
        self.log.warn(message, is_provisional);
    }

    fn interest(&self) -> Interest {
        self.landmarks.filter(|_| self.log.knows_the_start()).map_or(Interest::All, Interest::Only)
    }

    fn skipped(&mut self) {
        self.log.skipped();
    }
}
