//! One session's tokens, without the index.

use baton_agents::{ModelCalls, Source, Transcript};
use baton_session::Tokens;
use baton_state::Env;
use foldhash::HashSet;
use jiff::SignedDuration;

use crate::Catalog;

/// A session's file is made this soon after its first record, unless the session is a fork.
const CREATION_DELAY: SignedDuration = SignedDuration::from_millis(500);

/// What the session itself used, without its subagents or its original. `None` if no call is recorded.
pub fn own_tokens(env: &Env, source: &Source, transcript: &Transcript) -> Option<Tokens> {
    let mut distinct = ModelCalls::default();
    distinct.append(&transcript.calls);
    let inherited =
        if distinct.calls.is_empty() { None } else { calls_of_originals(env, source, transcript) };
    let own = distinct.calls.iter().filter(|call| !call.is_inherited);
    let own = own.filter(|call| inherited.as_ref().is_none_or(|keys| !keys.contains(&call.key)));
    Some(own.map(|call| call.tokens).sum()).filter(|sum: &Tokens| sum.total() > 0)
}

/// Not every agent marks what a fork copies. An original is an older file that opens in the same way.
fn calls_of_originals(
    env: &Env,
    source: &Source,
    Transcript { summary, .. }: &Transcript,
) -> Option<HashSet<u64>> {
    let (started_at, created_at) = (summary.session.started_at?, source.created_at(summary)?);
    if created_at.duration_since(started_at) < CREATION_DELAY || !source.is_in_store() {
        return None;
    }
    let is_original = |other: &&Source| {
        other.modified >= started_at
            && other.path().parent() == source.path().parent()
            && other.created_at(summary).is_some_and(|created| created < created_at)
            && other.read_summary().is_ok_and(|other| other.opening == summary.opening)
    };
    let sources = Catalog::discover(env, &[source.agent()?]).sources;
    let readings = sources.iter().filter(is_original).filter_map(|other| other.read(None, &mut |_| {}).ok());
    Some(readings.flat_map(|reading| reading.calls.calls).map(|call| call.key).collect())
}
