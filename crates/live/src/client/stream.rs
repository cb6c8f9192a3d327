use std::io::{BufRead, ErrorKind};
use std::time::Duration;

use super::Client;
use super::connection::{Connection, receive};
use crate::Error;
use crate::protocol::{DaemonRefusal, DaemonRequest, Message};

/// Messages as they come. It outlasts restarts of the daemon, and ends only with an error.
pub struct MessageStream {
    client: Client,
    request: DaemonRequest,
    connection: Connection,
    was_interrupted: bool,
}

impl MessageStream {
    pub(super) fn open(client: &Client, request: DaemonRequest) -> Result<Self, Error> {
        let ((), connection) = client.exchange(&request)?;
        Ok(Self { client: client.clone(), request, connection, was_interrupted: false })
    }

    pub fn receive(&mut self) -> Result<Message, Error> {
        loop {
            if let Some(message) = self.next(None)? {
                return Ok(message);
            }
        }
    }

    /// `None` if nothing came in that time, or the daemon was restarted.
    pub fn receive_within(&mut self, time: Duration) -> Result<Option<Message>, Error> {
        self.next(Some(time))
    }

    /// Whether the daemon has gone away since this was last asked.
    pub fn take_interruption(&mut self) -> bool {
        std::mem::take(&mut self.was_interrupted)
    }

    fn next(&mut self, time: Option<Duration>) -> Result<Option<Message>, Error> {
        // macOS refuses this once the daemon has hung up, and then no read waits.
        drop(self.connection.get_ref().set_read_timeout(time));
        let is_open = match self.connection.fill_buf() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                return Ok(None);
            }
            filled => filled.is_ok_and(|bytes| !bytes.is_empty()),
        };
        if is_open && let Ok(message) = receive::<Result<Message, DaemonRefusal>>(&mut self.connection) {
            return Ok(Some(message?));
        }
        (self.connection, self.was_interrupted) = (self.client.exchange::<()>(&self.request)?.1, true);
        Ok(None)
    }
}
