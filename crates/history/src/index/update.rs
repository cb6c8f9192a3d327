//! Reads what has changed, on all cores. Workers build segments and one thread stores them, each in
//! one transaction with the records of the sources that it completes.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use baton_agents::ModelCalls;

use super::builder::Builder;
use super::db::{IndexDb, IndexFault, Table};
use super::manifest::Manifest;
use super::overview::Overview;
use super::record::{Record, reader_of, stamp_of};
use super::segment::Encoded;
use super::snapshot::{Snapshot, SourceEntry};
use super::{Progress, merge};
use crate::Catalog;
use crate::search::tracker::DocumentTracker;

/// What all the workers together may hold, and the least that one is given.
const MEMORY: usize = 56 << 20;
const WORKER_MEMORY: usize = 4 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// A source that has been read to its end.
struct IndexedSession {
    id: i64,
    record: Record,
    tracker: Vec<u8>,
    cursor: Vec<u8>,
    calls: Vec<u8>,
}

/// A segment, and the sources that it completes.
type Batch = (Encoded, Vec<IndexedSession>);

/// Brings the index up to date, and returns how many sources it read. The caller holds the lock.
pub(super) fn run(
    db: &IndexDb,
    path: &Path,
    catalog: &Catalog,
    progress: &mut dyn FnMut(Progress),
) -> Result<usize, IndexFault> {
    let mut manifest = Manifest::load(db)?;
    let mut tried = HashSet::new();
    // Reading a session can reveal subagents inside it, which take another round.
    loop {
        let snapshot = Snapshot::take(db, catalog)?;
        manifest.disown(|id| snapshot.documents_of(id));
        db.write(|| {
            for (id, table) in snapshot.gone.iter().flat_map(|id| Table::BY_SOURCE.map(|table| (*id, table)))
            {
                db.delete(table, id)?;
            }
            Overview::save(db, &snapshot, catalog)?;
            manifest.save(db)
        })?;
        let stale: Vec<&SourceEntry<'_>> =
            snapshot.entries.iter().filter(|entry| !entry.is_fresh && tried.insert(entry.id)).collect();
        if stale.is_empty() && snapshot.gone.is_empty() {
            break;
        }
        read_all(db, path, &mut manifest, &stale, progress)?;
    }
    merge::tidy(db, &mut manifest)?;
    tracing::debug!(sessions_read = tried.len(), "updated the index");
    Ok(tried.len())
}

fn read_all(
    db: &IndexDb,
    path: &Path,
    manifest: &mut Manifest,
    stale: &[&SourceEntry<'_>],
    progress: &mut dyn FnMut(Progress),
) -> Result<(), IndexFault> {
    let workers = thread::available_parallelism().map_or(1, usize::from).min(stale.len());
    let memory = (MEMORY / workers.max(1)).max(WORKER_MEMORY);
    let (total, done, next) =
        (stale.iter().copied().map(weight).sum(), &AtomicU64::new(0), &AtomicUsize::new(0));
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(1);
        for sender in std::iter::repeat_n(sender, workers) {
            scope.spawn(move || {
                // The first segments are small, so that the newest sessions can soon be found.
                let mut worker = Worker {
                    path,
                    sender,
                    builder: Builder::default(),
                    finished: Vec::new(),
                    limit: memory / 4,
                    memory,
                };
                let mut entries = std::iter::from_fn(|| stale.get(next.fetch_add(1, Ordering::Relaxed)));
                let read = entries.try_for_each(|entry| {
                    worker.read(entry)?;
                    done.fetch_add(weight(entry), Ordering::Relaxed);
                    Ok(())
                });
                if let Err(fault) = read.and_then(|()| worker.flush()) {
                    // If nobody listens, the storing thread has a fault of its own to report.
                    drop(worker.sender.send(Err(fault)));
                }
            });
        }
        loop {
            progress(Progress::Reading { done: done.load(Ordering::Relaxed), total });
            let (segment, finished) = match receiver.recv_timeout(PROGRESS_INTERVAL) {
                Ok(batch) => batch?,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            db.write(|| commit(db, manifest, segment, &finished))?;
            progress(Progress::Stored);
        }
    })
}

