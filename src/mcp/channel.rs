//! Delivers direct messages as notifications, to an agent whose user has turned that on.

use std::time::Duration;

use baton_agents::live::Process;
use baton_live::protocol::Message;
use baton_session::SessionKey;
use serde_json::{Value, json};

use super::caller::caller_process;
use super::{Failure, Object, Server, sparse};

/// How often it asks which session the agent is showing.
const POLL: Duration = Duration::from_millis(500);
/// After a failure, such as a daemon that will not start.
const PAUSE: Duration = Duration::from_secs(2);

impl Server {
    /// The experimental capability, which also names the notification.
    pub(super) fn channel(&self) -> Option<String> {
        self.settings.uses_channel(self.agent.name()).then(|| format!("{}/channel", self.agent.name()))
    }

    /// Runs until `notify` says that the agent has gone. While it is not listening, messages take the
    /// agent's usual route, so a failure loses nothing.
    pub(super) fn forward(&self, notify: &dyn Fn(Value) -> bool) {
        loop {
            match self.forward_one_session(notify) {
                Ok(true) => {}
                Ok(false) => return,
                Err(_) => std::thread::sleep(PAUSE),
            }
        }
    }

    /// Returns true once the agent shows another session.
    fn forward_one_session(&self, notify: &dyn Fn(Value) -> bool) -> Result<bool, Failure> {
        let (who, process) = self.current()?;
        let mut stream = self.daemon.listen(self.announcement(&who, process))?;
        loop {
            let message = stream.receive_within(POLL)?;
            // A message for the session that was cleared stays unconfirmed, and waits for that one.
            if self.current()?.0 != who {
                return Ok(true);
            }
            if message.is_some_and(|message| !notify(notification(&message))) {
                return Ok(false);
            }
        }
    }

    fn current(&self) -> Result<(SessionKey, Option<Process>), Failure> {
        let caller = self.evidence(&Object::new(), &mut Object::new());
        let process = caller_process(&caller);
        Ok((self.identify(caller)?, process))
    }
}

/// The agent makes attributes of `meta`, outside the frame, so it holds nothing that the sender wrote.
fn notification(message: &Message) -> Value {
    let from = message.from.as_ref();
    let meta = json!({
        "kind": message.kind.name(),
        "message_id": message.id,
        "session_id": from.map(|from| &from.id),
        "agent_type": from.map(|from| &from.agent),
    });
    json!({ "content": message.framed(), "meta": sparse(meta) })
}
