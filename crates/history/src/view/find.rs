//! Finding sessions, a page at a time. The first page fixes the order, since sessions keep growing.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use baton_agents::{Agent, Transcript};
use baton_session::Bodies;
use baton_session::text::fingerprint;
use jiff::Timestamp;

use super::redacted::{FOR_A_HIT, Redacted, is_withheld};
use super::{Error, View, Visible, cursor, split};
use crate::{Field, Filter, Hit, Index, Listed, MAX_WORDS, Match, Project, Query, Request, Snippet};

const SEARCHES_KEPT: usize = 32;
const MOST_HITS: usize = 300;
const SEARCHED: [Field; 7] =
    [Field::Title, Field::Prompt, Field::Reply, Field::Compaction, Field::Notice, Field::Call, Field::Output];

/// A session must meet all that are set.
#[derive(Clone, Debug, Default)]
pub struct Criteria {
    /// Words and "quoted phrases".
    pub query: Option<String>,
    pub id: Option<String>,
    pub agent: Option<Agent>,
    pub directory: Option<PathBuf>,
    pub name_contains: Option<String>,
    /// Inclusive.
    pub updated_after: Option<Timestamp>,
    /// Exclusive.
    pub updated_before: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub visible: Visible,
    /// Empty if there was no query.
    pub matches: Vec<Match>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Best first for a query, and otherwise newest first.
    pub rows: Vec<Row>,
    pub next_cursor: Option<String>,
    /// Why some may be missing.
    pub warnings: Vec<String>,
}

/// The latest searches that have more pages.
#[derive(Debug, Default)]
pub struct Searches(Mutex<VecDeque<Arc<Search>>>);

#[derive(Debug)]
struct Search {
    id: u64,
    /// Neither redacted nor checked for privacy: each page does that for itself.
    hits: Vec<Hit>,
    warnings: Vec<String>,
}

impl View {
    pub fn find(
        &mut self,
        searches: &Searches,
        criteria: &Criteria,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Findings, Error> {
        let (subject, query) = (format!("{criteria:?}"), criteria.query.as_deref().and_then(Query::words));
        let (search, first) = match cursor.map(|text| cursor::decode(&subject, text)).transpose()? {
            Some([id, next]) => (searches.get(id).ok_or(Error::CursorExpired)?, next as usize),
            None => (Arc::new(self.search(criteria, query.as_ref())), 0),
        };
        let mut findings = Findings { warnings: search.warnings.clone(), ..Findings::default() };
        for (index, hit) in search.hits.iter().enumerate().skip(first) {
            if !self.may_see(&hit.session)? {
                continue;
            }
            let matches = match query.as_ref().map(|query| redacted_matches(query, hit)) {
                None => Vec::new(),
                Some(Ok(matches)) if matches.is_empty() => continue,
                Some(Ok(matches)) => matches,
                Some(Err(error)) => {
                    findings.warnings.push(error.describe());
                    continue;
                }
            };
            if findings.rows.len() == limit {
                findings.next_cursor = Some(cursor::encode(&subject, &[search.id, index as u64]));
                searches.keep(&search);
                break;
            }
            findings
                .rows
                .push(Row { visible: self.present(hit.source.clone(), hit.session.clone()), matches });
        }
        Ok(findings)
    }

    fn search(&mut self, criteria: &Criteria, query: Option<&Query>) -> Search {
        let (scope, id) = criteria.id.as_deref().map(split).unzip();
        let filter = Filter {
            agents: criteria.agent.or(scope.flatten()).into_iter().collect(),
            project: criteria.directory.as_deref().map(Project::at),
            since: criteria.updated_after,
            until: criteria.updated_before,
            subagents: query.is_some() || id.is_some(),
        };
        let mut warnings = Vec::new();
        let mut hits = if let Some(query) = query {
            // The index knows nothing of these, so they must see every hit.
            let is_narrowed = id.is_some() || criteria.name_contains.is_some();
            let limit = if is_narrowed { usize::MAX } else { MOST_HITS };
            let request =
                Request { query: Some(query.clone()), file: None, filter, fields: SEARCHED.into(), limit };
            let results = Index::new(&self.env).search(&self.catalog, &request, &mut |_| {});
            let notes = [
                (results.has_more, format!("only the best {MOST_HITS} sessions are given; add a word")),
                (results.unindexed > 0, "the index has not caught up with every session".to_owned()),
                (query.is_cut(), format!("only the first {MAX_WORDS} words were searched for")),
            ];
            warnings.extend(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)));
            self.catalog.warnings = results.warnings;
            results.hits
        } else {
            let hit = |Listed { source, summary }| Hit {
                source,
                session: summary.session,
                matches: Vec::new(),
                repeats: None,
            };
            self.catalog.list(&filter, None).into_iter().map(hit).collect()
        };
        let part = criteria.name_contains.as_deref().map(str::to_lowercase);
        hits.retain(|Hit { source, session, .. }| {
            let name = || self.present(source.clone(), session.clone()).name.to_lowercase();
            id.is_none_or(|id| session.id == id)
                && scope.flatten().is_none_or(|agent| agent.name() == session.agent)
                && criteria.updated_before.is_none_or(|end| session.updated_at.is_some_and(|at| at < end))
                && part.as_ref().is_none_or(|part| name().contains(part))
        });
        Search { id: fingerprint(&(std::process::id(), std::time::Instant::now())), hits, warnings }
    }
}

/// A snippet is cut from the text as it was, so each is made again from the redacted event. There are
/// none if a word stands only in a secret: a hit would let it be guessed, a letter at a time.
fn redacted_matches(query: &Query, hit: &Hit) -> Result<Vec<Match>, baton_agents::Error> {
    let Transcript { outline, bodies, .. } = hit.source.open()?;
    let entries = &outline.entries;
    let last = hit.matches.iter().map(|each| each.position).max().unwrap_or(0).min(entries.len());
    let mut bodies = Redacted::after(&entries[..last], bodies, FOR_A_HIT)?;
    // The rest of the session is read only for the words that the proposed places do not account for.
    let proposed = hit.matches.iter().map(|each| (each.position, each.field));
    let rest = entries
        .iter()
        .zip(1..)
        .flat_map(|(entry, position)| Field::named(entry.kind().name()).map(move |field| (position, field)));
    let (mut matches, mut covered) = (Vec::new(), 0);
    for (index, (position, field)) in proposed.chain([(1, Field::Title)]).chain(rest).enumerate() {
        let is_proposed = index < hit.matches.len();
        if !is_proposed && covered == query.all() {
            break;
        }
        let text = match position.checked_sub(1).and_then(|index| entries.get(index)) {
            _ if field == Field::Title => {
                let mut title = hit.session.title.clone().unwrap_or_default();
                bodies.redactor.text(&mut title);
                title
            }
            Some(entry) if !is_withheld(entry) => field.text(&bodies.load(entry)?.body).into_owned(),
            _ => continue,
        };
        let found = query.find(&text);
        if found.needles & !covered != 0 || (is_proposed && found.needles != 0) {
            covered |= found.needles;
            matches.push(Match { position, field, snippet: Snippet::around(&text, &found) });
        }
    }
    Ok(if covered == query.all() { matches } else { Vec::new() })
}

impl Searches {
    fn get(&self, id: u64) -> Option<Arc<Search>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|kept| kept.id == id).cloned()
    }

    fn keep(&self, search: &Arc<Search>) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|each| each.id != search.id);
        kept.push_front(Arc::clone(search));
        kept.truncate(SEARCHES_KEPT);
    }
}
