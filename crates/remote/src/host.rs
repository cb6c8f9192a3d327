//! A linked host, from the end that asks.

use baton_history::shared::OwnProject;
use baton_link::control::ControlCommand;
use baton_live::{Client, line};
use baton_os::ipc;
use baton_state::hosts::Host;
use baton_state::{Database, Env};
use serde::Serialize;
use serde::de::IgnoredAny;

use super::wire::{Connection, REQUEST_BYTES};
use super::{Error, RemoteCode};

/// A way to reach another host's services.
pub trait Dial {
    fn dial(&self, host_id: &str, service: &str) -> Result<ipc::Stream, baton_live::Error>;

    /// Whether the host has said that it does not trust this one.
    fn is_distrusted_by(&self, _host_id: &str) -> bool {
        false
    }

    /// Something has been put in an outbox, perhaps just after its host came back.
    fn note_waiting(&self) {}
}

pub struct RemoteHost<'a> {
    pub(super) env: &'a Env,
    pub(super) dial: &'a dyn Dial,
    pub host: Host,
    /// Set if it is an agent that asks, and it reads only this project.
    pub project: Option<OwnProject>,
}

impl Dial for Client {
    fn dial(&self, host_id: &str, service: &str) -> Result<ipc::Stream, baton_live::Error> {
        Client::dial(self, host_id, service)
    }

    fn is_distrusted_by(&self, host_id: &str) -> bool {
        self.health().is_ok_and(|health| health.distrusted_by.iter().any(|id| id == host_id))
    }

    fn note_waiting(&self) {
        // Any command wakes the services. A daemon that has ended looks when it next has a link.
        drop(self.control::<IgnoredAny>(&ControlCommand::Overview));
    }
}

impl<'a> RemoteHost<'a> {
    pub fn new(env: &'a Env, dial: &'a dyn Dial, host: Host) -> Self {
        Self { env, dial, host, project: None }
    }

    /// By its whole id, and never by a name: the id may come from a model.
    pub fn with_id(env: &'a Env, dial: &'a dyn Dial, id: &str) -> Result<Self, Error> {
        if !is_digest(id) {
            return Err(RemoteCode::InvalidArgument.refuse("host_id must be 64 lowercase hex digits"));
        }
        if baton_link::own_id(env).is_ok_and(|own| own == id) {
            return Err(RemoteCode::InvalidArgument.refuse("that is this host's own id; leave out host_id"));
        }
        Ok(Self::new(env, dial, trusted(env, id)?))
    }

    /// Whether the host may come back. One that has ended the pairing, or whose pairing has been ended, will not.
    pub fn may_return(&self) -> bool {
        trusted(self.env, &self.host.id).is_ok_and(|now| now.pairing == self.host.pairing)
            && !self.dial.is_distrusted_by(&self.host.id)
    }

    /// Sends a request, and leaves the answer to be read.
    pub(super) fn ask(&self, service: &str, request: &impl Serialize) -> Result<Connection, Error> {
        // The host would hang up, which looks like a broken link.
        if line::encode(request).is_ok_and(|line| line.len() as u64 > REQUEST_BYTES) {
            let max = REQUEST_BYTES >> 10;
            return Err(
                RemoteCode::InvalidArgument.refuse(format!("a request to a host can have at most {max} KiB"))
            );
        }
        tracing::debug!(host = self.host.id, service, "sending a request to a host");
        let mut connection = Connection::new(self.dial.dial(&self.host.id, service)?, &self.host.name)?;
        connection.send(request).map(|()| connection)
    }
}

/// The host as it is now. It is an error once it has been revoked.
pub(super) fn trusted(env: &Env, id: &str) -> Result<Host, Error> {
    let host = Database::open_existing(env)?.map(|database| database.host(id)).transpose()?.flatten();
    host.ok_or_else(|| RemoteCode::PeerUnavailable.refuse(format!("no linked host has the id {id}")))
}

/// Whether it is 256 bits in hex, as the ids of hosts and of transfers are.
pub(super) fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
