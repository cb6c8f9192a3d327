use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;

use super::stream::Stream;

/// The longest path that a socket can have on every system. macOS allows 104 bytes.
pub const MAX_PATH_BYTES: usize = 100;

/// A local socket that accepts connections.
#[derive(Debug)]
pub struct Listener(UnixListener);

impl Listener {
    /// Listens at `path`, for the owner alone. It replaces whatever is there, so the caller must know
    /// that no other process is listening.
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        if path.symlink_metadata().is_ok() {
            fs::remove_file(path)?;
        }
        let listener = UnixListener::bind(path)?;
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(Self(listener))
    }

    /// Waits for each connection in turn, and never ends.
    pub fn incoming(&self) -> impl Iterator<Item = io::Result<Stream>> {
        self.0.incoming().map(|socket| socket.map(Stream))
    }
}
