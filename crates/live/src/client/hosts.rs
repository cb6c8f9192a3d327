//! The calls that concern other hosts.

use baton_os::ipc;
use baton_session::SessionKey;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Client;
use crate::Error;
use crate::protocol::remote::{OutgoingMessage, Progress};
use crate::protocol::{DaemonCode, DaemonRequest, SessionAddress, new_id};

impl Client {
    /// Opens a stream of bytes to a [`crate::Service`] of a linked host. Shutting down one direction is passed on.
    /// A broken link looks like the end of the stream.
    pub fn dial(&self, host_id: &str, service: &str) -> Result<ipc::Stream, Error> {
        let request = DaemonRequest::Dial { host_id: host_id.to_owned(), service: service.to_owned() };
        let ((), connection) = self.exchange(&request)?;
        let socket = connection.into_inner();
        socket.set_read_timeout(None).and(socket.set_write_timeout(None)).map_err(Error::Connection)?;
        Ok(socket)
    }

    /// See [`crate::Transport::control`].
    pub fn control<T: DeserializeOwned>(&self, command: &impl Serialize) -> Result<T, Error> {
        let command = serde_json::to_value(command)
            .map_err(|error| DaemonCode::InvalidArgument.refuse(error.to_string()))?;
        self.call(&DaemonRequest::Control { command })
    }

    /// Where a message to `target` would go.
    pub fn locate(&self, caller: Option<&SessionKey>, target: &str) -> Result<SessionAddress, Error> {
        self.call(&DaemonRequest::Locate { caller: caller.cloned(), target: target.to_owned() })
    }

    /// Whether a linked host may reach a session of this one now.
    pub fn admits(&self, host_id: &str, to: &SessionKey) -> Result<bool, Error> {
        self.call(&DaemonRequest::Admits { host_id: host_id.to_owned(), to: to.clone() })
    }

    /// For a [`crate::Service`]: stores a direct message as one from a linked host, within that host's grants.
    pub fn deliver(
        &self,
        host_id: &str,
        from: Option<&SessionKey>,
        to: &SessionKey,
        text: &str,
    ) -> Result<(), Error> {
        let outgoing = OutgoingMessage {
            id: new_id(),
            from: from.cloned(),
            from_name: from.map_or("terminal", |from| &from.agent).to_owned(),
            to: to.clone(),
            text: text.to_owned(),
            reply_to: None,
            depth: 1,
        };
        self.call::<Progress>(&DaemonRequest::Deliver { host_id: host_id.to_owned(), outgoing }).map(drop)
    }
}
