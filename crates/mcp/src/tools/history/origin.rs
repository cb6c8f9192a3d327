//! What a result of the history tools says about where it comes from.

use std::collections::BTreeMap;

use baton_agents::Agent;
use baton_app::tools::{HistoryOrigin, LocalHistory};
use baton_history::shared::SessionProfile;
use baton_session::name::NameSource;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::render::{Sparse, quoted};
use crate::tool::Answer;

const RECENT: SignedDuration = SignedDuration::from_mins(10);

#[derive(Serialize)]
pub struct SessionRow<'a> {
    session_id: &'a str,
    agent_type: &'a str,
    project_path: Option<&'a str>,
    display_name: &'a str,
    session_name: &'a str,
    name_source: NameSource,
    task: &'a str,
    is_head: bool,
    started_at: Option<Timestamp>,
    last_activity_at: Option<Timestamp>,
    history_availability: &'static str,
    availability_reasons: &'a [String],
    live_status: &'static str,
    delivery_capable: bool,
    #[serde(flatten)]
    optional: Sparse<OptionalFields<'a>>,
}

#[derive(Serialize)]
struct OptionalFields<'a> {
    git_branch: Option<&'a str>,
    parent_session_id: Option<&'a str>,
    host_id: Option<&'a str>,
}

impl<'a> SessionRow<'a> {
    /// `warnings` are those of reading the session.
    pub fn new(origin: &'a HistoryOrigin, profile: &'a SessionProfile, warnings: &'a [String]) -> Self {
        let session = &profile.session;
        let (live_status, delivery_capable, host_id) = match origin {
            HistoryOrigin::Linked(host, _) => ("not_reported", false, Some(host.id.as_str())),
            HistoryOrigin::Here(LocalHistory { open, now, .. }) => {
                let is_recent = session.updated_at.is_some_and(|at| now.duration_since(at).abs() < RECENT);
                match open.iter().find(|(key, _)| key.agent == session.agent && key.id == session.id) {
                    Some((_, can_wake)) => ("live", *can_wake, None),
                    None => (if is_recent { "recent" } else { "not_discovered" }, false, None),
                }
            }
        };
        let (git_branch, parent_session_id) = (session.branch.as_deref(), session.parent.as_deref());
        Self {
            session_id: &session.id,
            agent_type: &session.agent,
            project_path: session.cwd.as_deref(),
            display_name: &profile.folder,
            session_name: &profile.name,
            name_source: profile.name_source,
            task: &session.task,
            is_head: session.is_head,
            started_at: session.started_at,
            last_activity_at: session.updated_at,
            history_availability: if warnings.is_empty() { "available" } else { "partial" },
            availability_reasons: warnings,
            live_status,
            delivery_capable,
            optional: Sparse(OptionalFields { git_branch, parent_session_id, host_id }),
        }
    }
}

#[derive(Serialize)]
pub struct CatalogState {
    state: &'static str,
    service_running: bool,
    indexed_at: Timestamp,
    coverage_complete: bool,
    warnings: Vec<String>,
}

impl CatalogState {
    pub fn new(origin: &HistoryOrigin, mut warnings: Vec<String>) -> Self {
        let (service_running, indexed_at, unreadable) = match origin {
            HistoryOrigin::Here(here) => (here.has_daemon, here.now, here.unreadable),
            HistoryOrigin::Linked(_, terms) => (true, terms.evaluated_at, 0),
        };
        if unreadable > 0 {
            let sources = baton_session::text::count(unreadable, "source");
            warnings.push(format!("{sources} could not be read; `baton index` says which"));
        }
        let state = if warnings.is_empty() { "ready" } else { "degraded" };
        Self { state, service_running, indexed_at, coverage_complete: warnings.is_empty(), warnings }
    }
}

pub fn content_policy(origin: &HistoryOrigin) -> &'static str {
    match origin {
        HistoryOrigin::Linked(_, terms) if !terms.is_full => {
            "redacted; only replies, and tools' names and outcomes"
        }
        HistoryOrigin::Here(_) | HistoryOrigin::Linked(..) => {
            "redacted; no reasoning, images or received messages"
        }
    }
}

#[derive(Serialize)]
struct FromHost<'a, T> {
    origin: HostOrigin<'a>,
    policy: HostPolicy,
    #[serde(flatten)]
    result: T,
}

#[derive(Serialize)]
struct HostOrigin<'a> {
    host_id: &'a str,
    scope: &'static str,
}

#[derive(Serialize)]
struct HostPolicy {
    evaluated_at: Timestamp,
    full_history: bool,
    agents: BTreeMap<&'static str, AgentPolicy>,
}

#[derive(Serialize)]
struct AgentPolicy {
    enabled: bool,
    lookback: String,
    cutoff: Option<Timestamp>,
}

/// Marks a result as data, and another host's as that host's.
pub fn quoted_from(origin: &HistoryOrigin, result: impl Serialize) -> Answer {
    let HistoryOrigin::Linked(host, terms) = origin else { return quoted(result) };
    let (lookback_days, agent_lookback_days) = (terms.lookback_days, terms.agent_lookback_days.clone());
    let grants = baton_state::hosts::Grants { lookback_days, agent_lookback_days, ..Default::default() };
    let of_agent = |agent: &Agent| {
        let enabled = terms.agents.iter().any(|name| name == agent.name());
        let (days, name) = (grants.lookback_for(agent.name()), agent.name());
        let lookback = days.map_or_else(|| "all".to_owned(), |days| format!("{days}d"));
        (name, AgentPolicy { enabled, lookback, cutoff: grants.cutoff(name, terms.evaluated_at) })
    };
    let agents = Agent::ALL.iter().map(of_agent).collect();
    let policy = HostPolicy { evaluated_at: terms.evaluated_at, full_history: terms.is_full, agents };
    quoted(FromHost { origin: HostOrigin { host_id: &host.id, scope: "paired_host" }, policy, result })
}
