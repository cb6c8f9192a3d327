//! An agent's sessions: how many there are, and whether baton understands the newest.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use baton_agents::{Agent, Discovery};
use baton_session::text::count;
use baton_state::Env;

use super::Check;

/// A change of format shows in the newest sessions first.
const SESSIONS_READ: usize = 10;

/// Empty if the agent has left no session.
pub(super) fn check(env: &Env, agent: Agent) -> Vec<Check> {
    let Discovery { mut sources, warnings: mut problems, .. } = agent.discover(env);
    sources.sort_by_key(|source| Reverse(source.modified));
    let mut unknown = BTreeSet::new();
    for source in sources.iter().take(SESSIONS_READ) {
        match source.read_summary().and_then(|_| source.unknown_records()) {
            Ok(kinds) => unknown.extend(kinds),
            Err(error) => problems.push(error.describe()),
        }
    }
    if !unknown.is_empty() {
        let kinds = Vec::from_iter(unknown).join(", ");
        problems.push(format!(
            "its newest sessions have records that baton does not understand, and leaves out of a handoff: {kinds}. \
             A newer baton may know them"
        ));
    }
    let found = sources.iter().filter(|source| source.parent.is_none()).count();
    let found = (found > 0).then(|| Check::ok("sessions", format!("found {}", count(found, "session"))));
    let notes = problems.into_iter().map(|problem| Check { is_note: true, ..Check::ok("records", problem) });
    found.into_iter().chain(notes).collect()
}
