//! Every model call once, under the session that made it.

use baton_agents::{ModelCall, ModelCalls};
use foldhash::{HashMap, HashMapExt};

use crate::family::GENERATIONS;
use crate::index::SessionCalls;
use crate::{Catalog, Index, Listed, Progress};

/// The sessions of every agent, with their subagents.
pub struct Ledger(Vec<Account>);

/// One session, and the calls that count for it.
pub struct Account {
    pub listed: Listed,
    pub(super) calls: ModelCalls,
    /// The index of the session that started this subagent.
    parent: Option<usize>,
}

impl Ledger {
    /// The catalog must be of all agents.
    pub fn of(catalog: &mut Catalog, progress: &mut dyn FnMut(Progress)) -> Self {
        let mut sessions = Index::new(&catalog.env).calls(catalog, progress);
        // Where no record says which of two sessions made a call, it goes to the one that is more likely to have.
        let mut openings: HashMap<Option<u64>, usize> = HashMap::new();
        sessions.iter().for_each(|each| *openings.entry(each.listed.summary.opening).or_default() += 1);
        sessions.sort_by_cached_key(|SessionCalls { listed: Listed { source, summary }, .. }| {
            let (session, may_be_fork) = (&summary.session, openings[&summary.opening] > 1);
            let created_at = may_be_fork.then(|| source.created_at(summary)).flatten();
            (
                session.is_subagent,
                summary.forked_from.is_some(),
                session.started_at,
                created_at,
                source.modified,
            )
        });
        let parents = parents(&sessions);
        let calls = distinct_calls(&sessions);
        let account = |((session, calls), parent): ((SessionCalls, _), _)| Account {
            listed: session.listed,
            calls: ModelCalls { models: session.calls.models, calls },
            parent,
        };
        Self(sessions.into_iter().zip(calls).zip(parents).map(account).collect())
    }

    pub fn accounts(&self) -> impl Iterator<Item = &Account> {
        self.0.iter().filter(|account| !account.calls.calls.is_empty())
    }

    /// The session of `account`, and then those that it worked for.
    pub fn ancestry<'a>(&'a self, account: &'a Account) -> impl Iterator<Item = &'a Listed> {
        let chain = std::iter::successors(Some(account), |account| self.0.get(account.parent?));
        chain.take(GENERATIONS).map(|account| &account.listed)
    }

    /// The session that `account` worked for, or else its own.
    pub fn top_level<'a>(&'a self, account: &'a Account) -> &'a Listed {
        self.ancestry(account).last().unwrap_or(&account.listed)
    }
}

fn parents(sessions: &[SessionCalls]) -> Vec<Option<usize>> {
    let summaries = || sessions.iter().map(|each| &each.listed.summary).enumerate();
    let by_id: HashMap<_, _> =
        summaries().map(|(index, it)| ((&it.session.agent, &it.session.id), index)).collect();
    let by_subagent: HashMap<_, _> = summaries()
        .flat_map(|(index, it)| it.subagents.iter().map(move |id| ((&it.session.agent, id), index)))
        .collect();
    let parent = |session: &baton_session::Session| match &session.parent {
        Some(parent) => by_id.get(&(&session.agent, parent)).copied(),
        None => by_subagent.get(&(&session.agent, &session.id)).copied().filter(|_| session.is_subagent),
    };
    summaries().map(|(_, summary)| parent(&summary.session)).collect()
}

/// An inherited call counts only if the session that made it is gone.
fn distinct_calls(sessions: &[SessionCalls]) -> Vec<Vec<ModelCall>> {
    let mut kept: Vec<Vec<ModelCall>> = vec![Vec::new(); sessions.len()];
    let mut places = HashMap::with_capacity(sessions.iter().map(|each| each.calls.calls.len()).sum());
    for is_inherited in [false, true] {
        for (index, session) in sessions.iter().enumerate() {
            for call in session.calls.calls.iter().filter(|call| call.is_inherited == is_inherited) {
                let (owner, place) = *places.entry(call.key).or_insert((index, kept[index].len()));
                match kept[owner].get_mut(place) {
                    Some(first) => first.absorb(call),
                    None => kept[owner].push(*call),
                }
            }
        }
    }
    kept
}
