//! The search index: a cache that follows the sessions and repairs itself.
//!
//! It maps terms to documents and keeps no text. Readers never wait for the writer. Writers take
//! turns, and whoever finds the index damaged replaces it with an empty one.

mod builder;
mod calls;
mod candidates;
mod db;
mod folder;
mod lookup;
mod manifest;
mod merge;
mod overview;
mod record;
mod report;
mod segment;
mod snapshot;
mod summary_cache;
mod term_table;
mod update;

use std::path::Path;
use std::time::{Duration, Instant};

use baton_state::Env;

pub(crate) use calls::SessionCalls;
pub use db::IndexFault;
pub use report::{IndexReport, Skipped};
pub(crate) use summary_cache::SummaryCache;

use crate::search::relax::{self, Spellings};
use crate::search::scan;
use crate::{Catalog, Error, Filter, Query, RelaxedQuery, Results, SearchRequest};
use db::{IndexDb, Table};
pub(crate) use folder::Folder;
use overview::Overview;
pub(crate) use record::{Summaries, id_of, id_of_key};
use snapshot::Snapshot;

/// How long to wait for another process that holds the lock and stores nothing. It may be stopped.
const TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(10);
/// How often one call starts again with a new index.
const REPLACEMENTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Another process is updating the index.
    Waiting,
    /// In about bytes.
    Reading { done: u64, total: u64 },
    /// More can now be found.
    Stored,
}

/// Each call opens the index anew. Each takes a catalog of all agents, and forgets the sessions that were deleted.
#[derive(Clone, Debug)]
pub struct Index {
    env: Env,
    folder: Folder,
}

impl Index {
    pub fn new(env: &Env) -> Self {
        Self { env: env.clone(), folder: Folder::new(env) }
    }

    /// Brings the index up to date and answers from it. Where it is of no use or cannot be written,
    /// every session is read instead.
    pub fn search(
        &self,
        catalog: &Catalog,
        request: &SearchRequest,
        progress: &mut dyn FnMut(Progress),
    ) -> Results {
        self.answer(catalog, request, Some(progress))
    }

    /// The same, from the index as it stands. [`Results::unindexed`] says how far behind that is.
    pub fn search_as_it_is(&self, catalog: &Catalog, request: &SearchRequest) -> Results {
        self.answer(catalog, request, None)
    }

    /// The nearest thing to a request that found nothing. Its words may come from any session, private or not.
    pub fn search_relaxed(
        &self,
        catalog: &Catalog,
        request: &SearchRequest,
    ) -> Option<(RelaxedQuery, Results)> {
        let query = request.query.as_ref().filter(|query| !query.is_regex() && query.can_use_index())?;
        let spellings = || {
            // Words that only a filter or `not:` kept from matching are spelt right.
            let anywhere = SearchRequest {
                query: Some(query.excluding_nothing()),
                filter: Filter { subagents: true, ..Filter::default() },
                limit: 1,
                cancellation: request.cancellation.clone(),
                ..SearchRequest::default()
            };
            let is_spelt_right = !self.search_as_it_is(catalog, &anywhere).hits.is_empty();
            let mut spellings = if is_spelt_right { Spellings::default() } else { Spellings::of(query) };
            if !spellings.is_empty()
                && !request.cancellation.is_cancelled()
                && let Err(fault) = self.with_db(|db, _| db.read(|| lookup::read_terms(db, &mut spellings)))
            {
                tracing::debug!(%fault, "no other spellings can be tried");
            }
            spellings
        };
        relax::first_answer(query, spellings, |query| {
            let request = SearchRequest { query: Some(query.clone()), ..request.clone() };
            Some(self.search_as_it_is(catalog, &request)).filter(|results| !results.hits.is_empty())
        })
    }

