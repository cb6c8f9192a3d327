//! What the daemon needs from a transport to other hosts, and what it offers through one.

use std::io;
use std::os::unix::net::UnixStream;

use crate::{Client, Error};

/// Answers the streams that linked hosts open by its name.
pub trait Service: Send + Sync {
    fn name(&self) -> &'static str;

    /// Runs on a thread of its own. `host_id` is authenticated, and is a paired host or a team's member.
    /// The stream ends when the link breaks or the host is revoked.
    fn serve(&self, host_id: &str, stream: UnixStream) -> io::Result<()>;
}

impl Client {
    /// Opens a stream of bytes to a [`Service`] of a linked host. Shutting down one direction is passed on.
    pub fn dial(&self, _host_id: &str, _service: &str) -> Result<UnixStream, Error> {
        Err(Error::NotRunning)
    }
}
