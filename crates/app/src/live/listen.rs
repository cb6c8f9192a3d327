//! How an agent's plugin gets a session's direct messages.

use std::time::Duration;

use baton_agents::Agent;
use baton_live::Client;
use baton_live::protocol::Announcement;
use serde::Serialize;

use super::daemon::announcement;
use super::notice;
use crate::{App, AppError, ErrorCode};

/// An agent that is closing waits for this.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(1);

/// An open session that receives its messages through a plugin.
#[derive(Clone, Debug)]
pub struct SessionListener {
    client: Client,
    /// Leaving must not start a daemon.
    leaving_client: Client,
    announcement: Announcement,
}

/// One line of `baton listen`.
#[derive(Debug, Serialize)]
pub struct RelayedMessage {
    pub id: String,
    /// The message for the model, framed as untrusted data.
    pub text: String,
    /// One line to show the user.
    pub notice: String,
}

impl App {
    pub fn listener(
        &self,
        agent: Agent,
        session: &str,
        cwd: Option<String>,
    ) -> Result<SessionListener, AppError> {
        Ok(SessionListener {
            client: self.daemon()?,
            leaving_client: Client::if_running(&self.env).with_timeout(LEAVE_TIMEOUT),
            announcement: announcement(agent, session, cwd),
        })
    }
}

impl SessionListener {
    /// Passes each message to `deliver`, until that or the daemon fails.
    pub fn relay(
        self,
        mut deliver: impl FnMut(&RelayedMessage) -> Result<(), AppError>,
    ) -> Result<(), AppError> {
        let mut stream = self.client.listen(self.announcement).map_err(failure)?;
        loop {
            let message = stream.receive().map_err(failure)?;
            let (text, notice) = (message.framed(), notice::of_message(&message));
            deliver(&RelayedMessage { id: message.id, text, notice })?;
        }
    }

    /// Tells the daemon that the session has closed.
    pub fn leave(&self) -> Result<(), AppError> {
        match self.leaving_client.leave(&self.announcement.key) {
            Err(baton_live::Error::NotRunning) => Ok(()),
            left => left.map_err(failure),
        }
    }
}

/// A plugin gets one exit code, and no hints.
fn failure(error: baton_live::Error) -> AppError {
    AppError::new(ErrorCode::Failed, error)
}
