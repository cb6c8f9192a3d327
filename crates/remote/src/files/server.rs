//! Answers the other end of a transfer.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::time::Instant;

use baton_live::protocol::SessionAddress;
use baton_live::{Client, Service};
use baton_os::{FileError, ipc};
use baton_state::hosts::Host;
use baton_state::{Env, describe};

use super::accept::cancelled;
use super::offer::check_shared;
use super::record::{Direction, Link, Offer, Record, TransferState};
use super::transfer_store::TransferStore;
use super::{CHECK_EVERY, NAME, Request, not_found};
use crate::host::trusted;
use crate::wire::Connection;
use crate::{Error, RemoteCode};

pub struct FileServer {
    env: Env,
    store: TransferStore,
    daemon: Client,
}

impl Service for FileServer {
    fn name(&self) -> &'static str {
        NAME
    }

    fn serve(&self, host_id: &str, stream: ipc::Stream) -> io::Result<()> {
        self.serve_for(Some(host_id), stream)
    }
}

impl FileServer {
    pub fn new(env: &Env) -> Self {
        Self { env: env.clone(), store: TransferStore::new(env), daemon: Client::if_running(env) }
    }

    /// With no host, the other end is on this machine.
    pub(super) fn serve_for(&self, host_id: Option<&str>, stream: ipc::Stream) -> io::Result<()> {
        Connection::serve(stream, |request, connection| match self.answer(host_id, request, connection) {
            // No daemon logs this, and the user may learn their own paths.
            Err(error) if host_id.is_none() && error.code().is_none() => {
                Err(RemoteCode::Internal.refuse(describe(&error)))
            }
            answered => answered,
        })
    }

    fn answer(
        &self,
        host_id: Option<&str>,
        request: Request,
        connection: &mut Connection,
    ) -> Result<(), Error> {
        let host = host_id.map(|id| trusted(&self.env, id)).transpose()?;
        let host = host.as_ref();
        match request {
            Request::Offer(offer) => connection.reply(&self.take(host, offer)?),
            Request::Fetch { id, offset } => self.send(host, &id, offset, connection),
            Request::Verified { id } => {
                self.end(host, Direction::Outgoing, &id, TransferState::Verified)?;
                connection.reply(&())
            }
            Request::Cancel { id, direction } => {
                self.end(host, direction, &id, TransferState::Cancelled)?;
                connection.reply(&())
            }
        }
    }

    /// Only a record is stored. Returns whether the recipient has been told.
    fn take(&self, host: Option<&Host>, offer: Offer) -> Result<bool, Error> {
        offer.check()?;
        if let Some((host, to)) = host.zip(offer.recipient.as_ref())
            && !self.daemon.admits(&host.id, to)?
        {
            return Err(RemoteCode::SessionNotFound.refuse(format!("no session has the id {}", to.id)));
        }
        let is_new =
            self.store.add(&Record::new(offer.clone(), Direction::Incoming, host, self.env.now()))?;
        let Some(to) = offer.recipient.as_ref().filter(|_| is_new) else { return Ok(false) };
        let Offer { id, name, size, sender, .. } = &offer;
        let text = format!(
            "Offers the file {name:?} ({size} bytes). If your user wants it, call accept_file with transfer_id {id}."
        );
        Ok(match host {
            Some(host) => self.daemon.deliver(&host.id, sender.as_ref(), to, &text).is_ok(),
            None => self
                .daemon
                .send(sender.as_ref(), &SessionAddress::local(to.clone()).exact_reference(), &text, None)
                .is_ok(),
        })
    }

    fn send(
        &self,
        host: Option<&Host>,
        id: &str,
        offset: u64,
        connection: &mut Connection,
    ) -> Result<(), Error> {
        let check = || {
            let record = self.theirs(host, Direction::Outgoing, id)?.ok_or_else(not_found)?;
            if let Some(host) = host {
                let (sender, project) = (record.offer.sender.as_ref(), record.project.as_deref());
                check_shared(&self.env, &trusted(&self.env, &host.id)?, sender, project)?;
            }
            if record.state == TransferState::Offered { Ok(record) } else { Err(cancelled()) }
        };
        let (record, path) = (check()?, self.store.data(Direction::Outgoing, id));
        let beyond = || RemoteCode::InvalidArgument.refuse("the offset is past the end");
        let rest = record.offer.size.checked_sub(offset).ok_or_else(beyond)?;
        // A copy is not flushed, so a power cut may have taken it.
        if !path.metadata().is_ok_and(|copy| copy.len() == record.offer.size) {
            return self.store.end(&record, TransferState::Failed, true).and(Err(cancelled()));
        }
        let mut file = File::open(&path).map_err(FileError::at("read", &path))?;
        file.seek(SeekFrom::Start(offset)).map_err(FileError::at("read", &path))?;
        connection.reply(&())?;
        let mut checked_at = Instant::now();
        let sent = connection.send_bytes(file.take(rest), || {
            if checked_at.elapsed() > CHECK_EVERY {
                check()?;
                checked_at = Instant::now();
            }
            Ok(())
        });
        // If that was a revocation, the copy goes now.
        sent.or_else(|error| self.store.current().and(Err(error)))
    }

    /// One that this end no longer has needs no ending.
    fn end(
        &self,
        host: Option<&Host>,
        direction: Direction,
        id: &str,
        state: TransferState,
    ) -> Result<(), Error> {
        let record = self.theirs(host, direction, id)?;
        record.map_or(Ok(()), |record| self.store.end(&record, state, true).map(drop))
    }

    /// Another host's transfer looks like none.
    fn theirs(&self, host: Option<&Host>, direction: Direction, id: &str) -> Result<Option<Record>, Error> {
        Ok(self.store.peek(direction, id)?.filter(|record| record.link == host.map(Link::to)))
    }
}
