//! What a search means: the text of a session, how a query matches it, and how hits are ranked.
//!
//! The index and the scan only propose documents. Each one that is shown has been read again from its
//! session and matched, so a stale or damaged index cannot invent a hit.

mod block;
pub(crate) mod candidate;
pub(crate) mod changed;
pub(crate) mod document;
mod literals;
mod needle;
pub(crate) mod query;
pub(crate) mod rank;
pub(crate) mod relax;
pub(crate) mod scan;
pub(crate) mod score;
mod snippet;
mod syntax;
pub(crate) mod tracker;
mod verify;
pub(crate) mod words;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use baton_agents::{Source, Summary};
use baton_session::Session;
use serde::{Deserialize, Serialize};

pub use changed::ChangedFile;
pub use document::Field;
pub use query::{MAX_WORDS, Query};
pub use relax::RelaxedQuery;
pub use snippet::Snippet;

use crate::Filter;
use query::QueryMatch;

const MATCHES_SHOWN: usize = 3;

/// At least one of `query` and `file` is set.
#[derive(Clone, Debug, Default)]
pub struct SearchRequest {
    pub query: Option<Query>,
    /// Only sessions that changed it.
    pub file: Option<ChangedFile>,
    pub filter: Filter,
    /// Empty for all.
    pub fields: Vec<Field>,
    /// The most sessions to return.
    pub limit: usize,
    pub cancellation: Cancellation,
}

/// Lets another thread end a search early. Its results are then incomplete.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Whether the limit kept any out.
    pub has_more: bool,
    /// Sessions that the index has not caught up with, in which a match may have been missed.
    pub unindexed: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub source: Source,
    pub session: Session,
    /// Best first, and never empty.
    pub matches: Vec<Match>,
    /// An earlier hit, as `AGENT:ID`, if this one matches only in text that earlier hits have too.
    /// Such hits come last.
    pub repeats: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    /// What `baton show --events` takes.
    pub position: usize,
    pub field: Field,
    pub snippet: Snippet,
    /// The position is among the events that `baton show --off-branch` prints.
    #[serde(default)]
    pub off_branch: bool,
}

impl Results {
    /// Within the places that a task's hits have earned, its original comes first and then its copies.
    pub(crate) fn put_originals_first(&mut self) {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, hit) in self.hits.iter().enumerate().filter(|(_, hit)| hit.repeats.is_none()) {
            places.entry(hit.session.task.clone()).or_default().push(place);
        }
        for (task, places) in places.into_iter().filter(|(_, places)| places.len() > 1) {
            let mut hits: Vec<Hit> = places.iter().map(|place| self.hits[*place].clone()).collect();
            hits.sort_by_key(|hit| (hit.session.reference() != task, hit.session.started_at));
            places.into_iter().zip(hits).for_each(|(place, hit)| self.hits[place] = hit);
        }
    }
}

impl SearchRequest {
    pub(crate) fn admits(&self, summary: &Summary) -> bool {
        summary.has_conversation && self.filter.matches(&summary.session)
    }

    pub(crate) fn looks_in(&self, field: Field) -> bool {
        self.fields.is_empty() || self.fields.contains(&field)
    }

    pub(crate) fn find_in_title<'a>(&self, session: &'a Session) -> Option<(&'a str, QueryMatch)> {
        let title = session.title.as_deref().filter(|_| self.looks_in(Field::Title))?;
        Some((title, self.query.as_ref()?.find(title))).filter(|(_, found)| found.needles != 0)
    }
}
