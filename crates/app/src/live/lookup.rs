//! Which sessions are running, and which of them the caller named.

use baton_agents::Agent;
use baton_live::Client;
use baton_live::protocol::{Activity, DaemonCode, DaemonRefusal, LiveSession, Presence};
use baton_session::SessionKey;
use baton_session::id::keep_named;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode};

/// The result of `baton live`.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct LiveSessions {
    /// The sessions of this host and of linked hosts that are open or were active lately. What needs you comes first.
    pub sessions: Vec<LiveSession>,
}

impl App {
    pub fn live_sessions(&self) -> Result<LiveSessions, AppError> {
        let mut sessions = self.visible_sessions(&self.daemon()?)?;
        sessions.sort_by_key(|each| {
            let is_waiting = each.state == Activity::Waiting;
            (!is_waiting, each.conflicts.is_empty(), each.state, !each.is_open())
        });
        Ok(LiveSessions { sessions })
    }

    /// An empty name clears it.
    pub fn name_session(&self, session: &SessionKey, name: &str) -> Result<LiveSession, AppError> {
        self.refuse_inside_agent("live --watch")?;
        Ok(self.daemon()?.set_name(session, name)?)
    }

    pub fn set_session_private(
        &self,
        session: &SessionKey,
        is_private: bool,
    ) -> Result<LiveSession, AppError> {
        self.refuse_inside_agent("live --watch")?;
        Ok(self.daemon()?.set_private(session, is_private)?)
    }

    /// An agent is shown no private session but its own.
    fn visible_sessions(&self, client: &Client) -> Result<Vec<LiveSession>, AppError> {
        let (mut sessions, own) = (client.sessions(None)?, self.agent_sessions());
        sessions.retain(|each| !each.is_private || own.as_ref().is_none_or(|own| own.contains(&each.key)));
        sessions.iter_mut().filter(|_| own.is_some()).for_each(|each| each.conflicts.clear());
        Ok(sessions)
    }

    /// Calls the daemon with the session that the caller named: by its id, a unique start or end of the id, the
    /// name of a running session, or the name of an agent that has one session open. The daemon itself routes only by whole ids.
    pub fn with_live_session<T>(
        &self,
        client: &Client,
        named: &str,
        call: impl Fn(&str) -> Result<T, baton_live::Error>,
    ) -> Result<T, AppError> {
        match call(named) {
            Err(baton_live::Error::Refused(DaemonRefusal {
                code: DaemonCode::SessionNotFound | DaemonCode::InvalidArgument,
                ..
            })) => Ok(call(&self.whole_reference(client, named)?)?),
            answer => Ok(answer?),
        }
    }

    fn whole_reference(&self, client: &Client, named: &str) -> Result<String, AppError> {
        match &matching(self.visible_sessions(client)?, named)[..] {
            [only] => Ok(reference(only)),
            [] if let Some(agent) = Agent::named(named) => {
                Err(AppError::new(ErrorCode::NotFound, format!("no session of {} is open", agent.label()))
                    .hint("`baton live` shows the running sessions"))
            }
            [] if named.contains('@') && !self.env.resolve(named.as_ref()).exists() => {
                Err(AppError::new(ErrorCode::NotFound, format!("no session matches {named:?}")).hint(
                    "ID@HOST takes the session's whole id, and at least the first eight characters of the \
                     host's id, which `baton peers` shows",
                ))
            }
            [] => match self.resolve(Some(named)) {
                Err(error) if error.is_not_found() => {
                    Err(error.hint("`baton live` shows the running sessions"))
                }
                source => Ok(source?.read_summary()?.session.reference()),
            },
            several => Err(ambiguous(named, several)),
        }
    }
}

/// The sessions that have `named` as their name, or as a part of their id.
fn matching(sessions: Vec<LiveSession>, named: &str) -> Vec<LiveSession> {
    let (agent, part) = named.split_once(':').map_or((None, named), |(agent, part)| (Some(agent), part));
    let (mut matches, mut by_id): (Vec<_>, Vec<_>) =
        sessions.into_iter().partition(|each| each.name.to_lowercase() == named.to_lowercase());
    if let Some(agent) = Agent::named(named).filter(|_| matches.is_empty()) {
        by_id.retain(|each| each.key.agent == agent.name() && each.is_open());
        let has_local = by_id.iter().any(|each| each.host_id.is_none());
        by_id.retain(|each| each.host_id.is_none() || !has_local);
        return by_id;
    }
    by_id.retain(|each| agent.is_none_or(|agent| agent.eq_ignore_ascii_case(&each.key.agent)));
    keep_named(&mut by_id, part, |each| &each.key.id);
    matches.append(&mut by_id);
    matches
}

fn ambiguous(named: &str, sessions: &[LiveSession]) -> AppError {
    let lines: String =
        sessions.iter().map(|each| format!("\n  {}  {}", reference(each), each.name)).collect();
    AppError::new(ErrorCode::Ambiguous, format!("{named:?} matches {} sessions{lines}", sessions.len()))
        .hint("give the id of the session that you mean")
}

fn reference(session: &LiveSession) -> String {
    let is_plain = session.host_id.is_none() && session.presence != Presence::Ambiguous;
    if is_plain { session.key.reference() } else { session.address().exact_reference() }
}
