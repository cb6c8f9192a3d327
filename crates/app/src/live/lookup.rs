//! Which sessions are running, and which of them the caller named.

use baton_live::Client;
use baton_live::protocol::{DaemonCode, DaemonRefusal, LiveSession, Presence};
use baton_session::id::keep_named;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, ErrorCode};

/// The result of `baton live`.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct LiveSessions {
    /// The sessions that are running on this host and on linked hosts.
    pub sessions: Vec<LiveSession>,
}

impl App {
    pub fn live_sessions(&self) -> Result<LiveSessions, AppError> {
        Ok(LiveSessions { sessions: self.visible_sessions(&self.daemon()?)? })
    }

    /// An agent is shown no private session but its own.
    fn visible_sessions(&self, client: &Client) -> Result<Vec<LiveSession>, AppError> {
        let (mut sessions, own) = (client.sessions(None)?, self.agent_sessions());
        sessions.retain(|each| !each.is_private || own.as_ref().is_none_or(|own| own.contains(&each.key)));
        Ok(sessions)
    }

    /// Calls the daemon with the session that the caller named: by its id, a unique start or end of the id, or
    /// the name of a running session. The daemon itself routes only by whole ids.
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
