//! The forms that ids, targets and filters must have.

use baton_agents::Agent;
use baton_session::SessionKey;

use crate::protocol::{DaemonCode, DaemonRefusal, FeedFilter, HERE, MAX_ID, MIN_HOST_DIGITS};

const MAX_FILTER_NAMES: usize = 64;

/// An id is shown to models and put in the log, so it is one plain word.
pub(super) fn check_id(id: &str) -> Result<(), DaemonRefusal> {
    let is_plain =
        (1..=MAX_ID).contains(&id.len()) && id.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c));
    let message = || format!("a session id has 1 to {MAX_ID} letters, digits, dashes, dots and underscores");
    if is_plain { Ok(()) } else { Err(DaemonCode::InvalidArgument.refuse(message())) }
}

/// Another host may have an agent that this baton does not know.
pub(super) fn check_remote(key: &SessionKey) -> Result<(), DaemonRefusal> {
    check_id(&key.agent).and_then(|()| check_id(&key.id))
}

pub(super) fn check(key: &SessionKey) -> Result<(), DaemonRefusal> {
    let is_agent = Agent::messageable().any(|agent| agent.name() == key.agent);
    if is_agent {
        check_id(&key.id)
    } else {
        Err(DaemonCode::InvalidArgument.refuse("there is no such agent"))
    }
}

/// `ID` or `AGENT:ID`.
pub(super) fn split(target: &str) -> Result<(Option<Agent>, &str), DaemonRefusal> {
    let scoped = target.split_once(':').and_then(|(agent, id)| Some((Some(Agent::named(agent)?), id)));
    let (agent, id) = scoped.unwrap_or((None, target));
    check_id(id).map(|()| (agent, id))
}

/// `SESSION` or `SESSION@HOST`. A label is no identity, so it cannot stand for the host.
pub(super) fn split_host(target: &str) -> Result<(&str, Option<&str>), DaemonRefusal> {
    let Some((session, host)) = target.split_once('@') else { return Ok((target, None)) };
    let is_id =
        (MIN_HOST_DIGITS..=64).contains(&host.len()) && host.bytes().all(|byte| byte.is_ascii_hexdigit());
    let message = || format!("after @ come at least {MIN_HOST_DIGITS} digits of a host's id, or `{HERE}`");
    if is_id || host == HERE {
        Ok((session, Some(host)))
    } else {
        Err(DaemonCode::InvalidArgument.refuse(message()))
    }
}

pub(super) fn check_filter(filter: &FeedFilter) -> Result<(), DaemonRefusal> {
    if filter.kinds.len().max(filter.tools.len()) > MAX_FILTER_NAMES
        || filter.tools.iter().any(|name| name.len() > MAX_ID)
    {
        return Err(DaemonCode::InvalidArgument
            .refuse(format!("a filter can name {MAX_FILTER_NAMES} kinds or tools, of {MAX_ID} bytes each")));
    }
    Ok(())
}
