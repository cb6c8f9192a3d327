//! How a command of git's comes to an end, and what the user is told of that.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use baton_os::FileError;
use baton_session::text::one_line;

use crate::Error;

pub const TOO_LARGE: &str = "it is larger than baton will download";
const LOOK_EVERY: Duration = Duration::from_millis(50);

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
            Err(source) => return Err(FileError::at("pass on the output of", "git")(source).into()),
        };
        Err(Error::Git { command, message })
    }
}

/// Runs `read`, and kills `child` if that takes too long or fills a folder past so many bytes.
pub(super) fn watch<T>(
    child: &mut Child,
    timeout: Option<Duration>,
    room: Option<&(PathBuf, u64)>,
    read: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    let Some(timeout) = timeout else { return read() };
    let (reading, has_read) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watcher = scope.spawn(move || {
            let began = Instant::now();
            while has_read.recv_timeout(LOOK_EVERY.min(timeout)) == Err(RecvTimeoutError::Timeout) {
                let reason = match room {
                    Some((folder, most)) if bytes_in(folder) > *most => TOO_LARGE.to_owned(),
                    _ if began.elapsed() >= timeout => format!("it took more than {} s", timeout.as_secs()),
                    _ => continue,
                };
                return baton_os::process::kill(child).ok().map(|()| reason);
            }
            None
        });
        let result = read();
        drop(reading);
        watcher.join().ok().flatten().map_or(result, |reason| Err(io::Error::other(reason)))
    })
}

/// Of the files that are directly in it.
pub(crate) fn bytes_in(folder: &Path) -> u64 {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
}
