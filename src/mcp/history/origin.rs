//! Where a result of the history tools comes from, and what that adds to it.

use baton_agents::Agent;
use baton_history::shared::{SessionProfile, View};
use baton_live::protocol::Presence;
use baton_remote::history::SharingTerms;
use baton_session::SessionKey;
use baton_state::hosts::Host;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::mcp::{Object, Server, joined, quoting, sparse};

const RECENT: SignedDuration = SignedDuration::from_mins(10);

pub enum Origin {
    Here(Here),
    Linked(Host, SharingTerms),
}

pub struct Here {
    /// The sessions that are open, each with whether a message wakes it.
    open: Vec<(SessionKey, bool)>,
    has_daemon: bool,
    now: Timestamp,
    unreadable: usize,
}

impl Origin {
    /// The daemon says which sessions are open if it runs, and otherwise the agents of `among` do.
    pub fn here<'a>(
        server: &Server,
        caller: Option<&SessionKey>,
        view: &View,
        among: impl IntoIterator<Item = &'a SessionProfile>,
    ) -> Self {
        let (now, unreadable) = (server.env.now(), view.unreadable());
        if let Ok(known) = server.daemon_if_running().sessions(caller) {
            let open = known
                .into_iter()
                .filter(|each| each.presence != Presence::Observed && each.host_id.is_none());
            let open = open.map(|each| (each.who, each.can_wake)).collect();
            return Self::Here(Here { open, has_daemon: true, now, unreadable });
        }
        let names: Vec<&str> = among.into_iter().map(|profile| profile.session.agent.as_str()).collect();
        let of_agent = |agent: &Agent| {
            let (running, agent) = (agent.running(&server.env).into_iter(), agent.name());
            running
                .map(move |each| (SessionKey { agent: agent.to_owned(), id: each.id }, each.route.is_some()))
        };
        let agents = Agent::ALL.iter().filter(|agent| names.contains(&agent.name()));
        Self::Here(Here { open: agents.flat_map(of_agent).collect(), has_daemon: false, now, unreadable })
    }

    /// `warnings` are those of reading it.
    pub fn row(
        &self,
        SessionProfile { session, folder, name, name_source }: &SessionProfile,
        warnings: &[String],
    ) -> Value {
        let (status, can_wake, host_id) = match self {
            Self::Linked(host, _) => ("not_reported", false, Some(&host.id)),
            Self::Here(Here { open, now, .. }) => {
                let is_recent = session.updated_at.is_some_and(|at| now.duration_since(at).abs() < RECENT);
                match open.iter().find(|(who, _)| who.agent == session.agent && who.id == session.id) {
                    Some((_, can_wake)) => ("live", *can_wake, None),
                    None => (if is_recent { "recent" } else { "not_discovered" }, false, None),
                }
            }
        };
        let row = json!({
            "session_id": session.id,
            "agent_type": session.agent,
            "project_path": session.cwd,
            "display_name": folder,
            "session_name": name,
            "name_source": name_source,
            "task": session.task,
            "is_head": session.is_head,
            "started_at": session.started_at,
            "last_activity_at": session.updated_at,
            "history_availability": if warnings.is_empty() { "available" } else { "partial" },
            "availability_reasons": warnings,
            "live_status": status,
            "delivery_capable": can_wake,
        });
        let optional =
            json!({ "git_branch": session.branch, "parent_session_id": session.parent, "host_id": host_id });
        joined(row, sparse(optional))
    }

    pub fn catalog(&self, mut warnings: Vec<String>) -> Value {
        let (has_daemon, now, unreadable) = match self {
            Self::Here(here) => (here.has_daemon, here.now, here.unreadable),
            Self::Linked(_, terms) => (true, terms.evaluated_at, 0),
        };
        if unreadable > 0 {
            let sources = baton_session::text::count(unreadable, "source");
            warnings.push(format!("{sources} could not be read; `baton index` says which"));
        }
        json!({
            "state": if warnings.is_empty() { "ready" } else { "degraded" },
            "service_running": has_daemon,
            "indexed_at": now,
            "coverage_complete": warnings.is_empty(),
            "warnings": warnings,
        })
    }

    pub fn content_policy(&self) -> &'static str {
        match self {
            Self::Linked(_, terms) if !terms.is_full => {
                "redacted; only replies, and tools' names and outcomes"
            }
            Self::Here(_) | Self::Linked(..) => "redacted; no reasoning, images or received messages",
        }
    }

    /// Marks a result as data, and another host's as that host's.
    pub fn quote(&self, result: Value) -> Value {
        let Self::Linked(host, terms) = self else { return quoting(result) };
        let lookback = terms.lookback_days.map_or_else(|| "all".to_owned(), |days| format!("{days}d"));
        let of_agent = |agent: &Agent| {
            let is_enabled = terms.agents.iter().any(|name| name == agent.name());
            (
                agent.name().to_owned(),
                json!({ "enabled": is_enabled, "lookback": lookback, "cutoff": terms.cutoff }),
            )
        };
        let agents: Object = Agent::ALL.iter().map(of_agent).collect();
        let about = json!({
            "origin": { "host_id": host.id, "scope": "paired_host" },
            "policy": { "evaluated_at": terms.evaluated_at, "full_history": terms.is_full, "agents": agents },
        });
        quoting(joined(about, result))
    }
}
