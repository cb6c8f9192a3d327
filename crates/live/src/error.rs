use std::io;
use std::path::PathBuf;

use baton_state::describe;

use crate::protocol::{DaemonCode, DaemonRefusal};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] DaemonRefusal),
    #[error("the daemon is not running")]
    NotRunning,
    #[error("the daemon did not start; its log is {}", log.display())]
    DidNotStart { log: PathBuf },
    #[error("cannot talk to the daemon")]
    Connection(#[source] io::Error),
    #[error("the running daemon speaks version {theirs} of the protocol, and this baton version {ours}")]
    OtherVersion { ours: u32, theirs: u32 },
    #[error("cannot use the mailbox")]
    Mailbox(#[from] rusqlite::Error),
    #[error(transparent)]
    State(#[from] baton_state::Error),
    #[error(transparent)]
    File(#[from] baton_os::FileError),
}

impl From<rusqlite::Error> for DaemonRefusal {
    fn from(error: rusqlite::Error) -> Self {
        DaemonCode::Internal.refuse(format!("cannot use the mailbox: {error}"))
    }
}

impl From<baton_state::Error> for DaemonRefusal {
    fn from(error: baton_state::Error) -> Self {
        DaemonCode::Internal.refuse(describe(&error))
    }
}
