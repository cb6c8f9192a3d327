//! One pass over a session's records, from their start or from where an earlier pass stopped.

use baton_session::{Change, EventLocation, Span};
use serde::{Deserialize, Serialize};

use super::json::Json;
use super::log::{Log, LogState};
use super::rewrites::Rewrites;
use super::unknown::UnknownKinds;
use super::{Fold, Interest, Landmarks, Mark, ModelCalls, Save, Source, Summary, Visitor};
use crate::Error;

/// What a fold saves may change in any release, so a cursor of another release makes the read start again.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The outcome of a read, from which a later one can go on.
pub struct Reading {
    pub summary: Summary,
    /// Those in the records that were read.
    pub calls: ModelCalls,
    /// It went on from a cursor, so the earlier reading's calls still count.
    pub is_continued: bool,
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

    /// Opaque, and of use only to this release of baton.
    pub fn cursor(&self) -> Vec<u8> {
        (RELEASE, &self.cursor, self.fold.save()).save()
    }
}

impl Source {
    /// Streams what changed since `cursor`, or everything if there is none.
    pub fn read(&self, cursor: Option<&[u8]>, sink: &mut dyn FnMut(Change)) -> Result<Reading, Error> {
        let mut reading = self.scan(cursor, None, sink)?;
        for path in self.superseded.iter().filter(|_| !reading.is_continued) {
            let earlier = Self { files: [path.clone()].into(), ..self.clone() }.scan(None, None, &mut |_| {});
            earlier.iter().for_each(|earlier| reading.calls.append(&earlier.calls));
        }
        Ok(reading)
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
        match saved.map(postcard::from_bytes::<(&str, Cursor, Vec<u8>)>) {
            None => {}
            Some(Ok((RELEASE, old, _))) if in_place && old.marks.is_empty() => cursor.rewrites = old.rewrites,
            Some(Ok((RELEASE, old, old_fold))) if records.only_grew(&old.marks)? => {
                fold = self.format.fold(Some(&old_fold));
                if fold.is_some() { cursor = old } else { sink(Change::Truncate(0)) }
            }
            Some(_) => {
                tracing::debug!(path = %self.path().display(), "cannot go on from the cursor; reading it all");
                sink(Change::Truncate(0));
            }
        }
        let is_continued = fold.is_some();
        let unknown = || Error::UnknownFormat { path: self.path().to_owned() };
        let mut fold = fold.or_else(|| self.format.fold(None)).ok_or_else(unknown)?;

        let Cursor { marks, log, rewrites } = &mut cursor;
        let mut filtered = |change| if in_place { rewrites.pass(change, sink) } else { sink(change) };
        let unknown_kinds = UnknownKinds::worth_a_warning(self);
        let mut folding =
            Folding { log: Log::new(self, log, &mut filtered), fold: &mut *fold, landmarks, unknown_kinds };
        records.scan(marks, &mut folding)?;
        folding.fold.settle(&mut folding.log);
        if let Some(warning) = folding.unknown_kinds.and_then(UnknownKinds::warning) {
            folding.log.warn(warning, true);
        }
        if folding.log.has_skipped_too_much() {
            return self.scan(None, None, &mut |_| {});
        }
        let summary = self.with_damage(folding.log.summary())?.ok_or_else(unknown)?;
        let calls = folding.log.calls;
        if in_place {
            rewrites.finish(log.next_id(), sink);
        }
        Ok(Reading { summary, calls, is_continued, cursor, fold })
    }
}

struct Folding<'a> {
    log: Log<'a>,
    fold: &'a mut dyn Fold,
    /// Set if only the summary is wanted.
    landmarks: Option<&'static Landmarks>,
    unknown_kinds: Option<UnknownKinds<'a>>,
}

impl Visitor for Folding<'_> {
    fn record(&mut self, span: Span, record: Json<'_>) {
        let source = self.log.source;
        let mut items = source.format.decode(record, source);
        // A session that its agent's folder has named needs no proof of its format.
        let is_plainly_own = source.id.is_some() && !items.is_empty();
        self.log.begin_record(span, || is_plainly_own || source.format.recognises(record));
        self.unknown_kinds.iter_mut().for_each(|kinds| kinds.record(span, record));
        (0..).zip(&mut items).for_each(|(index, item)| item.place = EventLocation { span, piece: index });
        self.fold.record(record, items, &mut self.log);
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
