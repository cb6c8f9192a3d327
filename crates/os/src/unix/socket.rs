use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use rustix::process::geteuid;

/// The longest path that a socket can have. macOS allows 104 bytes.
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

/// One end of a local connection. A shared reference can read and write too.
#[derive(Debug)]
pub struct Stream(pub(super) UnixStream);

impl Stream {
    /// Connects to a socket of another program's.
    pub fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        UnixStream::connect(path).map(Self)
    }

    /// Connects only if the socket belongs to this user. In a shared folder, anyone can have made it.
    pub fn connect_to_own(path: &Path) -> io::Result<Self> {
        if path.symlink_metadata()?.uid() != geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Self::connect(path)
    }

    /// Two streams that are connected to each other.
    pub fn pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(one, other)| (Self(one), Self(other)))
    }

    /// Fails if the other end belongs to another user. Only Linux checks: elsewhere, the modes of the
    /// socket and its folder are all that keeps other users out.
    pub fn check_peer(&self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if rustix::net::sockopt::socket_peercred(&self.0)?.uid != geteuid() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(())
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    pub fn set_read_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
        self.0.set_read_timeout(limit)
    }

    pub fn set_write_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
        self.0.set_write_timeout(limit)
    }

    /// Asks for a send buffer of this size. The system may give less, which only costs speed.
    pub fn request_send_buffer(&self, bytes: usize) {
        rustix::net::sockopt::set_socket_send_buffer_size(&self.0, bytes).unwrap_or_default();
    }

    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.0.shutdown(how)
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(buffer)
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        (&self.0).flush()
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