fn commit(
    db: &IndexDb,
    manifest: &mut Manifest,
    segment: Encoded,
    finished: &[IndexedSession],
) -> Result<(), IndexFault> {
    for IndexedSession { id, record, tracker, cursor, calls } in finished {
        db.put(Table::Records, *id, record)?;
        db.put_bytes(Table::Trackers, *id, tracker)?;
        db.put_bytes(Table::Cursors, *id, cursor)?;
        db.put_bytes(Table::Calls, *id, calls)?;
    }
    manifest.add(db, segment)?;
    manifest.save(db)
}

/// A source's share of the progress bar. One in a database has no size of its own.
fn weight(entry: &SourceEntry<'_>) -> u64 {
    entry.source.size.max(64 << 10)
}

struct Worker<'a> {
    path: &'a Path,
    sender: SyncSender<Result<Batch, IndexFault>>,
    builder: Builder,
    /// Sources whose last documents are in the builder.
    finished: Vec<IndexedSession>,
    /// The memory at which the next segment is written, and the most that this becomes.
    limit: usize,
    memory: usize,
}

impl Worker<'_> {
    fn read(&mut self, entry: &SourceEntry<'_>) -> Result<(), IndexFault> {
        let mut calls = ModelCalls::default();
        let (mut tracker, cursor) = match &entry.record {
            // A cursor is good only for the place and the reader that it came from.
            Some(Record { outcome: Ok(summary), reader, .. })
                if *reader == reader_of(&entry.source)
                    && Path::new(&summary.session.path) == entry.source.path() =>
            {
                let db = IndexDb::open(self.path)?;
                calls = db.get(Table::Calls, entry.id)?;
                (db.get(Table::Trackers, entry.id)?, Some(db.required_bytes(Table::Cursors, entry.id)?))
            }
            Some(Record { liveness, .. }) => (DocumentTracker::starting_at(liveness.documents.end), None),
            None => (DocumentTracker::default(), None),
        };
        let held: usize =
            self.finished.iter().map(|each| each.tracker.len() + each.cursor.len() + each.calls.len()).sum();
        let (mut held, mut flushed) = (held, Ok(()));
        let reading = entry.source.read(cursor.as_deref(), &mut |change| {
            if flushed.is_ok() {
                tracker.apply(change, &mut |document| self.builder.add(entry.id, &document));
                if self.builder.memory() + held > self.limit {
                    (held, flushed) = (0, self.flush());
                }
            }
        });
        flushed?;
        let (stamp, cursor, outcome) = match reading {
            Ok(reading) => {
                if !reading.is_continued {
                    calls = ModelCalls::default();
                }
                calls.append(&reading.calls);
                let title = reading.summary.session.title.as_deref().unwrap_or_default();
                tracker.title(title, &mut |document| self.builder.add(entry.id, &document));
                (Some(stamp_of(&entry.source)), reading.cursor(), Ok(reading.summary))
            }
            Err(error) => {
                tracker = DocumentTracker::starting_at(tracker.next_document());
                (error.is_lasting().then(|| stamp_of(&entry.source)), Vec::new(), Err(error.describe()))
            }
        };
        let (reader, has_own_file) = (reader_of(&entry.source), entry.source.size > 0);
        let record = Record { stamp, reader, has_own_file, liveness: tracker.liveness(), outcome };
        self.finished.push(IndexedSession {
            id: entry.id,
            record,
            tracker: postcard::to_stdvec(&tracker)?,
            cursor,
            calls: postcard::to_stdvec(&calls)?,
        });
        Ok(())
    }

    fn flush(&mut self) -> Result<(), IndexFault> {
        self.limit = self.memory.min(2 * self.limit);
        let batch = (self.builder.finish()?, std::mem::take(&mut self.finished));
        self.sender.send(Ok(batch)).map_err(|_| IndexFault::Unavailable("the update was given up".to_owned()))
    }
}
