//! Files between sessions: offered, then accepted, and pulled by the recipient from a private copy.
//!
//! All that is known of a transfer is on disk, so any process can carry it on. Between two sessions of
//! one machine the same requests are made, of a server on a thread of the asking process.

mod accept;
mod offer;
mod partial_file;
mod record;
mod server;
mod source;
mod transfer_store;

use std::time::Duration;

use baton_os::{FileError, ipc};
use baton_session::SessionKey;
use baton_state::{Env, describe};
use serde::{Deserialize, Serialize};

pub use offer::{OfferRecipient, Offered};
pub use record::{Direction, Transfer, TransferState};
pub(super) use server::FileServer;

use super::host::trusted;
use super::wire::{Connection, SHORT_ANSWER_BYTES};
use super::{Dial, Error, RemoteCode, RemoteHost};
use record::{Offer, Record};
use transfer_store::TransferStore;

const NAME: &str = "files";
const MAX_BYTES: u64 = 1 << 30;
/// How often each end of a download looks whether it has been cancelled or revoked.
const CHECK_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    /// The answer says whether the recipient has been sent a message about it.
    Offer(Offer),
    /// The rest of the file follows the answer.
    Fetch {
        id: String,
        offset: u64,
    },
    Verified {
        id: String,
    },
    /// `direction` is that of the transfer on the host that is asked.
    Cancel {
        id: String,
        direction: Direction,
    },
}

/// The transfers of one session, or for a person all of them.
pub struct Files<'a> {
    env: &'a Env,
    dial: &'a dyn Dial,
    store: TransferStore,
    session: Option<SessionKey>,
}

impl<'a> Files<'a> {
    pub fn new(env: &'a Env, dial: &'a dyn Dial, session: Option<SessionKey>) -> Self {
        Self { env, dial, store: TransferStore::new(env), session }
    }

    /// Newest first.
    pub fn list(&self) -> Result<Vec<Transfer>, Error> {
        let mut records = self.own()?;
        records.sort_by_cached_key(|record| std::cmp::Reverse((record.expires, record.offer.id.clone())));
        Ok(records.iter().map(|record| self.store.describe(record)).collect())
    }

    /// Deletes this end's copy, and tells the other end. It is an error if that cannot be told.
    pub fn cancel(&self, id: &str) -> Result<Transfer, Error> {
        let found = self.find(id)?;
        let record =
            self.store.change(&found, |record| match (record.direction, record.state) {
                (Direction::Outgoing, TransferState::Verified) => Err(RemoteCode::InvalidArgument
                    .refuse("the file has been accepted, and cannot be taken back")),
                (_, TransferState::Cancelled | TransferState::Failed) => Ok(()),
                (_, TransferState::Offered | TransferState::Verified) => {
                    record.state = TransferState::Cancelled;
                    record.receipt_confirmed |= record.is_queued;
                    Ok(())
                }
            })?;
        let request = Request::Cancel { id: id.to_owned(), direction: record.direction.opposite() };
        let unconfirmed = |error: Error| {
            let cause = describe(&error);
            RemoteCode::PeerUnavailable
                .refuse(format!("the transfer is cancelled here, but the other end was not told: {cause}"))
        };
        Ok(self.store.describe(&self.confirm(record, &request).map_err(unconfirmed)?))
    }

    /// Tells the other end how the transfer ended, unless it knows.
    fn confirm(&self, record: Record, request: &Request) -> Result<Record, Error> {
        if record.receipt_confirmed {
            return Ok(record);
        }
        self.ask(&record, request)?.answer::<()>(SHORT_ANSWER_BYTES)?;
        self.store.change(&record, |record| {
            record.receipt_confirmed = true;
            Ok(())
        })
    }

    /// A person sees a transfer within this machine once, from its receiving end.
    fn own(&self) -> Result<Vec<Record>, Error> {
        let mut records = self.store.current()?;
        records.retain(|record| match (&self.session, record.direction) {
            (None, Direction::Incoming) => true,
            (None, Direction::Outgoing) => record.link.is_some(),
            (session, Direction::Incoming) => *session == record.offer.recipient,
            (session, Direction::Outgoing) => *session == record.offer.sender,
        });
        Ok(records)
    }

    fn find(&self, id: &str) -> Result<Record, Error> {
        self.own()?.into_iter().find(|record| record.offer.id == id).ok_or_else(not_found)
    }

    /// Sends a request to the other end of a transfer.
    fn ask(&self, record: &Record, request: &Request) -> Result<Connection, Error> {
        if let Some(link) = &record.link {
            return RemoteHost::new(self.env, self.dial, trusted(self.env, &link.host_id)?)
                .ask(NAME, request);
        }
        let (near, far) = ipc::Stream::pair().map_err(FileError::at("open", "a socket"))?;
        let server = FileServer::new(self.env);
        // Whatever goes wrong there is sent here as the answer.
        std::thread::spawn(move || server.serve_for(None, far));
        let mut connection = Connection::new(near, "this machine")?;
        connection.send(request).map(|()| connection)
    }
}

fn not_found() -> Error {
    RemoteCode::TransferNotFound.refuse("there is no such transfer; it may have expired")
}
