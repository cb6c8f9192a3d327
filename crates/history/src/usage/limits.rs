//! What is known of an agent's usage limit: from its newest sessions, and from what `baton run` saw happen.

use std::path::PathBuf;

use baton_agents::Agent;
use baton_os::{FileError, fs};
use baton_session::Limit;
use baton_state::Env;

use crate::Catalog;

/// An agent reports its limit in the sessions that it is working in, so older ones add nothing.
const NEWEST_SESSIONS: usize = 16;
const MAX_FILE_BYTES: u64 = 64 << 10;

/// The latest word on the limit. One that a model's answer has since disproved does not count.
pub fn limit_of(catalog: &mut Catalog, agent: Agent) -> Option<Limit> {
    let own = catalog
        .sources
        .iter()
        .filter(|source| source.format_name() == agent.name() && !source.is_other_accounts);
    let newest: Vec<_> = own.take(NEWEST_SESSIONS).cloned().collect();
    let warnings = catalog.warnings.len();
    let quotas: Vec<_> = catalog.describe(&newest).into_iter().map(|each| each.summary.quota).collect();
    catalog.warnings.truncate(warnings);
    let answered_at = quotas.iter().filter_map(|quota| quota.answered_at).max();
    let recorded = fs::read_at_most(&file(&catalog.env, agent), MAX_FILE_BYTES).ok();
    let recorded = recorded.and_then(|bytes| serde_json::from_slice::<Limit>(&bytes).ok());
    let all = quotas.into_iter().filter_map(|quota| quota.limit).chain(recorded);
    all.filter(|limit| !limit.is_spent || answered_at <= Some(limit.seen_at))
        .max_by_key(|limit| limit.seen_at)
}

/// For a limit that the agent may not have written into its session.
pub fn record_limit(env: &Env, agent: Agent, limit: &Limit) -> Result<(), FileError> {
    fs::replace(&file(env, agent), &serde_json::to_vec(limit).unwrap_or_default())
}

fn file(env: &Env, agent: Agent) -> PathBuf {
    env.cache_dir().join("limits").join(agent.name()).with_extension("json")
}
