use std::io;
use std::path::PathBuf;

use crate::protocol::DaemonRefusal;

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

/// The message, followed by that of each cause.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let all: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    all.join(": ")
}
