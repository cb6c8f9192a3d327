//! What the daemon needs from a transport to other hosts, and what it offers through one.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::protocol::{Code, Place, Refusal, Request, Who};
use crate::{Client, Error};

/// Answers the streams that linked hosts open by its name.
pub trait Service: Send + Sync {
    fn name(&self) -> &'static str;

    /// Runs on a thread of its own. `host_id` is authenticated, and is a paired host or a team's member.
    /// The stream ends when the link breaks or the host is revoked.
    fn serve(&self, host_id: &str, stream: UnixStream) -> io::Result<()>;
}

/// The daemon, as a transport sees it: the service for live sessions, which every host has.
pub trait Daemon: Service {
    /// Hosts or their grants have changed. Once this returns, nothing is left of one that is not trusted.
    fn hosts_changed(&self);

    /// A link has been made.
    fn linked(&self, host_id: &str);
}

/// Copies between a socket and a stream to another host, in the background, until either ends.
pub type Splice = Box<dyn FnOnce(UnixStream) + Send>;

pub trait Transport: Send + Sync {
    /// Comes before all else, once this process is known to be the only daemon.
    fn start(self: Arc<Self>, daemon: Arc<dyn Daemon>);

    fn is_linked(&self, host_id: &str) -> bool;

    /// Waits a few seconds for a link that is being made.
    fn open(&self, host_id: &str, service: &str) -> Result<Splice, Refusal>;

    /// Carries out a person's command, such as an invitation. The daemon does not look into it.
    fn control(&self, command: Value) -> Result<Value, Refusal>;

    /// Tells the linked hosts that this one is going.
    fn stop(&self);
}

impl Client {
    /// Opens a stream of bytes to a [`Service`] of a linked host. Shutting down one direction is passed on.
    /// A broken link looks like the end of the stream.
    pub fn dial(&self, host_id: &str, service: &str) -> Result<UnixStream, Error> {
        let request = Request::Dial { host_id: host_id.to_owned(), service: service.to_owned() };
        let ((), connection) = self.exchange(&request)?;
        let socket = connection.into_inner();
        socket.set_read_timeout(None).and(socket.set_write_timeout(None)).map_err(Error::Connection)?;
        Ok(socket)
    }

    /// See [`Transport::control`].
    pub fn control<T: DeserializeOwned>(&self, command: &impl Serialize) -> Result<T, Error> {
        let command = serde_json::to_value(command)
            .map_err(|error| Refusal::new(Code::InvalidArgument, error.to_string()))?;
        self.call(&Request::Control { command })
    }

    /// Where a message to `target` would go.
    pub fn locate(&self, caller: Option<&Who>, target: &str) -> Result<Place, Error> {
        self.call(&Request::Locate { caller: caller.cloned(), target: target.to_owned() })
    }

    /// Whether a linked host may reach a session of this one now.
    pub fn admits(&self, host_id: &str, to: &Who) -> Result<bool, Error> {
        self.call(&Request::Admits { host_id: host_id.to_owned(), to: to.clone() })
    }

    /// For a [`Service`]: stores a direct message as one from a linked host, within that host's grants.
    pub fn deliver(&self, host_id: &str, from: Option<&Who>, to: &Who, text: &str) -> Result<(), Error> {
        let letter = crate::remote::Letter {
            id: crate::client::new_id(),
            from: from.cloned(),
            from_name: from.map_or("terminal", |from| &from.agent).to_owned(),
            to: to.clone(),
            text: text.to_owned(),
            reply_to: None,
            depth: 1,
        };
        self.call::<crate::remote::Progress>(&Request::Deliver { host_id: host_id.to_owned(), letter })
            .map(drop)
    }
}