    pub fn update(
        &self,
        catalog: &Catalog,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<IndexReport, Error> {
        let report = self.with_db(|db, path| {
            let read = self.update_in_turn(db, path, catalog, progress)?;
            Ok(IndexReport { read, ..IndexReport::of(&Snapshot::take(db, catalog)?) })
        });
        let mut report = report.map_err(|source| self.error(source))?;
        report.warnings.splice(..0, catalog.warnings.iter().cloned());
        Ok(IndexReport {
            history_bytes: catalog.sources.iter().map(|source| source.size).sum(),
            index_bytes: self.folder.size(),
            path: self.folder.path().to_string_lossy().into_owned(),
            ..report
        })
    }

    /// Removes every trace of the sessions that are no longer in the catalog.
    pub fn purge(&self, catalog: &Catalog, progress: &mut dyn FnMut(Progress)) -> Result<(), Error> {
        let purge = |db: &IndexDb, path: &Path| {
            self.update_in_turn(db, path, catalog, progress)?;
            self.folder.remove_other_versions()?;
            Ok(Snapshot::take(db, catalog)?.gone.is_empty())
        };
        let is_purged = self.folder.current().is_some() && self.with_db(purge).unwrap_or(false);
        if is_purged { Ok(()) } else { self.clear() }
    }

    /// Verifies every row and changes nothing. Returns its size, or `None` if it has not been built.
    pub fn check(&self) -> Result<Option<u64>, Error> {
        let Some(path) = self.folder.current() else { return Ok(None) };
        let verify = |db: &IndexDb| {
            let mut tables = Table::BY_SOURCE.into_iter().chain([Table::Parts]);
            tables.try_for_each(|table| db.all::<(), Vec<_>>(table).map(drop))?;
            manifest::Manifest::load(db).map(drop)
        };
        // While another process writes to it, only its header can be judged.
        let verdict = IndexDb::peek(&path, |db| Ok(Some(verify(db))));
        let verdict = verdict.unwrap_or_else(|| IndexDb::open_unlocked(&path).map(drop));
        verdict.map(|()| Some(self.folder.size())).map_err(|source| self.error(source))
    }

    /// Removes the index. The next use builds it again.
    pub fn clear(&self) -> Result<(), Error> {
        self.folder.clear().map_err(|error| self.error(error.into()))
    }

    fn answer(
        &self,
        catalog: &Catalog,
        request: &SearchRequest,
        mut update: Option<&mut dyn FnMut(Progress)>,
    ) -> Results {
        let now = self.env.now();
        let if_current = |db: &IndexDb| {
            db.read(|| {
                let overview = Overview::current(db, catalog)?;
                overview.map(|overview| lookup::search(db, catalog, overview, request, now)).transpose()
            })
        };
        let from_index = |db: &IndexDb, path: &Path| {
            if let Some(results) = if_current(db)? {
                return Ok(results);
            }
            if let Some(progress) = &mut update {
                self.update_in_turn(db, path, catalog, progress)?;
            }
            db.read(|| {
                let anew = || Snapshot::take(db, catalog).map(|snapshot| Overview::of(&snapshot, catalog));
                let overview = Overview::current(db, catalog)?.map_or_else(anew, Ok)?;
                lookup::search(db, catalog, overview, request, now)
            })
        };
        let peek = || IndexDb::peek(&self.folder.current()?, if_current);
        let can_narrow = request.query.as_ref().is_none_or(Query::can_use_index);
        let mut results = match can_narrow.then(|| peek().map_or_else(|| self.with_db(from_index), Ok)) {
            Some(Ok(results)) => results,
            None => {
                tracing::debug!("the index cannot narrow this query; reading every session");
                scan::search(catalog, request, now)
            }
            Some(Err(fault)) => {
                let mut results = scan::search(catalog, request, now);
                results
                    .warnings
                    .push(format!("every session was read, because the index cannot be used: {fault}"));
                results
            }
        };
        results.warnings.splice(..0, catalog.warnings.iter().cloned());
        results.put_originals_first();
        results
    }

    fn with_db<T>(
        &self,
        mut work: impl FnMut(&IndexDb, &Path) -> Result<T, IndexFault>,
    ) -> Result<T, IndexFault> {
        let mut path = self.folder.current().map_or_else(|| self.folder.replace(None), Ok)?;
        for _ in 0..REPLACEMENTS {
            match IndexDb::open(&path).and_then(|db| work(&db, &path)) {
                Err(fault @ IndexFault::Unavailable(_)) if path.exists() => return Err(fault),
                Err(fault) => {
                    tracing::debug!(%fault, "replacing the index");
                    path = self.folder.replace(Some(&path))?;
                }
                Ok(done) => return Ok(done),
            }
        }
        work(&IndexDb::open(&path)?, &path)
    }

    /// Returns how many sources were read: none, if the process that has the lock seems stuck.
    fn update_in_turn(
        &self,
        db: &IndexDb,
        path: &Path,
        catalog: &Catalog,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<usize, IndexFault> {
        let (mut version, mut changed_at) = (db.version()?, Instant::now());
        while changed_at.elapsed() < TIMEOUT {
            if !path.exists() {
                return Err(IndexFault::Damaged("another process replaced it".to_owned()));
            }
            if let Some(_lock) = self.folder.try_lock_for_update()? {
                self.folder.remove_unused_versions()?;
                self.folder.remove_summary_cache()?;
                self.folder.save_dir_cache(&catalog.dir_cache)?;
                return update::run(db, path, catalog, progress);
            }
            progress(Progress::Waiting);
            std::thread::sleep(POLL);
            if std::mem::replace(&mut version, db.version()?) != version {
                changed_at = Instant::now();
                progress(Progress::Stored);
            }
        }
        tracing::debug!("gave up waiting for the process that is updating the index");
        Ok(0)
    }

    fn error(&self, source: IndexFault) -> Error {
        Error::Index { path: self.folder.path().to_owned(), source }
    }
}
