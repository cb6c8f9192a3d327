//! Pushes direct messages through each agent's own route. A session with a listener is that one's job.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use baton_agents::Agent;
use baton_agents::live::{Admission, Push, PushError, Running};
use baton_os::process::Process;
use baton_session::SessionKey;

use super::{Daemon, log_failure};
use crate::protocol::DaemonRefusal;

/// Agents drop part of a burst, so only this many pushes await confirmation at a time.
const WINDOW: usize = 8;
/// While messages wait, their sessions are looked for again after the first of these, and then ever
/// less often. A hook or a new message starts that over.
const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(20);

pub(super) fn run(daemon: &Arc<Daemon>) {
    let (mut busy, mut pause) = (HashMap::new(), MIN_PAUSE);
    loop {
        let is_waiting = log_failure("deliver", round(daemon, &mut busy)).unwrap_or(true);
        pause = if daemon.delivery_wakeup.wait(is_waiting.then_some(pause)) {
            MIN_PAUSE
        } else {
            MAX_PAUSE.min(2 * pause)
        };
    }
}

/// Tells one run of an agent from the next. Without a process there is no telling, and no second push.
pub(super) fn process_key(process: Option<Process>) -> String {
    process.map(|Process { pid, started }| format!("{pid}@{started}")).unwrap_or_default()
}

/// Returns whether any message is waiting. One slow agent holds up only its own session.
fn round(
    daemon: &Arc<Daemon>,
    busy: &mut HashMap<SessionKey, JoinHandle<()>>,
) -> Result<bool, DaemonRefusal> {
    busy.retain(|_, thread| !thread.is_finished());
    let state = daemon.lock();
    let mut recipients: Vec<SessionKey> =
        state.mailbox.recipients()?.into_iter().map(|(key, ..)| key).collect();
    recipients.retain(|key| state.listener(key).is_none());
    drop(state);
    let agents: Vec<Agent> =
        Agent::messageable().filter(|agent| recipients.iter().any(|key| key.agent == agent.name())).collect();
    let mut open = if agents.is_empty() { return Ok(false) } else { daemon.open_sessions(&agents)? };
    for key in recipients {
        match (open.remove(&key), Agent::named(&key.agent)) {
            _ if busy.contains_key(&key) => {}
            (Some(running @ Running { route: Some(_), .. }), Some(agent)) => {
                let (daemon, to) = (daemon.clone(), key.clone());
                let push = move || _ = log_failure("push", push_all(&daemon, agent, &to, &running));
                busy.extend(
                    log_failure("start a thread", thread::Builder::new().spawn(push))
                        .map(|thread| (key, thread)),
                );
            }
            (Some(_), _) => daemon.lock().mailbox.explain(
                &key,
                "the session cannot be woken, so the message waits for the session's next turn",
            )?,
            (None, _) => daemon.lock().mailbox.explain(
                &key,
                "the session is not known to be open, so the message waits until the session opens",
            )?,
        }
    }
    Ok(true)
}

fn push_all(daemon: &Daemon, agent: Agent, key: &SessionKey, running: &Running) -> rusqlite::Result<()> {
    daemon.confirm_pushed(key);
    let claim = || daemon.lock().mailbox.claim(key, &process_key(running.process), WINDOW, daemon.env.now());
    while let Some(message) = claim()? {
        let held = agent.admission(&daemon.env, running, None) != Admission::All;
        let reason = format!("{} holds the message for its user's approval, or refuses it", agent.label());
        let set_held = |reason: Option<&str>| daemon.lock().mailbox.set_held(key, &message.id, reason);
        held.then(|| set_held(Some(&reason))).transpose()?;
        let pushed = agent.push(
            &daemon.env,
            running,
            Push { id: &message.id, sender: &message.from_name, text: &message.framed() },
        );
        daemon.reader_wakeup.notify();
        let (reason, is_certain) = match pushed {
            Ok(()) => {
                tracing::debug!(id = message.id, to = key.reference(), held, "pushed a message");
                continue;
            }
            Err(PushError::NotSent(reason)) => set_held(None).map(|()| (reason, true))?,
            Err(PushError::Uncertain(reason)) => (reason, false),
        };
        tracing::warn!("cannot push {} to {}: {reason}", message.id, key.reference());
        return daemon.lock().mailbox.push_failed(key, &message.id, &reason, is_certain);
    }
    Ok(())
}
