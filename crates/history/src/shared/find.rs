//! Finding sessions, a page at a time.

use std::cmp::Reverse;
use std::sync::Arc;

use baton_agents::{Agent, Source};
use baton_session::Session;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::matches::redacted_matches;
use super::searches::{HitSources, KeptHit, Search, Searches};
use super::{Error, OWN_PROJECT_ONLY, SessionProfile, View, cursor};
use crate::resolve::split;
use crate::{Field, Filter, Hit, Index, Listed, Match, Project, Query, SearchRequest};

/// How many sessions' descriptions are in memory at a time, while all of them are listed.
const BATCH: usize = 512;
const MAX_HITS: usize = 300;
const SEARCHED: [Field; 7] =
    [Field::Title, Field::Prompt, Field::Reply, Field::Compaction, Field::Notice, Field::Call, Field::Output];

/// A session must meet all that are set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Criteria {
    /// Words and "quoted phrases".
    pub query: Option<String>,
    /// Where the query is looked for. Empty for all.
    pub fields: Vec<Field>,
    pub id: Option<String>,
    /// An id or its start or end, alone or after `AGENT:`.
    pub id_part: Option<String>,
    /// By name. Empty for all.
    pub agents: Vec<String>,
    pub project: Option<Project>,
    pub name_contains: Option<String>,
    /// Inclusive.
    pub updated_after: Option<Timestamp>,
    /// Exclusive.
    pub updated_before: Option<Timestamp>,
    /// Inclusive.
    pub started_before: Option<Timestamp>,
    /// A query or an id finds them in any case.
    pub subagents: bool,
    /// Not a condition: a session with no title is to have a preview, which takes a reading of it.
    pub with_previews: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoundSession {
    pub profile: SessionProfile,
    /// Empty if there was no query.
    pub matches: Vec<Match>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Best first for a query, and otherwise newest first.
    pub rows: Vec<FoundSession>,
    pub next_cursor: Option<String>,
    /// Why some may be missing.
    pub warnings: Vec<String>,
}

