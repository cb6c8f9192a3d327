//! Every session that the agents' folders hold now, and those that only the archive does.

use std::cmp::Reverse;

use baton_agents::{Agent, DirCache, Discovery, Source, Summary};
use baton_session::EventId;
use baton_state::Env;
use jiff::Timestamp;
use rayon::prelude::*;

use crate::Filter;
use crate::index::{Folder, Summaries, SummaryCache};

/// How many sessions are described at a time, when only the newest are wanted.
pub(crate) const BATCH: usize = 16;

#[derive(Clone, Debug)]
pub struct Catalog {
    /// Most recently modified first.
    pub(crate) sources: Vec<Source>,
    /// What could not be read. It never hides the rest.
    pub warnings: Vec<String>,
    pub(crate) dir_cache: DirCache,
    pub(crate) env: Env,
    index_folder: Folder,
    summary_cache: SummaryCache,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub source: Source,
    pub summary: Summary,
}

impl Catalog {
    /// Looks at names and sizes only. An empty `agents` stands for all.
    pub fn discover(env: &Env, agents: &[Agent]) -> Self {
        let index_folder = Folder::new(env);
        let mut found = Discovery::new(index_folder.dir_cache());
        for agent in Agent::ALL.iter().filter(|agent| agents.is_empty() || agents.contains(agent)) {
            agent.discover_into(env, &mut found);
        }
        let Discovery { mut sources, mut warnings, dir_cache, .. } = found;
        crate::archive::add_gone(env, agents, &mut sources, &mut warnings);
        sources.sort_by_cached_key(|source| Reverse(source.modified));
        Self {
            sources,
            warnings,
            dir_cache,
            env: env.clone(),
            summary_cache: SummaryCache::new(&index_folder),
            index_folder,
        }
    }

    /// Changes whenever a session that was written to since then does. It opens no transcript.
    pub fn stamp_since(&self, since: Timestamp) -> u64 {
        let recent = self.sources.iter().take_while(|source| source.modified >= since);
        recent.fold(0, |sum, source| sum.wrapping_add(source.stamp()))
    }

    /// The newest `limit` sessions that match, newest first.
    pub fn list(&mut self, filter: &Filter, limit: Option<usize>) -> Vec<Listed> {
        let known = Summaries::open(&self.index_folder);
        let mut listed: Vec<Listed> = Vec::new();
        for batch in self.candidates(filter).chunks(if limit.is_some() { BATCH } else { usize::MAX }) {
            // No event is later than its file, so older files cannot displace what has been found.
            let newest = Some(self.sources[batch[0]].modified);
            let last = limit.and_then(|limit| listed.get(limit.checked_sub(1)?));
            if limit == Some(0) || last.is_some_and(|last| last.summary.session.updated_at >= newest) {
                break;
            }
            listed.append(&mut self.matching_with(known.as_ref(), filter, batch));
            listed.sort_by_key(|each| Reverse(each.summary.session.updated_at));
        }
        listed.truncate(limit.unwrap_or(usize::MAX));
        listed
    }

    /// The indices of the sources that may match, as far as can be told without opening them.
    pub(crate) fn candidates(&self, filter: &Filter) -> Vec<usize> {
        let earliest = filter.earliest_file_time();
        let may_match = |index: &usize| {
            let source = &self.sources[*index];
            (filter.subagents || source.parent.is_none()) && Some(source.modified) >= earliest
        };
        (0..self.sources.len()).filter(may_match).collect()
    }

    /// The sessions among some [`Self::candidates`] that do match.
    pub(crate) fn matching(&mut self, filter: &Filter, candidates: &[usize]) -> Vec<Listed> {
        self.matching_with(Summaries::open(&self.index_folder).as_ref(), filter, candidates)
    }

    fn matching_with(
        &mut self,
        known: Option<&Summaries>,
        filter: &Filter,
        candidates: &[usize],
    ) -> Vec<Listed> {
        let sources: Vec<Source> = candidates.iter().map(|index| self.sources[*index].clone()).collect();
        let mut described = self.describe_with(known, &sources);
        if filter.subagents {
            let embedded: Vec<Source> = described.iter().flat_map(Listed::embedded).collect();
            described.append(&mut self.describe_with(known, &embedded));
        }
        described.retain(|each| filter.matches(&each.summary.session));
        described
    }

    /// Those of `sources` that are sessions. One that cannot be read becomes a warning.
    pub(crate) fn describe(&mut self, sources: &[Source]) -> Vec<Listed> {
        let known = sources.first().and_then(|_| Summaries::open(&self.index_folder));
        self.describe_with(known.as_ref(), sources)
    }

    fn describe_with(&mut self, known: Option<&Summaries>, sources: &[Source]) -> Vec<Listed> {
        let known: Vec<Option<Summary>> = sources
            .iter()
            .map(|source| known.and_then(|known| known.of(source)).or_else(|| self.summary_cache.of(source)))
            .collect();
        let is_new: Vec<bool> = known.iter().map(Option::is_none).collect();
        let describe =
            |(source, known): (&Source, Option<Summary>)| known.map_or_else(|| source.read_summary(), Ok);
        // Starting the threads costs more than a summary or two.
        let summaries: Vec<_> = if is_new.iter().filter(|is_new| **is_new).count() > 2 {
            sources.par_iter().zip(known).map(describe).collect()
        } else {
            sources.iter().zip(known).map(describe).collect()
        };
        let mut listed = Vec::new();
        for ((source, summary), is_new) in sources.iter().zip(summaries).zip(is_new) {
            if let (Ok(summary), true) = (&summary, is_new) {
                self.summary_cache.add(source, summary);
            }
            match summary {
                Ok(summary) if summary.has_conversation => {
                    listed.push(Listed { source: source.clone(), summary })
                }
                Ok(_) => {}
                Err(error) => self.warnings.push(error.describe()),
            }
        }
        self.summary_cache.save_if_worth_it(&self.sources);
        listed
    }

    /// What the index has of a session, if that is current. It opens no transcript.
    pub fn known_summary(env: &Env, source: &Source) -> Option<Summary> {
        Summaries::open(&Folder::new(env))?.of(source)
    }

    /// The first event of a copy that is its own. It is 0 if the session that it repeats is not here.
    pub(crate) fn first_unrepeated_event(&self, summary: &Summary) -> EventId {
        let from = summary.lineage.as_ref().and_then(|lineage| lineage.from.split_once(':'));
        let is_here =
            |(agent, id)| self.sources.iter().any(|it| it.format_name() == agent && it.may_have_id(id));
        if from.is_some_and(is_here) { summary.first_own_event } else { 0 }
    }
}

impl Listed {
    /// The subagents whose turns are inside this session's own file.
    pub(crate) fn embedded(&self) -> Vec<Source> {
        self.summary.subagents.iter().filter_map(|id| self.source.embedded(id)).collect()
    }
}
