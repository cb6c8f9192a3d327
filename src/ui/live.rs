//! The words for a running session, in a list and on the dashboard.

use baton_app::usage::clock_time;
use baton_live::protocol::{Activity, Conflict, LiveSession, MessageState, Presence};
use baton_session::{SessionKey, id, path};
use jiff::Timestamp;

pub fn state(session: &LiveSession, now: Timestamp) -> String {
    match (session.state, session.presence) {
        (Activity::Waiting, _) => "waiting for you".to_owned(),
        (Activity::Limited, _) => session
            .limited_until
            .map_or_else(|| "limited".to_owned(), |end| format!("limited until {}", clock_time(end, now))),
        (Activity::Idle, _) => "idle".to_owned(),
        (Activity::Working, _) => "working".to_owned(),
        (Activity::Unknown, Presence::Live) => "open".to_owned(),
        (Activity::Unknown, Presence::Observed | Presence::Ambiguous) => "closed".to_owned(),
        (Activity::Unknown, Presence::Offline) => "host is offline".to_owned(),
    }
}

/// Its name, after whatever else is worth knowing of it.
pub fn label(session: &LiveSession) -> String {
    let facts = [
        session.host_name.as_ref().map(|host| format!("on {host}")),
        (session.presence == Presence::Ambiguous).then(|| "id is not unique".to_owned()),
        (session.is_open() && !session.can_wake).then(|| "gets messages next turn".to_owned()),
        session.is_private.then(|| "private".to_owned()),
        (session.waiting > 0).then(|| format!("{} unread", session.waiting)),
    ];
    match Vec::from_iter(facts.into_iter().flatten()).join(", ") {
        facts if facts.is_empty() => session.name.clone(),
        facts => format!("[{facts}] {}", session.name),
    }
}

pub fn project(session: &LiveSession) -> &str {
    session.cwd.as_deref().and_then(|cwd| path::names(cwd).next_back()).unwrap_or("-")
}

/// Whether it is listed when closed sessions have not been asked for.
pub fn is_current(session: &LiveSession) -> bool {
    session.is_open() || session.presence == Presence::Offline
}

/// One line for each pair of sessions.
pub fn conflicts(sessions: &[LiveSession]) -> Vec<String> {
    let mut lines = Vec::new();
    for LiveSession { key, conflicts, .. } in sessions {
        let mut later: Vec<&Conflict> = conflicts.iter().filter(|conflict| *key < conflict.with).collect();
        later.sort_by_key(|conflict| &conflict.with);
        lines.extend(later.chunk_by(|a, b| a.with == b.with).map(|same| {
            let files = Vec::from_iter(same.iter().map(|conflict| conflict.file.as_str())).join(", ");
            format!(
                "{} and {} have both just edited {files}",
                short_reference(key),
                short_reference(&same[0].with)
            )
        }));
    }
    lines
}

pub fn short_reference(key: &SessionKey) -> String {
    format!("{}:{}", key.agent, id::short(&key.id))
}

/// The recipient's name follows it.
pub fn receipt_state(state: MessageState) -> &'static str {
    match state {
        MessageState::Queued => "Queued for",
        MessageState::Pushed => "Sent to",
        MessageState::Unconfirmed => "Sent, but not yet seen by",
        MessageState::Seen => "Seen by",
        MessageState::Failed => "Not delivered to",
    }
}