impl View {
    pub fn find(
        &mut self,
        searches: &Searches,
        criteria: &Criteria,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Findings, Error> {
        let subject = format!("{criteria:?} {:?}", self.policy.as_ref().map(|policy| policy.mark));
        let (query, fields) =
            (criteria.query.as_deref().and_then(Query::words), self.fields(&criteria.fields));
        let (search, first) = match cursor.map(|text| cursor::decode(&subject, text)).transpose()? {
            Some([id, mark]) => {
                let search = searches.get(id).ok_or(Error::CursorExpired)?;
                let first = search.marked(mark).ok_or(Error::InvalidCursor)?;
                (search, first)
            }
            None => (Arc::new(self.search(criteria, query.as_ref())), 0),
        };
        let mut findings = Findings { warnings: search.warnings.clone(), ..Findings::default() };
        let (mut sources, hit_sources) = (Vec::new(), HitSources::of(&self.catalog));
        for (index, hit) in search.hits.iter().enumerate().skip(first) {
            let Some(Listed { source, summary }) = hit_sources.describe(&mut self.catalog, hit) else {
                continue;
            };
            if !self.may_see(&source, &summary.session)? {
                continue;
            }
            let shared = self.present(source, summary.session);
            let matches =
                match query.as_ref().map(|query| redacted_matches(query, &fields, &shared, &hit.matches)) {
                    None => Vec::new(),
                    Some(Ok(matches)) if matches.is_empty() => continue,
                    Some(Ok(matches)) => matches,
                    Some(Err(error)) => {
                        findings.warnings.extend(shared.reported(vec![error.describe()]));
                        continue;
                    }
                };
            if findings.rows.len() == limit {
                findings.next_cursor = Some(cursor::encode(&subject, &[search.id, search.mark(index)]));
                searches.keep(&search);
                break;
            }
            let is_wanted = criteria.with_previews && shared.profile.session.title.is_none();
            // One that cannot be read is still listed.
            let preview = is_wanted.then(|| shared.preview().ok()).flatten().flatten();
            let mut profile = shared.profile;
            profile.session.preview = preview;
            findings.rows.push(FoundSession { profile, matches });
            sources.push(shared.source);
        }
        if self.project.is_some() && findings.rows.is_empty() {
            findings.warnings.push(OWN_PROJECT_ONLY.to_owned());
        }
        let tasks = self.catalog.tasks_of_sources(&sources);
        findings.rows.iter_mut().for_each(|row| tasks.describe(&mut row.profile.session));
        Ok(findings)
    }

    /// Those of `wanted` that may be searched. None stands for all.
    pub(super) fn fields(&self, wanted: &[Field]) -> Vec<Field> {
        let is_full = self.policy.as_ref().is_none_or(|policy| policy.grants.full_history);
        let is_wanted = |field: &Field| wanted.is_empty() || wanted.contains(field);
        SEARCHED.into_iter().filter(|field| is_full || *field == Field::Reply).filter(is_wanted).collect()
    }

    fn search(&mut self, criteria: &Criteria, query: Option<&Query>) -> Search {
        let (scope, id) = criteria.id.as_deref().map(split).unzip();
        let (part_scope, id_part) = criteria.id_part.as_deref().map(split).unzip();
        let scope = scope.or(part_scope).flatten();
        let is_wanted = |agent: &str| {
            (criteria.agents.is_empty() || criteria.agents.iter().any(|name| name == agent))
                && scope.is_none_or(|scope| scope.name() == agent)
        };
        let filter = self.narrowed(&Filter {
            agents: Agent::ALL.iter().copied().filter(|agent| is_wanted(agent.name())).collect(),
            project: criteria.project.clone(),
            since: criteria.updated_after.max(self.policy.as_ref().and_then(|policy| policy.earliest())),
            until: criteria.started_before.or(criteria.updated_before),
            subagents: criteria.subagents || query.is_some() || id.or(id_part).is_some(),
        });
        let part = criteria.name_contains.as_deref().map(str::to_lowercase);
        let meets = |view: &Self, source: &Source, session: &Session| {
            let name = || view.present(source.clone(), session.clone()).profile.name.to_lowercase();
            id.is_none_or(|id| session.id == id)
                && id_part.is_none_or(|part| baton_session::id::has_part(&session.id, part))
                && is_wanted(&session.agent)
                && view.is_granted(session)
                && criteria.updated_before.is_none_or(|end| session.updated_at.is_some_and(|at| at < end))
                && part.as_ref().is_none_or(|part| name().contains(part))
        };
        let Some(query) = query else { return Search::new(self.newest_first(&filter, meets), Vec::new()) };
        let fields = self.fields(&criteria.fields);
        if fields.is_empty() {
            return Search::new(Vec::new(), Vec::new());
        }
        // The index knows nothing of these, so they must see every hit.
        let is_narrowed = id.or(id_part).is_some() || part.is_some() || self.policy.is_some();
        let limit = if is_narrowed { usize::MAX } else { MAX_HITS };
        let request = SearchRequest {
            query: Some(query.excluding_nothing()),
            filter,
            fields,
            limit,
            ..SearchRequest::default()
        };
        let results = Index::new(&self.env).search(&self.catalog, &request, &mut |_| {});
        let notes = [
            (results.has_more, format!("only the best {MAX_HITS} sessions are given; add a word")),
            (results.unindexed > 0, "the index has not caught up with every session".to_owned()),
        ];
        self.catalog.warnings = results.warnings;
        let mut hits = results.hits;
        hits.retain(|hit| meets(self, &hit.source, &hit.session));
        if let Some(policy) = &self.policy {
            // Where a session began before the window, text from before it has had a say in its rank
            // and in the places proposed. So it comes last, and is searched afresh.
            let straddles = |hit: &mut Hit| !policy.is_in_window(&hit.session.agent, hit.session.started_at);
            let mut straddling: Vec<Hit> = hits.extract_if(.., straddles).collect();
            straddling.sort_by_cached_key(|hit| Reverse((hit.session.updated_at, hit.session.reference())));
            hits.extend(straddling.into_iter().map(|hit| Hit { matches: Vec::new(), ..hit }));
        }
        Search::new(
            hits.into_iter().map(|hit| KeptHit::new(&hit.source, hit.matches)).collect(),
            notes
                .into_iter()
                .filter_map(|(applies, note)| applies.then_some(note))
                .chain(query.warnings())
                .collect(),
        )
    }

    fn newest_first(
        &mut self,
        filter: &Filter,
        meets: impl Fn(&Self, &Source, &Session) -> bool,
    ) -> Vec<KeptHit> {
        let mut hits = Vec::new();
        for batch in self.catalog.candidates(filter).chunks(BATCH) {
            for Listed { source, summary } in self.catalog.matching(filter, batch) {
                if meets(self, &source, &summary.session) {
                    hits.push((summary.session.updated_at, KeptHit::new(&source, Vec::new())));
                }
            }
        }
        hits.sort_by_key(|(updated_at, _)| Reverse(*updated_at));
        hits.into_iter().map(|(_, hit)| hit).collect()
    }
}
