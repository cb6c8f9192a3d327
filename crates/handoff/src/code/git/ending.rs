//! How a command of git's comes to an end, and what the user is told of that.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use baton_session::text::one_line;

use crate::code::Error;

pub(super) struct Ended<T> {
    pub command: String,
    pub read: io::Result<T>,
    pub status: ExitStatus,
    /// The start of its standard error.
    pub said: String,
}

impl<T> Ended<T> {
    pub fn result(self) -> Result<T, Error> {
        let Self { command, read, status, said } = self;
        // A signal after a failed read is baton's doing, and what git said before does not explain it.
        let is_explained = !status.success() && !said.is_empty() && (read.is_ok() || status.code().is_some());
        let message = match read {
            Ok(value) if status.success() => return Ok(value),
            _ if is_explained => one_line(&said, 600),
            Ok(_) => status.to_string(),
            Err(source) if source.kind() == io::ErrorKind::Other => source.to_string(),
            Err(source) => return Err(Error::io("pass on the output of", "git")(source)),
        };
        Err(Error::Git { command, message })
    }
}

/// Runs `read`, and kills `child` if that takes too long.
pub(super) fn watch<T>(
    child: &mut Child,
    patience: Option<Duration>,
    read: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    let Some(patience) = patience else { return read() };
    let (reading, has_read) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let is_late = move || has_read.recv_timeout(patience) == Err(RecvTimeoutError::Timeout);
        let watcher = scope.spawn(move || is_late() && child.kill().is_ok());
        let result = read();
        drop(reading);
        match watcher.join() {
            Ok(false) => result,
            _ => Err(io::Error::other(format!("it took more than {} s", patience.as_secs()))),
        }
    })
}
