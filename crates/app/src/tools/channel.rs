//! Delivers direct messages as notifications, to an agent whose user has turned that on, or through
//! the inbox that an agent opens only to its own MCP servers.

use std::time::Duration;

use baton_agents::live::{Push, Running};
use baton_live::protocol::Message;
use baton_session::SessionKey;
use serde_json::Map;

use super::AgentTools;
use crate::AppError;

/// How often it asks which session the agent is showing.
const POLL: Duration = Duration::from_millis(500);
/// After a failure, such as a daemon that will not start.
const PAUSE: Duration = Duration::from_secs(2);

impl AgentTools {
    /// The name under which the agent takes notifications, if the user has turned them on.
    pub fn channel(&self) -> Option<String> {
        self.app.settings.uses_channel(self.agent.name()).then(|| format!("{}/channel", self.agent.name()))
    }

    /// Returns at once for any other agent, and otherwise when its inbox takes no more. Hooks then deliver the rest.
    pub fn forward_to_inbox(&self) {
        if self.agent.is_woken_by_server(&self.app.env) {
            self.forward_messages(&|session, message| {
                let running = Running { id: session.id.clone(), cwd: self.cwd(), ..Running::default() };
                let push = Push { id: &message.id, sender: &message.from_name, text: &message.framed() };
                self.agent.push(&self.app.env, &running, push).is_ok()
            });
        }
    }

    /// Runs until `notify` says that the agent has gone. While it is not listening, messages take the
    /// agent's usual route, so a failure loses nothing.
    pub fn forward_messages(&self, notify: &dyn Fn(&SessionKey, &Message) -> bool) {
        loop {
            match self.forward_for_one_session(notify) {
                Ok(true) => {}
                Ok(false) => return,
                Err(_) => std::thread::sleep(PAUSE),
            }
        }
    }

    /// Returns true once the agent shows another session.
    fn forward_for_one_session(
        &self,
        notify: &dyn Fn(&SessionKey, &Message) -> bool,
    ) -> Result<bool, AppError> {
        let current = || self.identify(self.calling_session(&Map::new(), &mut Map::new()));
        let (session, process) = current()?;
        let mut stream = self.daemon.listen(self.announcement(&session, process))?;
        loop {
            let message = stream.receive_within(POLL)?;
            // A message for the session that was cleared stays unconfirmed, and waits for that one.
            if current()?.0 != session {
                return Ok(true);
            }
            if message.is_some_and(|message| !notify(&session, &message)) {
                return Ok(false);
            }
        }
    }
}
