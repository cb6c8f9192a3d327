//! Pushes direct messages through each agent's own route. A session with a listener is that one's job.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use baton_agents::Agent;
use baton_agents::live::{Admission, Process, Push, PushError, Running};
use baton_session::SessionKey;

use super::hub::Hub;
use super::{log, report};
use crate::protocol::DaemonRefusal;

/// Agents drop part of a burst, so only this many pushes await confirmation at a time.
const WINDOW: usize = 8;
/// While messages wait, their sessions are looked for again after the first of these, and then ever
/// less often. A hook or a new message starts that over.
const SOON: Duration = Duration::from_secs(1);
const SELDOM: Duration = Duration::from_secs(20);

pub(super) fn run(hub: &Arc<Hub>) {
    let (mut busy, mut pause) = (HashMap::new(), SOON);
    loop {
        let is_waiting = report("deliver", round(hub, &mut busy)).unwrap_or(true);
        pause = if hub.courier.wait(is_waiting.then_some(pause)) { SOON } else { SELDOM.min(2 * pause) };
    }
}

/// Tells one run of an agent from the next. Without a process there is no telling, and no second push.
pub(super) fn process_key(process: Option<Process>) -> String {
    process.map(|Process { pid, started }| format!("{pid}@{started}")).unwrap_or_default()
}

/// Returns whether any message is waiting. One slow agent holds up only its own session.
fn round(hub: &Arc<Hub>, busy: &mut HashMap<SessionKey, JoinHandle<()>>) -> Result<bool, DaemonRefusal> {
    busy.retain(|_, thread| !thread.is_finished());
    let core = hub.lock();
    let mut recipients: Vec<SessionKey> =
        core.mailbox.recipients()?.into_iter().map(|(who, ..)| who).collect();
    recipients.retain(|who| core.listener(who).is_none());
    drop(core);
    let agents: Vec<Agent> = Agent::ALL
        .iter()
        .copied()
        .filter(|agent| recipients.iter().any(|who| who.agent == agent.name()))
        .collect();
    let mut open = if agents.is_empty() { return Ok(false) } else { hub.open_sessions(&agents)? };
    for who in recipients {
        match (open.remove(&who), Agent::named(&who.agent)) {
            _ if busy.contains_key(&who) => {}
            (Some(running @ Running { route: Some(_), .. }), Some(agent)) => {
                let (hub, to) = (hub.clone(), who.clone());
                let push = move || _ = report("push", push_all(&hub, agent, &to, &running));
                busy.extend(
                    report("start a thread", thread::Builder::new().spawn(push)).map(|thread| (who, thread)),
                );
            }
            (Some(_), _) => {
                hub.lock().mailbox.explain(&who, "the session cannot be woken; it waits for its next turn")?
            }
            (None, _) => hub
                .lock()
                .mailbox
                .explain(&who, "the session is not known to be open; it waits until it is")?,
        }
    }
    Ok(true)
}

fn push_all(hub: &Hub, agent: Agent, who: &SessionKey, running: &Running) -> rusqlite::Result<()> {
    hub.confirm_pushed(who);
    let claim = || hub.lock().mailbox.claim(who, &process_key(running.process), WINDOW, hub.env.now());
    while let Some(message) = claim()? {
        let held = agent.admission(&hub.env, running, None) != Admission::All;
        let reason = format!("{} holds it for its user's approval, or refuses it", agent.label());
        let set_held = |reason: Option<&str>| hub.lock().mailbox.set_held(who, &message.id, reason);
        held.then(|| set_held(Some(&reason))).transpose()?;
        let pushed = agent.push(
            &hub.env,
            running,
            Push { id: &message.id, sender: &message.from_name, text: &message.framed() },
        );
        hub.reader.ring();
        let (reason, is_certain) = match pushed {
            Ok(()) => continue,
            Err(PushError::NotSent(reason)) => set_held(None).map(|()| (reason, true))?,
            Err(PushError::Uncertain(reason)) => (reason, false),
        };
        log(format_args!("cannot push {} to {}: {reason}", message.id, who.reference()));
        return hub.lock().mailbox.push_failed(who, &message.id, &reason, is_certain);
    }
    Ok(())
}
