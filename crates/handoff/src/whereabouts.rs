//! Where a task is being worked on, so that the session it has left does not carry on by itself.

use baton_agents::{Agent, Source, Summary};
use baton_history::{Listed, Task};
use baton_os::process::Process;
use baton_session::Session;
use baton_state::{Database, Env};

use crate::Error;

/// Where a session's task has gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moved {
    /// It has later work, or it is a copy that has just been opened.
    ToSession(Box<Session>),
    /// Another of the user's machines, by name.
    ToHost(String),
}

/// Whether baton has any record of a handoff of this session. It is quick, and reads no transcript.
pub fn may_have_moved(env: &Env, agent: Agent, id: &str) -> Result<bool, Error> {
    let Some(database) = Database::open_existing(env)? else { return Ok(false) };
    Ok(!database.handoffs_from(agent.name(), id)?.is_empty()
        || database.handoff_to(agent.name(), id)?.is_some()
        || database.departure(agent.name(), id)?.is_some()
        || database.checkpoint(agent.name(), id)?.is_some())
}

/// `None` if this session is still the one to work in.
pub fn moved(env: &Env, source: &Source, summary: &Summary) -> Result<Option<Moved>, Error> {
    let task = Task::of(env, source, summary);
    let is_waiting = |copy: &&Listed| is_open(env, &copy.summary.session);
    let next = task.later_than(summary).or_else(|| task.fresh_copies_of(summary).rfind(is_waiting));
    if let Some(next) = next {
        return Ok(Some(Moved::ToSession(Box::new(next.summary.session.clone()))));
    }
    let Some(database) = Database::open_existing(env)? else { return Ok(None) };
    let departure = database.departure(&summary.session.agent, &summary.session.id)?;
    Ok(departure.filter(|(mark, _)| *mark == summary.work_mark()).map(|(_, host)| Moved::ToHost(host)))
}

/// Whether an agent has the session open. Of an agent that does not say, only the windows that baton
/// opened are known.
pub fn is_open(env: &Env, session: &Session) -> bool {
    let Some(agent) = Agent::named(&session.agent) else { return false };
    agent.has_window(env, &session.id).unwrap_or_else(|| {
        let window = || Database::open_existing(env).ok()??.window(agent.name(), &session.id).ok()?;
        window().is_some_and(|(pid, started)| Process { pid, started }.is_alive())
    })
}

/// Notes that baton has opened the session in `process`, which also makes it count as the user's work. The agent
/// must run even if that cannot be written.
pub fn record_window(env: &Env, agent: Agent, id: &str, Process { pid, started }: Process) {
    if let Ok(database) = Database::open(env) {
        drop(database.record_window(agent.name(), id, (pid, started)));
        drop(database.forget_departure(agent.name(), id));
    }
}
